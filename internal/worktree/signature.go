package worktree

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/finding/match"
)

// maxTranscriptBytes is how much of a check's output tells one failure from another.
const maxTranscriptBytes = 16 << 20

// transcript collects a check's output. Past its limit it drops from the middle, since the end sums the failures up.
type transcript []byte

func (t *transcript) Write(p []byte) (int, error) {
	if len(*t) > maxTranscriptBytes {
		*t = slices.Delete(*t, maxTranscriptBytes/2, maxTranscriptBytes*3/4)
	}
	*t = append(*t, p...)
	return len(p), nil
}

// passingLine matches what test runners print for progress, and for a test that did not fail.
var passingLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(ok\s|\?\s|PASS\b|--- (PASS|SKIP)|=== [A-Z]+ |[✓✔√]|(Compiling|Finished|go: downloading) )` +
		`|\.\.\. ok$| PASSED( +\[ *\d+%\])?$|^(\S+ )?[.FEsx]+ +\[ *\d+%\]$|^[.FEs]+$` +
		`|^(# Subtest: |type: '(test|suite)'$|1\.\.\d+$)`)
})

// assertion matches the word after which a line gives the values that a test compared.
var assertion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(got|want|wanted|expected|actual|received|assert|AssertionError)\b`)
})

// measured matches the figures that differ between two runs that fail in the same way.
var measured = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`\d{4}[-/]\d\d[-/]\d\d[T ]?|\d+:\d\d:\d\d([.,]\d+)?`,                                // a date or a time of day
		`\b(\d+[hm] ?)*\d+([.,]\d+)? ?([nuµm]?s|secs?|seconds?|milliseconds|min(utes?)?)\b`, // a duration
		`(?i:\b(duration\w*|time|elapsed|seed|pid|goroutine|line))\W{1,3}\d+(\.\d+)?`,
		`(?i:\d+ (passed|passing|total|skipped|items?)\b|\b(ran|pass|passed|tests|tests run|suites|total):? +\d+( tests?)?)`,
	}, "|"))
})

// incidental matches what is never the point of an assertion. Its group "kept" stays.
var incidental = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`\([\d.]+ ?m?s\)$|\bline \d+`,                   // how long a test took, and where it is
		`\b0x[0-9a-fA-F]{6,}|\+0x[0-9a-f]+`,             // an address
		`(/tmp|/var/folders|\\Temp)[/\\][^\s'":]*`,      // a temporary file
		`(\.[a-zA-Z]\w*|localhost|127\.0\.0\.1)(:\d+)+`, // a line and column, or a port
		`^(?P<kept>not ok) \d+|^# \d+|[=_-]{3,}`,        // a test's number, and a rule whose length depends on the line's
	}, "|"))
})

// signatureOf identifies a failure by what the check printed. It leaves out timings, order, line
// numbers and the tests that passed. Whatever it does not know counts, so doubt makes a new failure.
func signatureOf(failure, output, root string) string {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(output, root, "")) {
		line = strings.TrimSpace(line)
		if passingLine().MatchString(line) {
			continue
		}
		line = incidental().ReplaceAllString(line, "${kept}")
		values := len(line)
		if at := assertion().FindStringIndex(line); at != nil {
			values = at[0]
		}
		if words := strings.Fields(measured().ReplaceAllString(line[:values], "") + line[values:]); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	slices.Sort(lines)
	return match.Digest(append(lines, failure)...)
}
