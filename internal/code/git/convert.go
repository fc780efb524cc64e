package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gainsay/internal/code/diff"
)

// converting are the attributes that make git store other text than a file has.
var converting = []string{"filter", "ident", "working-tree-encoding"}

// ConvertsSince reports whether a file of attributes that was written at or after t has git convert anything.
func (r *Repo) ConvertsSince(ctx context.Context, snap Snapshot, t time.Time) bool {
	outer := []string{filepath.Join(r.CommonDir, "info", "attributes"), r.userFile(ctx, "core.attributesfile", "attributes")}
	return slices.ContainsFunc(append(outer, snap.attributeFiles...), func(name string) bool {
		if !WrittenSince(name, t) {
			return false
		}
		data, _ := os.ReadFile(name) // git too takes a file that it cannot read for an empty one
		return slices.ContainsFunc(converting, func(attribute string) bool { return bytes.Contains(data, []byte(attribute)) })
	})
}

// Misread is a file whose text is not what git takes it for.
type Misread struct {
	Path string
	// Converted is true if an attribute explains it. Otherwise git has not read the file since it was written.
	Converted bool
	// Filter is the name of the one that converts it, if any.
	Filter string
}

// Misread compares the tree with the disk, apart from line endings, in the files that pick chooses.
func (t *Tree) Misread(ctx context.Context, pick func(path string) bool) (misread []Misread, err error) {
	files, err := t.Files(ctx)
	var paths string
	for _, f := range files {
		if !diff.Regular(f.Mode) || !pick(f.Path) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(t.Root, f.Path))
		if err == nil && t.blobID(data) != f.ID && t.blobID(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))) != f.ID {
			paths += f.Path + "\x00"
		}
	}
	if paths == "" {
		return nil, err
	}
	cmd := t.Command(append([]string{"check-attr", "-z", "--stdin"}, converting...)...)
	cmd.Stdin = strings.NewReader(paths)
	out, err := output(ctx, cmd)
	for answers := range slices.Chunk(records(out), 3*len(converting)) {
		file := Misread{Path: answers[0]}
		for answer := range slices.Chunk(answers, 3) { // path, attribute, value
			isSet := answer[2] != "unspecified" && answer[2] != "unset"
			if answer[1] == "filter" {
				if isSet = t.Settings(ctx)["filter."+answer[2]] != ""; isSet {
					file.Filter = answer[2]
				}
			}
			file.Converted = file.Converted || isSet
		}
		misread = append(misread, file)
	}
	return misread, err
}

func (r *Repo) blobID(data []byte) string {
	h := r.newHash()
	fmt.Fprintf(h, "blob %d\x00", len(data))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}
