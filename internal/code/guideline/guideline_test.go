package guideline

import (
	"strings"
	"testing"
)

func TestContributingKeepsWhatIsAboutCode(t *testing.T) {
	process := strings.Repeat("Fork it, and sign the agreement.\n", 50)
	style := "## Coding style\nNo globals.\n```sh\n# not a heading\n```\n### Imports\nSorted.\n"
	if got := aboutCode("# Contributing\n" + process + "## Code of conduct\nBe kind.\n" + style + "## Releases\nMonthly.\n"); got != style {
		t.Errorf("got %q", got)
	}
	for _, whole := range []string{process, "# Contributing\n## Anything\nKeep it small.\n"} {
		if got := aboutCode(whole); got != whole {
			t.Errorf("got %q", got)
		}
	}
}
