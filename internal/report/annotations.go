package report

import (
	"bytes"
	"fmt"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/text"
)

// annotations writes GitHub Actions workflow commands. A step shows only its
// first few of each level, so the verdict leads and the findings follow by priority.
func (v *view) annotations(w *bytes.Buffer) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	command := func(level, place, title, message string) {
		title, message = property.Replace(text.Line(title)), data.Replace(text.Safe(message))
		fmt.Fprintf(w, "::%s %stitle=%s::%s\n", level, place, title, message)
	}
	verdict := "error"
	if v.Decision.Verdict.Passed() {
		verdict = "notice"
	}
	command(verdict, "", "gainsay: "+v.Headline(), text.Join("\n", append(v.Reasons(), v.Byline(), v.HiddenNitpicks())...))
	for _, f := range v.Shown {
		if f.State == finding.Closed {
			continue
		}
		var place string
		if f.File != "" {
			place = "file=" + property.Replace(text.Safe(f.File)) + ","
			if f.Line > 0 {
				place += fmt.Sprintf("line=%d,", f.Line)
			}
		}
		// The log shows the message alone, so it repeats the place and the title.
		command(level(f, "notice"), place, fmt.Sprintf("%s (%s) %s", f.ID, f.Severity, text.Clip(f.Title, 200)),
			text.Join("\n\n", text.Join(": ", f.Place(), text.Line(f.Title)), plain(f)))
	}
	return nil
}
