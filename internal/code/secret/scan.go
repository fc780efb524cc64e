package secret

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gainsay/internal/code/lang"
)

// reach bounds how far any finder looks around a word, which keeps the scan linear.
const reach = 240

// The kinds of secret that are known only by their place.
const (
	kindPassword = "password"
	kindAssigned = "credential"
	kindURL      = "password in a URL"
	// kindVague is a generated value under a name that may have other uses.
	kindVague = "possible credential"
)

func byPlace(kind string) bool {
	return kind == kindPassword || kind == kindAssigned || kind == kindURL || kind == kindVague
}

// hit is the bytes start <= i < end of a line.
type hit struct {
	line, start, end             int
	kind                         string
	certain, generated, replaced bool
}

func (h hit) in(lines []string) string { return lines[h.line][h.start:h.end] }

// syntax says what a value with no quotes is.
type syntax int

const (
	freeText syntax = iota // it may be anything
	code                   // it is an expression, unless it stands inside a string
	shell                  // it is a literal, and ends at a space
	settings               // it is a literal, and ends with the line
)

func syntaxOf(file string) syntax {
	for _, suffix := range [...]string{".j2", ".tpl", ".tmpl", ".template", ".example", ".sample", ".dist", ".erb"} {
		file = strings.TrimSuffix(file, suffix)
	}
	language, base := lang.Of(file), path.Base(file)
	switch {
	case language.Is(lang.Shell, lang.Docker), hasSuffix(base, ".bat", ".cmd", ".fish", "shrc", "profile"):
		return shell
	case language.Program(), language.Is(lang.SQL, lang.Terraform, lang.TOML, lang.JSON):
		return code
	case language.Is(lang.YAML, lang.INI, lang.Make),
		language == "" && hasSuffix(base, ".properties", ".conf", ".cnf", ".service", ".xcconfig", "rc"),
		language == "" && strings.Contains(base, ".env"):
		return settings
	}
	return freeText
}

// isTranslation reports whether a file holds the words of a user interface.
func isTranslation(file string) bool {
	language := lang.Of(file)
	if contains(path.Base(file), "config", "settings", "compose", ".env") {
		return false
	}
	inFolder := contains("/"+file, "/locale/", "/locales/", "/i18n/", "/l10n/", "/lang/", "/translations/")
	if language.Program() {
		return inFolder && language.Is(lang.PHP, lang.JavaScript, lang.TypeScript)
	}
	return inFolder || contains("/"+file, "/locale", "/messages", "/strings.xml")
}

// enter takes the syntax of what a document quotes: a fenced block, or a file in a patch.
func (s *scanner) enter() {
	if file, ok := strings.CutPrefix(s.line, "+++ "); ok {
		s.syntax = syntaxOf(file[:until(file, "\t")])
	} else if name, ok := strings.CutPrefix(strings.TrimLeft(s.line, " "), "```"); ok {
		// A block of code stays free text, since it may be cut short or hold a command's output.
		if s.syntax = syntaxOf("." + name[:run(name, "")]); s.syntax == code {
			s.syntax = freeText
		}
	}
}

// scanner holds what is known part way through a text.
type scanner struct {
	syntax syntax
	// captions is true for a file of translations, where a password is a word on a screen.
	captions bool
	// data is true for a test or a table, which are full of digests and ids.
	data bool
	hits []hit

	lines                []string
	previous, line, next string
	at                   int // the index of line
	// valueEnd and tokenEnd are how far the line has been read as a value and as a token.
	valueEnd, tokenEnd int

	key     privateKey
	subject subject
	program program
	// due is which argument is a password, counting from the next line, of a call that goes on there.
	due int
}

