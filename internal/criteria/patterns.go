package criteria

import (
	"regexp"
	"sync"
)

type patternSet struct {
	box, optional, inline, wantedPhrase, wantedInBrackets, brackets, step, declaration *regexp.Regexp
	colour, bugForm, formal, featureFile, gherkin, markdown, scenario, otherKeyword    *regexp.Regexp
}

var patterns = sync.OnceValue(func() patternSet {
	const (
		listMark     = `(?:[-+*]|\d+[.)])`
		featureWords = `Feature|Business Need|Ability|Funktionalität|Fonctionnalité|Característica|Funcionalidade|` +
			`Функция|Функционал|機能|功能`
	)
	return patternSet{
		colour:           regexp.MustCompile(`\x1b\[[\d;]*m`),
		box:              regexp.MustCompile(`^(?:\[\s?[xX✓~-]?\s?\](?:\\?\*)?(?:\s+|$)|\[[ xX]\]([^(\[])|[☐☑☒✅✓✔]\x{fe0f}?\s*)`),
		optional:         regexp.MustCompile(`(?i)^[*_]*(?:\(optional\)|\[optional\]|optional[*_]*:)`),
		inline:           regexp.MustCompile(`(?i)^[*_]*(` + wantedPhrases + `)(?:[*_]*\s*:[*_]*|[*_]+)\s+(?:\(.*\):?$|(\S.*))`),
		wantedPhrase:     regexp.MustCompile(`\b(?:` + wantedPhrases + `)\b`),
		wantedInBrackets: regexp.MustCompile(`(?i)\((?:` + wantedPhrases + `)\)`),
		brackets:         regexp.MustCompile(`\([^)]*\)`),
		step:             regexp.MustCompile(`(?i)^(?:(?:step|phase|task|part|fix|change) \d|\d+[a-z]?[.:)]\s)`),
		declaration: regexp.MustCompile(`(?i)^(?:I(?: have|.ve| had)?(?: already)? ` +
			`(?:search|read|check|confirm|look|agree|verif).*` +
			`(?:issues|duplicate|code of conduct|contribut|documentation|the docs|latest (?:version|release)|reported)|` +
			`I(?:.m| am|.d be| would be) (?:willing|(?:using|running|on) the latest)|` +
			`(?:follow|read) (?:our|the) .?(?:code of conduct|contribut))`),
		bugForm: regexp.MustCompile(`(?i)^\W*(?:(?:steps )?to reproduce|reproduction|describe the bug|what happened)\W*$`),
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
