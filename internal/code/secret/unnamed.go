package secret

import "strings"

const (
	// longestKey is the length above which generated text is data, such as an image or a certificate.
	longestKey = 200
	// rowWidth is the least width at which base64 is wrapped.
	rowWidth = 60
)

// unnamed finds the literals that show by their own look that they are secrets.
func (s *scanner) unnamed() {
	for start, end := 0, 0; start < len(s.line); start = end + 1 {
		end = start + run(s.line[start:], "_-+/.~")
		switch rest := s.line[end:]; {
		case end-start >= shortestToken:
			s.generated(start, end)
		case end > start && hasPrefix(rest, "!", "@", "#"):
			s.chosen(start)
		}
	}
}

// chosen finds a string or shell word at line[start:] that has all that a sign-up form asks of a password.
func (s *scanner) chosen(start int) {
	opener := byte(' ')
	if start > 0 {
		opener = s.line[start-1]
	}
	value := s.after(start)[:run(s.after(start), "!@#$*_")]
	whole := (quote(opener) || opener == ' ' && s.syntax >= shell) && (s.after(start+len(value)) + " ")[0] == opener
	_, member, _ := strings.Cut(value, "#")
	isMethod := member != "" && !digit(member[0])
	if whole && !isMethod && !isCellOrSymbol(value) && len(value) >= 8 && mixedCase(value) && count(value, digit) > 0 {
		s.addValue(start, start+len(value), kindPassword)
	}
}

// isCellOrSymbol reports whether value is a spreadsheet's cell, as Sheet1!B2 is, or a linker's symbol, as _WinMain@16 is.
func isCellOrSymbol(value string) bool {
	stem := strings.TrimRight(value, "0123456789")
	_, column, _ := strings.Cut(strings.ReplaceAll(stem, "$", ""), "!")
	isCell := len(column) == 1 && upper(column[0])
	return stem != value && (isCell || value[0] == '_' && strings.HasSuffix(stem, "@"))
}

// generated takes line[start:end] for a secret if it looks generated, unless its place shows it to be something else.
func (s *scanner) generated(start, end int) {
	if strings.HasPrefix(s.line[start:], "//") && strings.HasSuffix(s.line[:start], ":") {
		s.endpoint(start, end)
		return
	}
	if strings.HasSuffix(s.line[:start], ":") && s.line[start] == '-' { // as in ${NAME:-value}
		start++
	}
	value := strings.TrimSuffix(s.line[start:end], ".")
	end = start + len(value)
	if !looksGenerated(value) || !s.isLiteral(start, end) || s.isIdentifier(start) {
		return
	}
	if isHex := hexadecimal(strings.TrimPrefix(longestPart(value), "0x")); isHex && !s.mayBeHexKey(start, end) {
		return
	}
	if padding := len(s.after(end)) - len(strings.TrimLeft(s.after(end), "=")); padding <= 2 {
		end += padding
	}
	s.add(start, end, kindVague, false)
}

// endpoint finds the key in a URL such as https://host/v3/KEY. Elsewhere in a path, generated text is the id of something.
func (s *scanner) endpoint(start, end int) {
	parent, at := "", start
	for part := range strings.SplitSeq(s.line[start:end], "/") {
		isVersion := len(parent) == 2 && parent[0] == 'v' && digit(parent[1])
		if (isVersion || contains(parent, "hook", "key", "token")) && looksGenerated(part) {
			s.add(at, at+len(part), kindVague, false)
		}
		parent, at = part, at+len(part)+1
	}
}

// looksGenerated is stricter than random. It rules out names with digits in them, paths, and lists of numbers.
func looksGenerated(value string) bool {
	if len(value) < shortestToken || len(value) > longestKey || !random(value) {
		return false
	}
	longest, dot := longestPart(value), strings.LastIndexByte(value, '.')
	hasExtension := dot >= 0 && len(value)-dot <= 8
	isPath := strings.Contains(value, "/") && (strings.ContainsAny(value, "_-.") || wordBytes(value)*3 > len(value))
	isName := count(value, digit) == 0 || mixedCase(longest) && wordBytes(value)*2 > len(value)
	return len(longest) >= 14 && !hasExtension && !isPath && !isName && !placeholder(value)
}

