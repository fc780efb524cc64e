package secret

import (
	"slices"
	"strings"
)

const (
	awsSecretLen = 40
	// seedWords is the length of a wallet's shortest seed phrase.
	seedWords = 12
)

// judge adds line[from:to] if it is a secret under the name n. Unless the syntax
// makes it sure that the text is a literal of that name, more is asked of it.
func (s *scanner) judge(n name, from, to int, sure bool) {
	value := s.line[from:to]
	if strings.HasPrefix(value, "${") {
		s.substitution(n, from+len("${"))
	}
	if hasPrefix(value, "${", "{{") {
		s.follow(n, from)
	}
	if n.hint == tokenName && s.syntax >= shell && hasSuffix(n.noun, "token", "key") {
		n.hint = credential
	}
	found := n.hint != noHint && isSecret(n, value, sure && !s.captions)
	if found || len(value) > reach {
		s.valueEnd = max(s.valueEnd, to)
	}
	switch {
	case !found:
	case len(value) == awsSecretLen && random(value) && contains(flatten(n.text), "secretaccess", "awssecret"):
		s.add(from, to, "AWS secret key", !placeholder(value))
	case n.hint == mentioned:
		s.add(from, to, kindVague, false)
	case strings.Contains(n.noun, "pass"):
		s.addValue(from, to, kindPassword)
	default:
		s.addValue(from, to, kindAssigned)
	}
}

// substitution finds the default in ${NAME:-default}, whose variable starts at line[at:].
func (s *scanner) substitution(n name, at int) {
	rest := s.after(at)
	variable := rest[:run(rest, "_.-")]
	skip := 0
	switch rest = rest[len(variable):]; {
	case hasPrefix(rest, ":-", ":="):
		skip = 2
	case hasPrefix(rest, ":?", ":+", ": "):
		return
	case hasPrefix(rest, ":", "=") && (capitals(variable) || strings.Contains(variable, ".")): // but not ${env:NAME}
		skip = 1
	}
	if end := strings.IndexByte(rest, '}'); skip > 0 && end > skip && !strings.Contains(rest[:end], "${") {
		at += len(variable)
		from, to := unquote(s.line, at+skip, at+end)
		s.judge(n, from, to, true)
	}
}

func isSecret(n name, value string, sure bool) bool {
	if len(value) < 4 || template(value) || strings.Contains(value, "://") {
		return false
	}
	spaced, hasDigit := strings.ContainsAny(value, " \t"), count(value, digit) > 0
	switch {
	case n.hint == mentioned:
		return generatedKey(n, value) || n.noun == "mnemonic" && len(strings.Fields(value)) >= seedWords
	case random(value) && !spaced:
		return true
	case reference(value), isVersion(value), validationRule(value), !hasDigit && label(n, value):
		return false
	case n.hint == tokenName && n.noun == "pass" && strings.HasPrefix(value, "0x") && hexadecimal(value[2:]): // a constant
		return false
	case spaced:
		return sure && (n.hint > tokenName || n.noun == "salt") && passphrase(n, value)
	case n.hint == tokenName || !sure:
		least := 10
		if strings.Contains(n.noun, "pass") {
			least = 6
		}
		mayBePath := !sure && strings.ContainsAny(value, "/.")
		return len(value) >= least && hasDigit && count(value, letter) > 0 && !mayBePath
	case n.hint == credential && len(value) < 8:
		return false
	}
	return count(value, alnum) > 0
}

// generatedKey reports whether a value is a secret even under a name that has other uses.
func generatedKey(n name, value string) bool {
	// A hexadecimal key is as often a digest or an id.
	isID := n.noun == "key" && (len(n.text) <= len("key") || contains(flatten(n.text), "cache", "idempot", "primary", "object"))
	return len(value) >= shortestToken && random(value) && run(value, "_-+/=%~") == len(value) && (!isID || !hexadecimal(value))
}

// passphrase tells words that are a secret from a message about one.
func passphrase(n name, value string) bool {
	words := strings.Fields(value)
	typed := slices.ContainsFunc(words, func(w string) bool { return len(w) >= 6 && count(w, digit) > 0 && count(w, letter) > 0 })
	mayBeVerse := n.noun == "passphrase" && !typed && !strings.Contains(value, "pass")
	message := slices.ContainsFunc(words, func(w string) bool {
		return isOneOf(w, "must", "should", "cannot", "required", "invalid", "missing", "please", "enter") ||
			!mayBeVerse && isOneOf(w, "not", "your", "the")
	})
	if message || typed {
		return !message && (len(words) <= 3 || random(value))
	}
	plainWords := lower(value[0]) && run(value, " ") == len(value)
	return n.hint == password && plainWords && len(value) >= 16 && !strings.Contains(value, "password")
}

// label reports whether value names the secret, as a field, header or caption does.
func label(n name, value string) bool {
	flat := flatten(strings.TrimRight(value, ":?!"))
	prefix, ok := strings.CutSuffix(flat, n.noun)
	return ok && (strings.ContainsAny(value, " ./") || strings.Contains(flatten(n.text), flat) ||
		isOneOf(prefix, "x", "new", "old", "current", "confirm", "reset", "forgot", "client", "user"))
}

