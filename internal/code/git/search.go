package git

import (
	"context"
	"strconv"
	"strings"
)

// Outliers returns the ids of the blobs that a search should not read: those of
// more than maxBytes, and those that a partial clone would have to download.
func (t *Tree) Outliers(ctx context.Context, maxBytes int) (huge, missing []string, err error) {
	out, err := t.output(ctx, "rev-list", "--objects", "--quiet", "--missing=print",
		"--filter=blob:limit="+strconv.Itoa(maxBytes+1), "--filter-print-omitted", t.ID+"^{tree}")
	for line := range strings.FieldsSeq(out) {
		switch line[0] {
		case '~':
			huge = append(huge, line[1:])
		case '?':
			missing = append(missing, line[1:])
		}
	}
	return huge, missing, err
}
