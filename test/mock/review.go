package mock

import (
	"fmt"
	"regexp"
	"strings"
)

var receiptLine = regexp.MustCompile(`(?m)^receipt: ([0-9a-f]{8})$`)

// Receipt joins the first and last receipt of the prompt, as a valid answer must.
func (r Request) Receipt() string {
	found := receiptLine.FindAllStringSubmatch(r.Text, -1)
	if len(found) < 2 {
		return ""
	}
	return found[0][1] + found[len(found)-1][1]
}

// Review is a valid answer to a review prompt. Each finding is a JSON object.
func (r Request) Review(findings ...string) Turn {
	const form = `{"receipt":%q,"findings":[%s],"rulings":[],"needs":[],"summary":"A small change.","risk":"low"}`
	return Turn{Text: fmt.Sprintf(form, r.Receipt(), strings.Join(findings, ","))}
}

// Finding is a blocking finding for Review.
func Finding(title, file string, line int, code string) string {
	return fmt.Sprintf(`{"title":%s,"severity":"high","category":"correctness","file":%s,"line":%d,"quote":%s,`+
		`"why":"It gives a wrong result.","fix":"Correct it.","confidence":95,"nitpick":false,"sameAs":null}`,
		quote(title), quote(file), line, quote(code))
}
