package rules

import (
	"strings"

	"gainsay/internal/finding"
)

var ruleSuppression = rule{"suppression", "maintainability", finding.Medium,
	"Fix what the tool reports. If a report is wrong, suppress that one rule on that one line, and say why."}

// ends matches the end of a directive that names no rule.
const ends = `\s*($|\*/|--|#|//)`

var suppressionSigns = []sign{
	{langs: langJS, words: "@ts-nocheck lint-disable lint-ignore-file biome-ignore-all", inComment: true, judge: blanket,
		match: `^(//+|/\*+)\s*(@ts-nocheck\b|(deno-lint-ignore-file|biome-ignore-all lint:.*)` + ends + `)` +
			`|^/\*+\s*(es|ox)lint-disable\s*(\*/|--)`},
	{langs: langJS, words: "eslint-disable", inComment: true, judge: namedRules,
		match: `^/\*+\s*eslint-disable(\s|$)`},
	{langs: langJS, words: "@ts-ignore eslint-disable", inComment: true, judge: oneLine,
		match: `^(//+|/\*+)\s*(@ts-ignore\b|eslint-disable(-next)?-line` + ends + `)`},

	{langs: langPython, words: "noqa mypy: pylint: pyre-", inComment: true, judge: blanket,
		match: `^#\s*((flake8|ruff)[:=]\s*noqa` + ends + `|mypy:\s*ignore-errors|pylint:\s*(skip-file|disable\s*=\s*all\b)` +
			`|pyre-ignore-all-errors` + ends + `)`},
	{langs: langPython, words: "type:", inComment: true, judge: blanketAtTop, match: `^#\s*type:\s*ignore` + ends},
	{langs: langPython, words: "noqa", inComment: true, judge: oneLine, match: `#\s*noqa` + ends},

	{langs: langGo, words: "nolint", inComment: true, judge: blanketAtTop, match: `^//\s*nolint(:all)?` + ends},
	{langs: langGo, words: "nolint lint:file-ignore", inComment: true, judge: namedAtTop,
		match: `^//\s*(nolint:|lint:file-ignore)`},
	{langs: langRust, words: "allow(", judge: blanket, match: `^#!\[allow\((.*[ ,])?(warnings|clippy::all)[,)]`},
	{langs: langRust, words: "allow(", judge: namedRules, match: `^#!\[allow\((.*[ ,])?(unused|dead_code)[,)]`},
	{langs: langJVM, words: `"all" "ALL" "warnings"`, judge: blanket, match: `^@(file:)?Suppress(Warnings)?\(`},
	{langs: langCSharp, words: "#pragma", judge: blanket, match: `^#pragma +warning +disable$`},
	{langs: langC, words: "NOLINTBEGIN", inComment: true, judge: blanket,
		match: `^/[/*]\s*NOLINTBEGIN(\(\*\))?` + ends},
	{langs: langC, words: `"-Wall" "-Weverything"`, judge: blanket, match: `^# *pragma \w+ diagnostic ignored`},
	{langs: langRuby, words: "rubocop", inComment: true, judge: blanket,
		match: `^#\s*rubocop\s*:\s*(disable|todo) all\b`},
	{langs: langPHP, words: "phpcs: @codingStandardsIgnoreFile @psalm-suppress", inComment: true, judge: blanket,
		match: `^[/#* ]+(phpcs:(ignoreFile|disable)|@codingStandardsIgnoreFile|@psalm-suppress all)` + ends},
}

// blanket judges a directive that switches off every check from there on.
func blanket(s *source, i int) report {
	r := report{rule: &ruleSuppression, proof: proven, title: "Lint or type checks are switched off wholesale",
		why: "This silences every report on the code that it covers, so the checks pass whatever is wrong with it."}
	if s.comment(i) != "" && s.code(i) != "" && s.lang&(langRuby|langPython) != 0 {
		return oneLine(s, i)
	}
	// A short stretch that is switched on again is no blanket.
	for j := i + 1; j < min(i+30, len(s.lines)-1); j++ {
		if hasAny(s.lines[j], strings.Contains, "lint-enable", "pylint: enable", "warning restore", "NOLINTEND",
			"diagnostic pop", "rubocop:enable", "phpcs:enable") {
			r.proof = minor
		}
	}
	return r
}

// atTop reports whether no code comes before the end of line i.
func (s *source) atTop(i int) bool {
	if i > maxLookBack {
		return false
	}
	for ; i >= 0; i-- {
		if code := s.code(i); code != "" {
			return s.lang == langGo && strings.HasPrefix(code, "package ") && s.comment(i) != ""
		}
	}
	return true
}

// blanketAtTop judges a directive that covers the file if it heads it, and otherwise a line.
func blanketAtTop(s *source, i int) report {
	if s.atTop(i) {
		return blanket(s, i)
	}
	return oneLine(s, i)
}

func namedAtTop(s *source, i int) report {
	if s.atTop(i) {
		return namedRules(s, i)
	}
	return report{}
}

func namedRules(*source, int) report {
	return report{rule: &ruleSuppression, proof: minor, title: "Lint rules are switched off for more than a line",
		why: "The named rules no longer report anything in the code that this covers, including code written later."}
}

func oneLine(*source, int) report {
	return report{rule: &ruleSuppression, proof: minor, title: "Suppression names no rule",
		why: "It hides every report on its line, and not only the one that it was written for."}
}