// longestPart returns the longest run of letters and digits in s.
func longestPart(s string) (longest string) {
	for part := range strings.FieldsFuncSeq(s, func(r rune) bool { return !alnum(byte(r)) }) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// wordBytes counts the small letters of s that stand in runs of three or more, as they do in words.
func wordBytes(s string) (n int) {
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !lower(byte(r)) }) {
		if len(word) >= 3 {
			n += len(word)
		}
	}
	return n
}

// isLiteral reports whether line[start:end] is a value of its own: neither an expression nor a row of a block of data.
func (s *scanner) isLiteral(start, end int) bool {
	isRow := func(line string) bool {
		line = strings.Trim(line[:min(len(line), reach)], " \t\r\"'`+,#")
		return run(line, `+/=\`) == len(line) && len(line) >= rowWidth
	}
	continuesBlock := s.startsLine(start) && (isRow(s.previous) || strings.Contains(s.previous, "-----"))
	startsBlock := end-start >= rowWidth && isRow(s.next)
	isFragment := hasSuffix(s.before(start), `\`, "%", "@", "#", "$", "]", "base64,", "h1:") ||
		hasPrefix(s.line[end:], "(", "%", "[", ".[")
	isExpression := s.syntax == code && !s.inString(start, `"`, "'", "`")
	return !continuesBlock && !startsBlock && !isFragment && !isExpression
}

// isIdentifier reports whether the words before an offset say that a digest, an id or public data follows.
func (s *scanner) isIdentifier(at int) bool {
	lead := s.before(at)
	if s.startsLine(at) {
		lead = s.previous[max(0, len(s.previous)-reach):]
	}
	if hasPrefix(s.line[at:], "sha1-", "sha256-", "sha384-", "sha512-", "pk_", "AAAA", "iVBOR", "R0lGOD") {
		return true
	}
	for range 3 {
		word, start := lastWord(lead)
		whole := lead[len(strings.TrimRightFunc(lead[:start], func(r rune) bool { return alnum(byte(r)) })):]
		isValue := random(whole[:run(whole, "")]) || word == "masked"
		if isValue || strings.ContainsAny(lead[start:], ",;") { // the word belongs to another value or statement
			break
		}
		if namesIdentifier(word) || namesIdentifier(strings.TrimSuffix(word, "s")) {
			return true
		}
		lead = lead[:start]
	}
	return false
}

func namesIdentifier(word string) bool {
	return isOneOf(word, "v", "u", "d", // a version or a user in a query, and a path in SVG
		"sha", "md", "hash", "hashes", "digest", "checksum", "sum", "integrity", "etag", "fingerprint", "thumbprint",
		"commit", "rev", "revision", "pin", "ref", "version", "sig", "signature",
		"id", "uid", "uuid", "guid", "oid", "address", "class", "name", "path", "file", "cache", "idempotency", "cursor", "trace",
		"public", "pub", "publishable", "site", "cert", "certificate", "nonce", "verification", "example")
}

// mayBeHexKey reports whether line[start:end], which is hexadecimal, can be a key. Most such text is a digest or an id,
// so it must be a whole value, of a key's size, and outside tests and lists.
func (s *scanner) mayBeHexKey(start, end int) bool {
	before, after, digits := s.before(start), s.after(end), longestPart(s.line[start:end])
	isString := hasSuffix(before, `"`, "'") && strings.HasPrefix(after, before[len(before)-1:])
	isSetting := s.syntax >= shell && hasSuffix(before, "=", ": ", "= ") && after == ""
	name, isAssigned := strings.CutSuffix(before, "=")
	isParameter := isAssigned && hasSuffix(strings.TrimRightFunc(name, func(r rune) bool { return wordByte(byte(r)) }), "?", "&")
	isAddress := strings.HasPrefix(digits, "0x") && len(digits) == len("0x")+40
	inList := s.startsLine(start) && (len(s.previous) == len(s.line) || len(s.next) == len(s.line))
	return (isString || isSetting || isParameter) && len(digits) >= 32 && !s.data && !isAddress && !inList
}
