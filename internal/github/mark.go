package github

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/text"
)

// mark is the unseen line by which any session knows what a comment is about.
type mark struct {
	name string
	// The rest is set only for a model's finding, whose fingerprint changes with the code that the model chose to quote.
	// code and line are digests of its function and of its own line, and so they survive line moves.
	code, line, words string
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

func markOf(f *finding.Finding) mark {
	const mostWords = 600 // in bytes; later words weigh little
	m := mark{name: digest(f.Fingerprint)}
	if f.Source == finding.Model {
		m.code, m.line = digest(f.File, f.CodeID), digest(f.File, ownRow(f).Text)
		m.words = text.Clip(f.Title+". "+f.Why, mostWords)
	}
	return m
}

func (m mark) String() string {
	return text.Join(" ", m.name, m.code, m.line, base64.StdEncoding.EncodeToString([]byte(m.words)))
}

// parseMark reads as much of a mark as is there. Anyone can write one.
func parseMark(s string) (m mark) {
	_, _ = fmt.Sscan(s, &m.name, &m.code, &m.line, &m.words)
	words, _ := base64.StdEncoding.DecodeString(m.words)
	m.words = string(words)
	return m
}

// naming tests for a mark with the fingerprint of f, and with its words if the mark has any.
func naming(f *finding.Finding) func(mark) bool {
	own := markOf(f)
	return func(m mark) bool { return m.name == own.name && (m.code == "" || m.hasWordsOf(own)) }
}

// quoting tests for a mark on the code that f quotes, in any words. It comes last, since that code may have two problems.
func quoting(f *finding.Finding) func(mark) bool {
	own := markOf(f)
	return func(m mark) bool { return m.name == own.name && f.Quote != "" }
}

// describing tests for a mark that says what f does, of the same function or of a line beside its own.
func describing(f *finding.Finding) func(mark) bool {
	own, beside := markOf(f), map[string]bool{}
	for _, row := range f.Code {
		beside[digest(f.File, row.Text)] = row.Text != ""
	}
	return func(m mark) bool {
		return own.code != "" && (m.code == own.code || beside[m.line]) && m.hasWordsOf(own)
	}
}

func (m mark) hasWordsOf(other mark) bool {
	return m.words == other.words || match.NewWording(m.words).Same(match.NewWording(other.words))
}

// commented returns the findings that have one of the marks. Each mark stands for
// one finding at most, so that a mistake made twice gets two comments.
func commented(findings []*finding.Finding, written []string) map[*finding.Finding]bool {
	var marks []mark
	for _, s := range written {
		marks = append(marks, parseMark(s))
	}
	had := map[*finding.Finding]bool{}
	for _, test := range []func(*finding.Finding) func(mark) bool{naming, describing, quoting} {
		for _, f := range findings {
			if had[f] {
				continue
			}
			if i := slices.IndexFunc(marks, test(f)); i >= 0 {
				had[f], marks = true, slices.Delete(marks, i, i+1)
			}
		}
	}
	return had
}
