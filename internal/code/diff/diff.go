// Package diff holds the plain types that describe a change. It does no I/O.
package diff

// Status says what happened to a file.
type Status string

// The statuses. A renamed file may be modified too.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Deleted  Status = "deleted"
	Renamed  Status = "renamed"
)

// Git's file modes.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeSymlink    = "120000"
	ModeSubmodule  = "160000"
)

// Regular reports whether mode is that of a plain or executable file.
func Regular(mode string) bool { return mode == ModeFile || mode == ModeExecutable }

// Span is the lines with indexes Start <= i < End. The line at index i is
// shown as number i+1. An empty span marks a place between two lines.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Len returns the number of lines in s.
func (s Span) Len() int { return s.End - s.Start }

// Has reports whether the line at index i lies in s.
func (s Span) Has(i int) bool { return s.Start <= i && i < s.End }

// Overlaps reports whether each of two spans starts before the other ends.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Hunk is one run of changed lines, with no context: Old was replaced by New.
type Hunk struct {
	Old Span `json:"old"`
	New Span `json:"new"`
}

// Replaces reports whether h both removes and adds lines.
func (h Hunk) Replaces() bool { return h.Old.Len() > 0 && h.New.Len() > 0 }

// File is one changed file.
type File struct {
	// Path is relative to the root, with forward slashes. It is set for a deleted file too.
	Path string
	// OldPath differs from Path only for a rename.
	OldPath string
	Status  Status
	// OldMode and OldID are empty for an added file; NewMode and NewID for a deleted one.
	OldMode, NewMode string
	OldID, NewID     string
	// Old and New are the whole file before and after, without line endings.
	Old, New []string
	// Hunks are in order. There are none if only the name, mode or line endings changed.
	Hunks []Hunk
	// Note describes a change that lines cannot show, such as one of line endings.
	Note string
}

// Regular reports whether the file is neither a symlink nor a submodule.
func (f *File) Regular() bool {
	mode := f.NewMode
	if f.Status == Deleted {
		mode = f.OldMode
	}
	return Regular(mode)
}

// Stat counts the added and removed lines.
func (f *File) Stat() (added, removed int) {
	for _, h := range f.Hunks {
		added += h.New.Len()
		removed += h.Old.Len()
	}
	return added, removed
}

// ChangedBytes returns the size of the added and removed lines.
func (f *File) ChangedBytes() (size int) {
	for _, h := range f.Hunks {
		size += Size(f.Old[h.Old.Start:h.Old.End]) + Size(f.New[h.New.Start:h.New.End])
	}
	return size
}

// Size returns the bytes in lines, with their endings.
func Size(lines []string) (size int) {
	for _, line := range lines {
		size += len(line) + 1
	}
	return size
}

// Skipped is a changed file that was left out of a review.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Blob is one file of a snapshot.
type Blob struct {
	Path string
	// ID is git's object id, so it names the content exactly.
	ID   string
	Mode string
}

// BlobIDs returns the ids of blobs, in order.
func BlobIDs(blobs []Blob) []string {
	ids := make([]string, len(blobs))
	for i, b := range blobs {
		ids[i] = b.ID
	}
	return ids
}
