package memory

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"gainsay/internal/disk"
	"gainsay/internal/finding"
	"gainsay/internal/rules"
)

// Covers reports whether d dismisses a finding of the rules. A decision
// about a secret holds for that value wherever it stands, and for no other.
func (d Decision) Covers(f *finding.Finding) bool {
	samePlace := d.Fingerprint == f.Fingerprint || rules.IsSecret(f.Rule)
	return d.Source == finding.Rules && samePlace && d.CodeID == f.CodeID
}

// SecretID returns a function that names a secret's value. The names are keyed,
// and the key never leaves the repository, so no guess can be checked against one.
func (m Memory) SecretID() func(value string) string {
	key := sync.OnceValue(m.secretKey)
	return func(value string) string {
		mac := hmac.New(sha256.New, key())
		mac.Write([]byte(value))
		return hex.EncodeToString(mac.Sum(nil)[:16])
	}
}

// secretKey makes the key when it is first needed. If it cannot be stored it
// serves this run alone, and so a waiver lapses: it never covers another value.
func (m Memory) secretKey() []byte {
	name := filepath.Join(m.dir, "secret-key")
	fresh := []byte(rand.Text())
	if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		_ = os.MkdirAll(m.dir, 0o700)
		_ = disk.Create(name, fresh) // of two processes the first wins, and both read its key
	}
	if key, _ := os.ReadFile(name); len(key) > 0 {
		return key
	}
	return fresh
}
