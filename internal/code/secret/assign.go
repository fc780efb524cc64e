package secret

import (
	"bytes"
	"slices"
	"strings"
)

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

const awsSecretLen = 40

// hint is what a name says about its value.
type hint int

const (
	noHint    hint = iota
	mentioned      // as in secretName or cacheKey: only a generated value is a secret
	tokenName      // parsers have tokens too: a secret has digits or is generated
	password       // any literal is a secret
)

// assignment finds a literal value given to the name line[start:end], if that is the name of a secret.
func (s *scanner) assignment(start, end int) {
	if end < s.valueEnd {
		return
	}
	n, op := operator(s.line[end:])
	name, from := s.line[start:end], end+n
	if op == 0 {
		return
	}
	if rest := s.line[from:]; rest == "" || rest == "(" || rest == `\` {
		if op != ',' {
			s.wrapped = name
		}
		return
	}
	if name == "value" && op == ':' && s.named != "" {
		name = s.named
	} else if name == "name" && op == ':' {
		s.wrapped = strings.Trim(s.line[from:], `"', `)
	}
	s.value(name, start, end, from, op)
}

// continued finds the value of an assignment that was wrapped after its operator.
func (s *scanner) continued() {
	if from := len(s.line) - len(strings.TrimLeft(s.line, " \t")); s.named != "" && from > 0 && from < len(s.line) && quote(s.line[from]) {
		// In JSON and YAML the string may be the key of a nested mapping.
		if _, to := literal(s.line, from); strings.Trim(s.line[min(to+1, len(s.line)):], " ,;)+") == "" {
			s.value(s.named, from, from, from, '=')
		}
	}
}

// value judges what stands at line[from:] as the value of name. The word that introduces it is line[start:end].
func (s *scanner) value(name string, start, end, from int, op byte) {
	quoted := quote(s.line[from])
	if !quoted && op == ',' && !strings.HasPrefix(name, "--") {
		return
	}
	h, noun := hintOf(name)
	if h == noHint {
		return
	}
	var to int
	var found bool
	if quoted {
		from, to = literal(s.line, from)
		found = secretValue(name, s.line[from:to], h, noun, op != ',')
	} else {
		var sure bool
		to, sure = s.bare(start, end, from, op)
		found = !expression(s.line[from:to], sure) && secretValue(name, s.line[from:to], h, noun, sure)
	}
	switch value := s.line[from:to]; {
	case !found:
	case len(value) == awsSecretLen && random(value) && hasAny(strings.ToLower(name), strings.Contains, "secret_access", "secretaccess", "aws_secret", "awssecret"):
		s.add(from, to, "AWS secret key", !placeholder(value))
	case h == mentioned:
		s.add(from, to, kindVague, false)
	case strings.HasPrefix(noun, "pass"):
		s.addValue(from, to, kindPassword)
	default:
		s.addValue(from, to, kindAssigned)
	}
	if found || to-from > 256 {
		s.valueEnd = to
	}
}

// operator measures what lies between a name and its value. Op is '=' or ':' for
// an assignment or comparison, '>' for an XML element, ',' for mere neighbours
// such as arguments, and 0 if no value follows.
func operator(s string) (n int, op byte) {
	skip := func(set string, most int) bool {
		from := n
		for n < len(s) && n-from < most && strings.IndexByte(set, s[n]) >= 0 {
			n++
		}
		return n > from
	}
	if s[0] == '>' {
		return 1, '>'
	}
	skip(`\"']`, 3)
	if skip(" \t", 80) {
		op = ','
	}
	if n == len(s) {
		return 0, 0
	}
	switch c := s[n]; c {
	case '=', ':', '!', '?':
		if strings.HasPrefix(s[n:], "::") || !skip("=:!?>", 3) || s[n-1] == '!' || s[n-1] == '?' {
			return 0, 0
		}
		op = '='
		if s[n-1] == ':' {
			op = ':'
		}
	case ',', '(':
		n, op = n+1, ','
	}
	skip(" \t", 80)
	if op == ':' || op == ',' {
		for _, typ := range [...]string{"string = ", "String = ", "str = ", "&str = ", "&'static str = ", `value="`} {
			if n < len(s) && s[n] == typ[0] && strings.HasPrefix(s[n:], typ) {
				n, op = n+len(strings.TrimSuffix(typ, `"`)), '='
			}
		}
	}
	// A literal may be escaped, or marked as bytes or raw.
	if n+1 < len(s) && quote(s[n+1]) && strings.IndexByte(`\bru@L`, s[n]) >= 0 {
		n++
	}
	return n, op
}

