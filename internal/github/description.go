package github

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"gainsay/internal/text"
)

const (
	beginMark = "<!-- gainsay:begin "
	endMark   = "<!-- gainsay:end "
	// markRoom is more than the two marks and the blank lines around them take.
	markRoom = 200
)

// fence puts gainsay's part between marks that carry its digest, which no text in it can forge.
func fence(part string) string {
	part = strings.TrimSpace(part)
	sum := sha256.Sum256([]byte(part))
	return fmt.Sprintf("%s%x -->\n\n%s\n\n%s%x -->", beginMark, sum[:8], part, endMark, sum[:8])
}

// Splice puts a new part in place of gainsay's earlier one in a description.
// An earlier part that someone has edited is theirs now, and the new one follows it.
func Splice(description string, part func(limit int) string) string {
	description = strings.ReplaceAll(description, "\r\n", "\n") // as a browser saves it
	before, after := description, ""
	if strings.TrimSpace(before) != "" {
		before += "\n\n"
	}
	for at := 0; ; at += len(beginMark) {
		i := strings.Index(description[at:], beginMark)
		if i < 0 {
			break
		}
		at += i
		sum, rest, _ := strings.Cut(description[at+len(beginMark):], " -->\n")
		old, tail, closed := strings.Cut(rest, endMark+sum+" -->")
		if closed && strings.HasPrefix(fence(old), beginMark+sum+" ") {
			before, after = description[:at], tail
			break
		}
	}
	fresh := part(MaxBody - len(before) - len(after) - markRoom)
	if fresh == "" {
		return description
	}
	return before + fence(fresh) + after
}

// AuthorsPart returns a description without gainsay's parts, so that no reviewer is told of an earlier verdict.
func AuthorsPart(description string) string {
	var kept []string
	for at := 0; ; {
		i := strings.Index(description[at:], beginMark)
		if i < 0 {
			return text.Join("\n\n", append(kept, strings.TrimSpace(description))...)
		}
		at += i
		sum, rest, _ := strings.Cut(description[at+len(beginMark):], " -->")
		_, tail, closed := strings.Cut(rest, endMark+sum+" -->")
		inside := rest[:len(rest)-len(tail)]
		if !closed || strings.Contains(inside, beginMark+sum) { // its end mark was deleted
			at += len(beginMark)
			continue
		}
		kept = append(kept, strings.TrimSpace(description[:at]))
		description, at = tail, 0
	}
}
