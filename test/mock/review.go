package mock

import (
	"bytes"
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
	return r.review("[]", findings)
}

// Needs is an answer to a review prompt that asks for more code.
func (r Request) Needs(need string) Turn { return r.review("["+quote(need)+"]", nil) }

// review leaves out the keys about earlier findings unless the schema has them, since Claude Code checks the answer.
func (r Request) review(needs string, findings []string) Turn {
	list, rulings := strings.Join(findings, ","), `"rulings":[],`
	if !bytes.Contains(r.Body, []byte("sameAs")) {
		list, rulings = strings.ReplaceAll(list, `,"sameAs":null`, ""), ""
	}
	const form = `{"receipt":%q,"tried":[],"findings":[%s],%s"withdrawn":[],"needs":%s,"summary":"A small change.","risk":"low"}`
	return Turn{Text: fmt.Sprintf(form, r.Receipt(), list, rulings, needs)}
}

// Finding is a blocking finding for Review.
func Finding(title, file string, line int, code string) string {
	return fmt.Sprintf(`{"title":%s,"severity":"high","category":"correctness","file":%s,"line":%d,"quote":%s,`+
		`"why":"It gives a wrong result.","fix":"Correct it.","confidence":95,"nitpick":false,"sameAs":null}`,
		quote(title), quote(file), line, quote(code))
}