// hintOf returns what name says, and the noun that says it.
func hintOf(name string) (hint, string) {
	var buf [48]byte
	flat := buf[:0]
	for i := max(0, len(name)-len(buf)); i < len(name); i++ {
		if letter(name[i]) {
			flat = append(flat, name[i]|0x20)
		}
	}
	ends := func(noun string) bool { return len(flat) >= len(noun) && string(flat[len(flat)-len(noun):]) == noun }
	if ends("publickey") || ends("pubkey") || ends("publickeytoken") {
		return noHint, ""
	}
	for _, noun := range [...]string{"password", "passwd", "passphrase", "secret", "secretkey", "apikey"} {
		if ends(noun) {
			return password, noun
		}
	}
	if ends("pass") || ends("pwd") {
		// Also bypass, renderPass and the working directory.
		if hasAny(name, strings.HasSuffix, "_PASS", "_PWD") {
			return password, "pass"
		}
		return tokenName, "pass"
	}
	for _, noun := range [...]string{"token", "accesskey", "accountkey", "privatekey", "authkey", "signingkey", "encryptionkey",
		"masterkey", "appkey", "licensekey", "subscriptionkey", "credential", "credentials", "auth", "keybase"} {
		if ends(noun) {
			return tokenName, noun
		}
	}
	if ends("key") {
		return mentioned, "key"
	}
	for _, noun := range [...]string{"passw", "secret", "token", "apikey"} {
		if bytes.Contains(flat, []byte(noun)) {
			return mentioned, noun
		}
	}
	return noHint, ""
}

// literal returns the place of the text in the string that opens at line[at].
// It is empty if the string does not close on this line.
func literal(line string, at int) (from, to int) {
	q, escaped := line[at], line[at-1] == '\\'
	from = at + 1
	if from+1 < len(line) && line[from] == q && line[from+1] == q {
		from += 2
	}
	for to = from; to < len(line); to++ {
		if line[to] == q || escaped && line[to] == '\\' && to+1 < len(line) && line[to+1] == q {
			return from, to
		}
		if line[to] == '\\' {
			to++
		}
	}
	return from, from
}

// bare returns the end of the unquoted value at line[from:], and whether the
// syntax around it shows that it is data and not code.
func (s *scanner) bare(start, end, from int, op byte) (to int, sure bool) {
	line := s.line
	name, before := line[start:end], byte(' ')
	if start > 0 {
		before = line[start-1]
	}
	tight := op == '=' && from == end+1
	switch {
	case op == '>' && before != '<':
		return from, false
	case op == '>':
		to = from + until(line[from:], "<")
		if !strings.HasPrefix(line[to:], "</"+name) {
			return from, false
		}
		return to, true
	case op == ':' && strings.HasSuffix(line[:start], "? "):
		return from, false
	case tight && (before == '?' || before == '&' || before == ';'):
		return from + until(line[from:], " \t\"'`\\&;"), true
	}
	to = from + until(line[from:], " \t\"'`\\")
	last := to == len(line) || strings.HasPrefix(line[to:], " #")
	capitals := count(name, lower) == 0
	return to, tight && (capitals || name[0] == '-') || last && (tight || op == ':') && s.setting(start, line[from:to], capitals)
}

// setting reports whether a name and value that end their line are a setting, as in
// YAML or a properties file, and not a typed field or the last entry of a list.
func (s *scanner) setting(start int, value string, capitals bool) bool {
	if start > 80 || strings.Trim(s.line[:start], " \t-+") != "" || hasAny(strings.TrimLeft(s.next, " \t"), strings.HasPrefix, "}", ")") {
		return false
	}
	return len(value) > len("bytes") && (capitals || lower(value[0])) && !strings.Contains(value, ".")
}

