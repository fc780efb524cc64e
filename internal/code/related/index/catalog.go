package index

import (
	"bytes"
	"encoding/hex"
	"hash/crc32"
	"slices"
	"strings"
	"unsafe"

	"gainsay/internal/code/diff"
)

// The catalog lists the files of one commit, and says where the names of each are. It is used as it
// lies on disk, since to parse it would take longer than the rest of a search in a large repository:
//
//	a line of words: magic, the commit, and the name of each segment
//	an entry for each file, in order of path
//	a checksum of all that
//
// An entry has the number of its segment (0 for none), its slot there, the size of its id, the id, and the path with a NUL.
const (
	// magic ends in a version. Raise it when a layout changes, or what outline counts as a name.
	magic = "gsnames5"

	slotAt, idSizeAt, idAt = 2, 4, 5
)

// entries holds catalog entries. Each is known by its offset.
type entries []byte

func (e entries) segment(at int) int { return int(le.Uint16(e[at:])) }

func (e entries) slot(at int) int { return int(le.Uint16(e[at+slotAt:])) }

func (e entries) place(at, segment, slot int) {
	le.PutUint16(e[at:], uint16(segment))
	le.PutUint16(e[at+slotAt:], uint16(slot))
}

func (e entries) pathAt(at int) int { return at + idAt + int(e[at+idSizeAt]) }

func (e entries) id(at int) string { return hex.EncodeToString(e[at+idAt : e.pathAt(at)]) }

func (e entries) path(at int) string {
	rest := e[e.pathAt(at):]
	return unsafe.String(unsafe.SliceData(rest), bytes.IndexByte(rest, 0)) // a path is never written again
}

func (e entries) end(at int) int { return e.pathAt(at) + len(e.path(at)) + 1 }

// add appends an entry whose names are not known, and returns its offset.
func (e *entries) add(b diff.Blob) (at int) {
	at = len(*e)
	*e = append(*e, 0, 0, 0, 0, byte(len(b.ID)/2))
	*e, _ = hex.AppendDecode(*e, []byte(b.ID)) // ids come from git
	*e = append(append(*e, b.Path...), 0)
	return at
}

// find returns the place of a path in a list of entries, or where it would go.
func (e entries) find(list []int, path string) (int, bool) {
	return slices.BinarySearchFunc(list, path, func(at int, path string) int { return strings.Compare(e.path(at), path) })
}

// edit returns a list with some blobs put in. They are in order of path, and one with no ID takes its path out.
func (e *entries) edit(list []int, blobs []diff.Blob) []int {
	edited := make([]int, 0, len(list)+len(blobs))
	for _, b := range blobs {
		i, found := e.find(list, b.Path)
		edited = append(edited, list[:i]...)
		switch {
		case found && e.id(list[i]) == b.ID:
			edited = append(edited, list[i])
		case b.ID != "":
			edited = append(edited, e.add(b))
		}
		if found {
			i++
		}
		list = list[i:]
	}
	return append(edited, list...)
}

// catalog is the files of a commit, with the names of the segments that their entries refer to.
type catalog struct {
	entries
	commit       string
	segmentNames []string
	committed    []int
}

func (c *catalog) encode() []byte {
	out := make([]byte, 0, len(c.entries)+4096)
	out = append(out, strings.Join(append([]string{magic, c.commit}, c.segmentNames...), " ")+"\n"...)
	for _, at := range c.committed {
		out = append(out, c.entries[at:c.end(at)]...)
	}
	return le.AppendUint32(out, crc32.ChecksumIEEE(out))
}

// decodeCatalog returns an empty catalog if data is damaged or of another version.
func decodeCatalog(data []byte) (c catalog) {
	end := len(data) - crc32.Size
	if end < 0 || !bytes.HasPrefix(data, []byte(magic+" ")) || crc32.ChecksumIEEE(data[:end]) != le.Uint32(data[end:]) {
		return c
	}
	line, rest, _ := bytes.Cut(data[:end], []byte("\n"))
	words := strings.Split(string(line), " ")
	c = catalog{entries: rest, commit: words[1], segmentNames: words[2:], committed: make([]int, 0, len(rest)/48)}
	for at := 0; at < len(rest); at = c.end(at) {
		c.committed = append(c.committed, at)
	}
	return c
}
