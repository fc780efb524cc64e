package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/code/diff"
	"gainsay/internal/proc"
)

const modeTree = "40000"

// Tree is a snapshot, or the files of a commit.
type Tree struct {
	*Store
	ID string

	mu    sync.Mutex
	files []diff.Blob
}

// Tree returns the tree with this id, or that of the commit with this id.
func (s *Store) Tree(id string) *Tree { return &Tree{Store: s, ID: id} }

// Files lists every file. The result is shared between calls.
func (t *Tree) Files(ctx context.Context) (_ []diff.Blob, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.files == nil {
		t.files, err = t.List(ctx, t.ID)
	}
	return t.files, err
}

// List returns the files of a tree or commit, in order of path.
func (s *Store) List(ctx context.Context, tree string) ([]diff.Blob, error) {
	cmd, err := s.command("ls-tree", "-r", "-z", "--full-tree", tree)
	if err != nil {
		return nil, err
	}
	var list listing
	cmd.Stdout = &list
	if _, err := proc.Run(ctx, cmd); err != nil {
		return nil, err
	}
	return slices.Concat(list.batches...), nil
}

// listing parses the output of ls-tree as it comes, while git is still at work.
type listing struct {
	batches [][]diff.Blob
	// rest is the start of a record whose end is still to come.
	rest []byte
}

func (l *listing) Write(data []byte) (int, error) {
	l.rest = append(l.rest, data...)
	whole := string(l.rest[:bytes.LastIndexByte(l.rest, 0)+1])
	l.rest = append(l.rest[:0], l.rest[len(whole):]...)
	batch := make([]diff.Blob, strings.Count(whole, "\x00"))
	for i := range batch {
		var record string
		record, whole, _ = strings.Cut(whole, "\x00")
		info, path, _ := strings.Cut(record, "\t")
		_, id, _ := strings.Cut(info[len("100644 "):], " ")
		batch[i] = diff.Blob{Path: path, Mode: info[:6], ID: id}
	}
	l.batches = append(l.batches, batch)
	return len(data), nil
}

// Dir reports whether a result of Lookup is a folder.
func Dir(b diff.Blob) bool { return b.Mode == modeTree }

// Lookup returns those of paths that are in the tree, as files or folders, in
// the order given. It reads only the folders on the way, and follows no symlink.
func (t *Tree) Lookup(ctx context.Context, paths []string) (found []diff.Blob, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	err = t.cat(ctx, contents, func(c *catFile) error {
		seen := map[string]folder{}
		for _, path := range paths {
			at := entry{modeTree, t.ID}
			for name := range strings.SplitSeq(path, "/") {
				if at.mode != modeTree {
					at = entry{}
					break
				}
				if seen[at.id] == nil {
					if seen[at.id], err = t.readFolder(c, at.id); err != nil {
						return err
					}
				}
				at = seen[at.id][name]
			}
			if at.id != "" {
				found = append(found, diff.Blob{Path: path, ID: at.id, Mode: at.mode})
			}
		}
		return nil
	})
	return found, err
}

func (s *Store) output(ctx context.Context, args ...string) (string, error) {
	cmd, err := s.command(args...)
	if err != nil {
		return "", err
	}
	return output(ctx, cmd)
}

type entry struct{ mode, id string }

// folder is one tree object, by name.
type folder map[string]entry

func (s *Store) readFolder(c *catFile, id string) (folder, error) {
	c.ask(id + "^{tree}")
	body, err := c.next()
	size := s.newHash().Size()
	f := folder{}
	for err == nil && len(body) > 0 {
		head, rest, _ := bytes.Cut(body, []byte{0})
		if len(rest) < size {
			return nil, errors.New("git tree " + id + " is corrupt; run `git fsck`")
		}
		mode, name, _ := strings.Cut(string(head), " ")
		f[name] = entry{strings.TrimPrefix(mode, "0"), hex.EncodeToString(rest[:size])}
		body = rest[size:]
	}
	return f, err
}

func (w *objectWriter) writeFolder(f folder) (string, error) {
	key := func(name string) string { // git sorts a folder as if its name ended in a slash
		if f[name].mode == modeTree {
			return name + "/"
		}
		return name
	}
	var body []byte
	for _, name := range slices.SortedFunc(maps.Keys(f), func(a, b string) int { return strings.Compare(key(a), key(b)) }) {
		body = append(body, f[name].mode+" "+name+"\x00"...)
		body, _ = hex.AppendDecode(body, []byte(f[name].id)) // ids come from git
	}
	return w.write("tree", body)
}

// Edit returns the tree that results from putting blobs into the tree or
// commit from. A blob with no ID deletes its path.
func (s *Store) Edit(ctx context.Context, from string, blobs []diff.Blob) (id string, err error) {
	err = s.cat(ctx, contents, func(c *catFile) error {
		id, err = s.edit(c, &objectWriter{store: s}, from, blobs)
		return err
	})
	return id, err
}

func (s *Store) edit(c *catFile, w *objectWriter, id string, blobs []diff.Blob) (string, error) {
	f, err := s.readFolder(c, id)
	if err != nil {
		return "", err
	}
	below := map[string][]diff.Blob{}
	added := folder{}
	for _, b := range blobs {
		name, rest, nested := strings.Cut(b.Path, "/")
		switch {
		case nested:
			below[name] = append(below[name], diff.Blob{Path: rest, ID: b.ID, Mode: b.Mode})
		case b.ID == "":
			delete(f, name)
		default:
			added[name] = entry{b.Mode, b.ID}
		}
	}
	for name, blobs := range below {
		sub := s.EmptyTree()
		if f[name].mode == modeTree {
			sub = f[name].id
			delete(f, name)
		}
		if sub, err = s.edit(c, w, sub, blobs); err != nil {
			return "", err
		}
		if sub != s.EmptyTree() {
			f[name] = entry{modeTree, sub}
		}
	}
	maps.Copy(f, added) // last, because a file may take the place of a folder
	return w.writeFolder(f)
}
