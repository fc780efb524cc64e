// Package pattern matches file paths against gitignore-style patterns.
//
// It departs from git only to do what the writer plainly meant: a later "!"
// pattern brings back paths inside an excluded folder, "{a,b}" gives
// alternatives, and a leading "./" is the root.
package pattern

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gainsay/internal/text"
)

// Verdict is what a list says about a path.
type Verdict int

// The verdicts.
const (
	NoMatch Verdict = iota
	Excluded
	// Included means that a "!" pattern has the last word.
	Included
)

// Limits on one pattern, which bound the cost of matching it.
const (
	maxBytes  = 1024
	maxGroups = 3
	maxCommas = 24
)

const wildcards = `*?[]{}\`

// List is a compiled list of patterns. It is safe for concurrent use, and a
// nil List matches nothing.
type List struct{ rules []rule }

type rule struct {
	source  string
	verdict Verdict
	glob    string
	// Every match starts with prefix and ends with suffix, and between them the glob has middle.
	prefix, middle, suffix string
	// anchored rules see the path from the root, and others one name in it.
	anchored   bool
	folderOnly bool
	// contents marks a pattern of the form "folder/**".
	contents bool
}

// Compile parses patterns. Blank ones and "#" comments are passed over.
func Compile(patterns []string) (*List, error) {
	list := &List{}
	for _, source := range patterns {
		trimmed := strings.TrimSpace(source)
		if strings.HasSuffix(trimmed, `\`) && strings.Contains(source, trimmed+" ") {
			trimmed += " "
		}
		if trimmed == "" || trimmed[0] == '#' {
			continue
		}
		r, err := parse(trimmed)
		if err != nil {
			return nil, fmt.Errorf("pattern %q %w", text.Clip(source, 80), err)
		}
		list.rules = append(list.rules, r)
	}
	return list, nil
}

func parse(source string) (rule, error) {
	if len(source) > maxBytes {
		return rule{}, fmt.Errorf("is over %d bytes; shorten it", maxBytes)
	}
	r := rule{source: source, verdict: Excluded}
	p, negated := strings.CutPrefix(source, "!")
	if negated {
		r.verdict = Included
	}
	r.folderOnly = strings.HasSuffix(p, "/")
	p = strings.TrimRight(p, "/")
	r.anchored = strings.Contains(p, "/")

	var names []string
	for name := range strings.SplitSeq(p, "/") {
		switch {
		case name == "..":
			return r, errors.New(`has ".."; write the path from the repository's root`)
		case len(name) > 1 && strings.Trim(name, "*") == "":
			if len(names) == 0 || names[len(names)-1] != "**" {
				names = append(names, "**")
			}
		case name != "" && name != ".":
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return r, errors.New(`names no file; write "*" to match everything`)
	}
	if r.contents = names[len(names)-1] == "**"; r.contents {
		names = append(names, "*") // doublestar would let "a/**" match a itself
	}
	if len(names) == 2 && names[0] == "**" {
		names, r.anchored = names[1:], false
	}

	var err error
	if r.glob, err = translate(strings.Join(names, "/")); err != nil {
		return r, err
	}
	r.prefix = r.glob
	if first := strings.IndexAny(r.glob, wildcards); first >= 0 {
		end := strings.LastIndexAny(r.glob, wildcards) + 1
		// The slash after "**" is absent when "**" stands for no folder.
		r.prefix, r.middle, r.suffix = r.glob[:first], r.glob[first:end], strings.TrimPrefix(r.glob[end:], "/")
	}
	return r, nil
}

// translate turns git's wildcards into doublestar's.
func translate(p string) (string, error) {
	alternatives := strings.Contains(p, "{") && strings.Contains(p, ",")
	if alternatives && (strings.Count(p, "{") > maxGroups || strings.Count(p, ",") > maxCommas) {
		return "", errors.New("has too many {alternatives}; split it into several patterns")
	}
	if strings.Contains(p, "[:") {
		p = strings.NewReplacer("[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z",
			"[:alnum:]", "a-zA-Z0-9", "[:xdigit:]", "a-fA-F0-9", "[:space:]", " \t-\r", "[:blank:]", " \t").Replace(p)
		if strings.Contains(p, "[[:") {
			return "", errors.New("has an unknown [:class:]; list the characters, as in [a-z]")
		}
	}
	var glob strings.Builder
	for i := 0; i < len(p); i++ {
		c, rest := p[i], p[i+1:]
		switch {
		case c < ' ' && c != '\t' && c != '\r':
			return "", errors.New("has a control character; write one pattern to a string, with / between folders")
		case c == '\\':
			escapes := rest != "" && strings.ContainsAny(rest[:1], wildcards+"#! ,-.^")
			windowsPath := strings.HasPrefix(rest, "**") || strings.HasPrefix(rest, "*.")
			if !escapes || windowsPath {
				return "", errors.New("has a backslash that escapes nothing; write / between folders")
			}
			glob.WriteString(p[i : i+2])
			i++
		case c == '[' && (strings.HasPrefix(rest, "!") || strings.HasPrefix(rest, "^")):
			glob.WriteString("[!/") // doublestar would let the class match a slash
			if strings.HasPrefix(rest[1:], "-") {
				glob.WriteByte('\\')
			}
			i++
		case (c == '{' || c == '}') && !alternatives:
			glob.WriteString(`\` + p[i:i+1])
		default:
			glob.WriteByte(c)
		}
	}
	if !doublestar.ValidatePattern(glob.String()) {
		return "", errors.New(`has an empty or unclosed bracket; close it, or escape it as \[`)
	}
	return glob.String(), nil
}

// Match returns the verdict on a file and the pattern that decided it. The
// path is slash-separated and starts at the repository's root.
func (l *List) Match(path string) (pattern string, verdict Verdict) {
	if l == nil || len(l.rules) == 0 {
		return "", NoMatch
	}
	decider := -1
	for start := 0; start < len(path); {
		end := len(path)
		if i := strings.IndexByte(path[start:], '/'); i >= 0 {
			end = start + i
		}
		if i := l.last(path[:end], path[start:end], end < len(path)); i > decider || i >= 0 && l.prevails(i, decider) {
			decider = i
		}
		start = end + 1
	}
	if decider < 0 {
		return "", NoMatch
	}
	return l.rules[decider].source, l.rules[decider].verdict
}

// prevails reports whether an earlier rule still holds inside a folder that a
// later rule matched: "*.log" does under "!keep/", but "old/**" does not
// under "!old/keep/".
func (l *List) prevails(earlier, later int) bool {
	inner, outer := &l.rules[earlier], &l.rules[later]
	if inner.verdict != Excluded || outer.verdict != Included {
		return false
	}
	return !inner.contents || !inner.anchored || strings.HasSuffix(outer.glob, "*")
}

// last returns the index of the last rule that matches one file or folder, or -1.
func (l *List) last(path, name string, folder bool) int {
	for i := len(l.rules) - 1; i >= 0; i-- {
		r, subject := &l.rules[i], name
		if r.anchored {
			subject = path
		}
		if (folder || !r.folderOnly) && r.matches(subject) {
			return i
		}
	}
	return -1
}

func (r *rule) matches(s string) bool {
	if r.middle == "" {
		return s == r.prefix
	}
	if len(s) < len(r.prefix)+len(r.suffix) || !strings.HasPrefix(s, r.prefix) || !strings.HasSuffix(s, r.suffix) {
		return false
	}
	return r.middle == "*" && !r.anchored || doublestar.MatchUnvalidated(r.glob, s)
}