// expression reports whether an unquoted value is more likely code than data.
func expression(value string, sure bool) bool {
	if value == "" || strings.ContainsAny(value, "()[]{}<>") || strings.IndexByte("*&-!@#/:.~", value[0]) >= 0 {
		return true
	}
	if last := value[len(value)-1]; last == ',' || last == ';' || last == ':' {
		return !random(value) || strings.Contains(value, ".")
	}
	if sure || random(value) && !strings.Contains(value, ".") {
		return false
	}
	// Selectors, numbered variables and sized types.
	return strings.ContainsAny(value, ".:") || hasAny(value, strings.HasSuffix, "Array", "256", "512", "64", "32") ||
		count(value, digit) == 1 && hasAny(strings.ToLower(value), strings.Contains, "pass", "pwd", "token", "secret", "key", "arg", "param")
}

// secretValue judges a literal. Unless it is sure that the literal belongs to
// the name, it asks more of it.
func secretValue(name, value string, h hint, noun string, sure bool) bool {
	if len(value) < 4 || template(value) || strings.Contains(value, "://") {
		return false
	}
	digits, spaced := count(value, digit), strings.ContainsAny(value, " \t")
	if h == mentioned {
		hex := strings.Trim(value, "0123456789abcdefABCDEF-") == ""
		return len(value) >= 20 && random(value) && run(value, "_-+/=") == len(value) && (!hex || noun != "key")
	}
	if random(value) && !spaced {
		return true
	}
	flat := flatten(value)
	switch {
	case digits == 0 && label(name, value, noun),
		digits == 0 && count(value, lower) == 0 && strings.Contains(value, "_") && run(value, "_") == len(value), // an environment variable
		hasAny(value, strings.HasPrefix, "/", "./", "../", "~/", "^"):
		return false
	case h == tokenName || !sure:
		least := 10
		if strings.HasPrefix(noun, "pass") {
			least = 6
		}
		// A path or a file name is no secret.
		return len(value) >= least && !spaced && digits > 0 && count(value, letter) > 0 && (sure || !strings.ContainsAny(value, "/."))
	case spaced:
		return lower(value[0]) && run(value, " ") == len(value) && len(value) >= 16 && !strings.Contains(flat, noun)
	}
	switch flat {
	case "true", "false", "null", "none", "undefined", "string", "boolean", "number", "object", "unknown", "text", "required", "optional", "hidden", "write", "read", "inherit":
		return false
	}
	return count(value, alnum) > 0
}

func flatten(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return separator(r) || r == ' ' }), "")
}

// label reports whether value names the secret, as a field, header or caption does.
func label(name, value, noun string) bool {
	flat := flatten(strings.TrimRight(value, ":?!"))
	prefix, ok := strings.CutSuffix(flat, noun)
	return ok && (strings.ContainsAny(value, " .") || strings.Contains(flatten(name), flat) ||
		slices.Contains([]string{"x", "new", "old", "current", "confirm", "reset", "forgot", "client", "user"}, prefix))
}

// template reports whether value only stands for a secret that is kept elsewhere.
func template(value string) bool {
	if hasAny(value, strings.Contains, Marker, "${", "{{", "#{", "$(", "<%", "...") || strings.Trim(value, "*xX") == "" {
		return true
	}
	switch first, last := value[0], value[len(value)-1]; first {
	case '$':
		return len(value) > 1 && !digit(value[1]) && run(value[1:], "_:") == len(value)-1 || len(value) <= 2 ||
			hasAny(value, strings.Contains, "]:", "->", ":$")
	case '%':
		return len(value) <= 2 || last == '%' || value[1] == '('
	case '{', '<', '[':
		return last == first+2
	case '+', ' ', ',', ')':
		// The quote before it closed a string.
		return !random(value)
	}
	return false
}
