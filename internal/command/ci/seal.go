package ci

import (
	"bytes"
	"compress/flate"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"gainsay/internal/fault"
)

// shortestKey tells a secret from a placeholder, such as a local server takes.
const shortestKey = 32

// seal packs data so that only a job for the same pull request, with the same secret, can read or make it.
type seal struct{ cipher.AEAD }

// findSeal returns nil if the job has no secret that the change's author lacks.
func (j *job) findSeal() (*seal, error) {
	if j.name == "pull_request" && j.Pull.Head.Repo != j.Pull.Base.Repo { // such a job runs the fork's workflow
		return nil, nil
	}
	secret := os.Getenv(memoryKeyEnv)
	if secret != "" && len(secret) < shortestKey {
		return nil, fault.Usage(fmt.Sprintf("%s must be a random secret of at least %d characters", memoryKeyEnv, shortestKey))
	}
	if secret == "" {
		isKey := func(name, value string) bool { return len(value) >= shortestKey && isReviewersKey(j.policy, name) }
		for _, name := range variables(isKey) {
			secret += os.Getenv(name)
		}
	}
	if secret == "" {
		j.w.Notify("This job keeps no memory, having no key to seal it with. Pass a random secret as " + memoryKeyEnv + ".")
		return nil, nil
	}
	pull := fmt.Sprintf("gainsay %s#%d", strings.ToLower(os.Getenv("GITHUB_REPOSITORY")), j.Pull.Number)
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, pull, 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &seal{aead}, err
}

// close seals data. It opens only as the same kind of thing.
func (s *seal) close(kind string, data []byte) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.DefaultCompression) // only a bad level fails, and a buffer never does
	_, _ = w.Write(data)
	_ = w.Close()
	return s.Seal(nil, nil, packed.Bytes(), []byte(kind))
}

func (s *seal) open(kind string, sealed []byte) ([]byte, error) {
	packed, err := s.Open(nil, nil, sealed, []byte(kind))
	if err != nil {
		return nil, errors.New("it was not sealed with this job's key")
	}
	return io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
}
