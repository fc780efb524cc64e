package git

import (
	"context"
	"strconv"
	"strings"
)

// Outliers returns those of the blobs ids that a search should not read: those of
// more than maxBytes, and those that a partial clone would have to download.
func (s *Store) Outliers(ctx context.Context, ids []string, maxBytes int) (huge, missing map[string]bool, err error) {
	tree, err := (&objectWriter{store: s}).writeNumbered(ids)
	if err != nil {
		return nil, nil, err
	}
	out, err := s.output(ctx, "rev-list", "--objects", "--quiet", "--missing=print",
		"--filter=blob:limit="+strconv.Itoa(maxBytes+1), "--filter-print-omitted", tree)
	huge, missing = map[string]bool{}, map[string]bool{}
	for line := range strings.FieldsSeq(out) {
		switch line[0] {
		case '~':
			huge[line[1:]] = true
		case '?':
			missing[line[1:]] = true
		}
	}
	return huge, missing, err
}