// reference reports whether value says where a secret is kept.
func reference(value string) bool {
	variable := capitals(value) && count(value, digit) == 0 && strings.Contains(value, "_")
	return variable || hasPrefix(value, "/", "./", "../", "~/", "var.", "local.", "data.", "module.", "secrets.", "process.env",
		"os.environ", "env.", "env:", "env(", "file:", "vault:", "ssm:", "arn:", "classpath:", "projects/", "id=", "ENC(", "ENC[")
}

// isVersion reports whether value is what a manifest asks of a package such as next-auth. Three bare numbers may be a birthday.
func isVersion(value string) bool {
	release, _, isEarly := strings.Cut(strings.TrimLeft(value, "^~>="), "-")
	isNumbered := strings.Count(release, ".") == 2 && count(release, digit) == len(release)-2
	return isNumbered && (isEarly || release != value) || hasPrefix(value, "npm:", "workspace:")
}

// validationRule reports whether value describes a secret: its type, a pattern, or rules such as required|min:8.
func validationRule(value string) bool {
	first, rest := value[:run(value, "_")], value[run(value, "_"):]
	described := isOneOf(first, "true", "false", "null", "none", "undefined", "unknown", "string", "boolean", "number", "object",
		"text", "required", "optional", "nullable", "sometimes", "confirmed", "omitempty", "min", "max", "regex",
		"hidden", "hashed", "encrypted", "write", "read", "inherit")
	return described && (rest == "" || hasPrefix(rest, "|", ",", ":", "=", " |", "?", "[]")) ||
		value[0] == '^' && strings.ContainsAny(value, `$[\`)
}

// template reports whether value only stands for a secret, which is put in later.
func template(value string) bool {
	if contains(value, Marker, NewMarker, "...") || strings.Trim(value, "*xX") == "" {
		return true
	}
	for _, pair := range [...][2]string{{"${", "}"}, {"{{", "}}"}, {"#{", "}"}, {"{$", "}"}, {"$(", ")"}, {`\(`, ")"},
		{"<%", "%>"}} {
		if before, inside, ok := strings.Cut(value, pair[0]); ok && (before == "" || strings.Contains(inside, pair[1])) {
			return before == "" || len(value) < 40 || !random(value) // a generated salt may hold any two signs
		}
	}
	switch first, last := value[0], value[len(value)-1]; first {
	case '$':
		return variable(value[1:])
	case '%':
		return len(value) <= 2 || last == '%' || hasPrefix(value, "%(", "%{", "%s", "%v", "%[")
	case '{', '<', '[':
		return last == first+2 || strings.HasPrefix(value, "[^")
	case '@', '_':
		return last == first
	}
	return false
}

// variable tells what follows the dollar sign of $DB_PASSWORD or $form[pw] from the rest of a password.
func variable(s string) bool {
	id := s[:run(s, "_")]
	if len(id) <= 1 {
		return len(s) <= 1 || s[0] == '$' && variable(s[1:min(len(s), reach)]) || hasPrefix(s[len(id):], "[", "->")
	}
	likeName := count(id, digit) == 0 || capitals(id) || nameOf(id).hint != noHint
	inQuery := strings.Contains(id, "_") && hasPrefix(s[len(id):], "&", ",")
	return likeName && (id == s || inQuery || hasPrefix(s[len(id):], "[", "->", ":", ".", "$", "/"))
}

// concatenation reports whether what was read as a string holds the code between
// two strings, as in "password='" + pw + "'". closes says that its opening quote may end a string.
func concatenation(value string, closes bool) bool {
	rest := strings.TrimLeft(value, `\"'`+"`")
	if !closes && rest == value || random(value) && !strings.Contains(value, " ") {
		return false
	}
	return rest == "" || strings.IndexByte(" +.,;|&%<>)]}", rest[0]) >= 0
}

// typed tells a value that a person chose from an expression, where either could stand.
func typed(value string) bool {
	if random(value) && run(value, "_-+/=") == len(value) {
		return true
	}
	id := value[:run(value, "_.")]
	if id != value {
		// A sign that no expression has in its middle or, after a digit, at its end.
		at := strings.IndexAny(value, "!@#$%^&*")
		return at > 0 && count(value, digit) > 0 && !contains(value, "->", "!.", "!=",
			"&&") && !strings.ContainsAny(value[:at], "(<")
	}
	number := value[len(trimEnd(value, digit)):]
	numberedVariable := len(number) < 3 && (nameOf(value).hint != noHint || hasPrefix(value, "arg", "param"))
	return count(value, digit) > 0 && !strings.ContainsAny(value, "._") && !isSized(value) && !numberedVariable
}

// isSized reports whether the digits of value count bits, as those of a type or an algorithm do.
func isSized(value string) bool {
	return isOneOf(value[len(trimEnd(value, digit)):], "16", "32", "64", "128", "256", "384", "512") || hasSuffix(value, "Array")
}

// joinedWords reports whether a value in prose is a password such as Summer.2024, and no expression such as Auth0.secret.
func joinedWords(value string) bool {
	joined := strings.ContainsAny(value, "._") && run(value, "_.-") == len(value)
	return joined && upper(value[0]) && mixedCase(value) && nameOf(value).hint == noHint && typed(flatten(value))
}