// scan returns the hits in order, none overlapping another.
func scan(file string, lines []string) []hit {
	s := scanner{
		lines:    lines,
		syntax:   syntaxOf(file),
		data:     lang.IsTest(file) || hasSuffix(file, ".csv", ".tsv", ".jsonl", ".sql", ".snap", ".pbxproj"),
		captions: isTranslation(file),
	}
	isDocument := s.syntax == freeText
	for i, line := range lines {
		s.previous, s.next = s.line, ""
		s.line, s.at, s.valueEnd, s.tokenEnd = strings.TrimSuffix(line, "\r"), i, 0, 0
		if i+1 < len(lines) {
			s.next = lines[i+1]
		}
		if isDocument {
			s.enter()
		}
		if s.key.open {
			s.keyLine()
		}
		s.continueSubject()
		s.continueCall()
		s.words()
		s.unnamed()
		if !strings.HasSuffix(s.line, `\`) {
			s.program = program{}
		}
	}
	return merge(append(s.hits, kubernetesData(lines, lang.Of(file).Program())...))
}

// merge sorts hits, and joins those that touch under the more telling kind.
func merge(hits []hit) []hit {
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(a.line-b.line, a.start-b.start) })
	merged := hits[:0]
	for _, h := range hits {
		n := len(merged) - 1
		if n < 0 || merged[n].line != h.line || merged[n].end < h.start {
			merged = append(merged, h)
			continue
		}
		last := &merged[n]
		last.end = max(last.end, h.end)
		if h.certain || byPlace(last.kind) && !byPlace(h.kind) || last.kind == kindVague {
			last.kind, last.certain, last.generated = h.kind, h.certain, h.generated
		}
	}
	return merged
}

func (s *scanner) add(start, end int, kind string, certain bool) {
	s.hits = append(s.hits, hit{line: s.at, start: start, end: end, kind: kind, certain: certain})
}

// addValue adds a secret that is known only by its place.
func (s *scanner) addValue(start, end int, kind string) {
	value := s.line[start:end]
	generated := len(value) >= shortestToken && random(value) && !placeholder(value)
	s.hits = append(s.hits, hit{line: s.at, start: start, end: end, kind: kind, generated: generated})
}

// before and after return the line on each side of an offset, as far as a finder may look.
func (s *scanner) before(at int) string { return s.line[max(0, at-reach):at] }
func (s *scanner) after(at int) string  { return s.line[at:min(len(s.line), at+reach)] }

// words offers each word of the line to the finders.
func (s *scanner) words() {
	alphabet := theAlphabet()
	mayHaveFlag := strings.Contains(s.line, "-") || strings.HasSuffix(s.line, `\`)
	for from := 0; from < len(s.line); {
		start, end, cued := alphabet.nextWord(s.line, from)
		if from = end; end-start < 2 {
			continue
		}
		if end-start >= shortestToken {
			s.tokens(start, end)
		}
		if mayHaveFlag {
			s.command(start, end)
		}
		if end < len(s.line) {
			s.word(start, end, cued)
		} else if s.syntax == settings && s.line[start] == '-' { // in a list of arguments, the next item is its value
			s.subject = subject{name: nameOf(s.line[start:end]), line: s.at, indent: indent(s.line), open: true}
		}
	}
}

// word finds the secret that the word line[start:end] introduces.
func (s *scanner) word(start, end int, cued bool) {
	word, rest := s.line[start:end], s.line[end:]
	switch word {
	case "PRIVATE", "Private-Lines":
		s.keyHeader(start, end)
	case "Bearer", "bearer", "Basic", "Token", "token", "Bot", "ApiKey", "SSWS":
		if rest[0] == ' ' {
			s.authorization(word, end+1)
		}
	case "tcp", "unix":
		s.dataSource(start, end)
	case "ConvertTo-SecureString", "BY", "by", "sqlplus", "thin", "add_user", "change_password", "echo":
		s.statement(start, end)
	}
	if strings.HasPrefix(rest, "://") {
		s.url(end + len("://"))
		return
	}
	if rest[0] == '(' {
		s.call(word, end+1)
	}
	if end >= s.valueEnd && (cued || s.subject.hint != noHint) {
		s.assignment(start, end)
	}
}
