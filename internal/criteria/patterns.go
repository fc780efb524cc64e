package criteria

import (
	"fmt"
	"regexp"
	"sync"
)

type patternSet struct {
	frontMatter, nested, marker, box, bold, hashes, inline, tableRule, definition *regexp.Regexp
	comment, htmlHeading, htmlItem, tag                                           *regexp.Regexp
	wantedPhrase, wantedInBrackets, brackets, step, declaration, formal           *regexp.Regexp
	featureFile, gherkin, markdown, scenario, otherKeyword                        *regexp.Regexp
}

var patterns = sync.OnceValue(func() patternSet {
	const (
		listMark     = `(?:[-+*]|\d+[.)])`
		featureWords = `Feature|Business Need|Ability|Funktionalität|Fonctionnalité|Característica|Funcionalidade|` +
			`Функция|Функционал|機能|功能`
	)
	return patternSet{
		frontMatter: regexp.MustCompile(`\A---[ \t]*\n([\w-]+:(?s:.*?)\n)---[ \t]*(?:\n|\z)`),
		nested: regexp.MustCompile(fmt.Sprintf(`\A(?:(?:[ \t]*(?:>|%[2]s[ \t])){%[1]d}.*[^-*\s]|(?: {4}|\t){%[1]d}\s*%[2]s\s)`,
			maxMarks, listMark)),
		// Items as word processors paste them and as people type them, which Markdown takes for prose.
		marker: regexp.MustCompile(`^(?:[•◦▪▫‣●○■□·\x{f0b7}]\s*|` +
			`(?:[-+*–—]|\(?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z])\)|\d{1,3}(?:\.\d+)*\.|[a-z]\.)\s+|` +
			`(?:-|\d{1,3}[.)])(\pL|\[)|(\[[ xX]?\]\s|[☐☑☒✅✓✔]|[A-Z]{1,3}-?\d+[:.)]\s))`),
		box:         regexp.MustCompile(`^(?:\[\s?[xX✓~-]?\s?\](?:\\?\*)?(?:\s+|$)|\[[ xX]\]([^(\[])|[☐☑☒✅✓✔]\x{fe0f}?\s*)`),
		bold:        regexp.MustCompile(`^[^\pL\d*_]*(?:\*{2,3}([^*]+)\*{2,3}|__([^_]+)__)\s*:?$`),
		hashes:      regexp.MustCompile(`^(#{2,6})(\pL.*)`),
		inline:      regexp.MustCompile(`(?i)^([*_]*)(` + wantedPhrases + `)(?:[*_]*\s*:[*_]*|[*_]+)\s+(\S.*)`),
		tableRule:   regexp.MustCompile(`^[\s|:]*-[\s|:-]*$`),
		definition:  regexp.MustCompile(`^\[[^\]]{2,}\]:\s*\S+$`),
		comment:     regexp.MustCompile("(`[^`\n]*`)|<!--(?s:.*?)-->"),
		htmlHeading: regexp.MustCompile(`(?is)<(?:h[1-6]|summary)\b[^>]*>(.*?)</(?:h[1-6]|summary)>`),
		htmlItem:    regexp.MustCompile(`(?i)<(?:li|tr)\b[^>]*>\s*`),
		tag: regexp.MustCompile(`(?i)</?(?:details|div|p|ul|ol|li|br|img|input|b|strong|em|i|a|span|code|` +
			`table|thead|tbody|t[rdh])\b[^>]*>`),
		wantedPhrase:     regexp.MustCompile(`\b(?:` + wantedPhrases + `)\b`),
		wantedInBrackets: regexp.MustCompile(`(?i)\((?:` + wantedPhrases + `)\)`),
		brackets:         regexp.MustCompile(`\([^)]*\)`),
		step:             regexp.MustCompile(`(?i)^(?:(?:step|phase|task|part|fix|change) \d|\d+[a-z]?[.:)]\s)`),
		declaration: regexp.MustCompile(`(?i)^I(?: have|.ve| had)?(?: already)? (?:search|read|check|confirm|look|agree).*` +
			`(?:issues|duplicate|code of conduct|contribut|documentation|latest version)|^I(?:.m| am|.d be| would be) willing`),
		formal: regexp.MustCompile(`^\W*(?:N?FR|RN?F|SC|AC|CA|CE|REQ)-?\d+[\w.]*\W*[:(]|\bSHALL\b|` +
			`^(?:\*\*[^*:]{1,12}\*\*[^*]+){3}|(?i)^\W*given\b.*\bthen\b`),
		featureFile: regexp.MustCompile(`\A(?:\s*[#@].*\n)*\s*(?:` + featureWords + `|` + scenarioWords + `)\s*[:：]|` +
			`\A\s*# ?language:`),
		gherkin:      regexp.MustCompile(`(?m)^\s*(?:Then |(?:` + featureWords + `|S[cz][eé]nario\w*|Escenario|Cenário)\s*:)`),
		markdown:     regexp.MustCompile(`(?m)^(?:## \S|` + listMark + ` \[[ xX]\]|#{3,6} \S.*\n+` + listMark + ` )`),
		scenario:     regexp.MustCompile(`^[*_]*(?:` + scenarioWords + `)(?: \d+)?\s*[:：]`),
		otherKeyword: regexp.MustCompile(`^(?:` + featureWords + `|Rule|Background)\s*[:：]`),
	}
})
