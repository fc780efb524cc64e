package secret

import "strings"

const (
	// longestKey is the length above which generated text is data, such as an image or a certificate.
	longestKey = 200
	// rowWidth is the least width at which base64 is wrapped.
	rowWidth = 60
)

// unnamed finds the literals that show by their own look that they are secrets. Each has a digit.
func (s *scanner) unnamed() {
	line, generatedEnd, chosenEnd := s.line, 0, 0
	for i := range len(line) {
		if !digit(line[i]) {
			continue
		}
		if i >= generatedEnd {
			start, end := around(line, i, generatedByte)
			if generatedEnd = end; end-start >= shortestToken {
				s.generated(start, end)
			}
		}
		if i >= chosenEnd {
			start, end := around(line, i, chosenByte)
			if chosenEnd = end; end-start >= shortestChosen && end-start <= longestChosen {
				s.chosen(start, end)
			}
		}
	}
}

func generatedByte(c byte) bool { return wordByte(c) || c == '+' || c == '/' || c == '~' }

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
	isExpression := s.syntax == code && !s.inString(start, `"`, "'", "`")
	if isExpression || !looksGenerated(value) || s.isPart(start, end) || s.isIdentifier(start) {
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
	for part := range runs(s, alnum) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// wordBytes counts the small letters of s that stand in runs of three or more, as they do in words.
func wordBytes(s string) (n int) {
	for word := range runs(s, lower) {
		if len(word) >= 3 {
			n += len(word)
		}
	}
	return n
}

// isPart reports whether line[start:end] is a row of a block of data, or a fragment of a longer value.
func (s *scanner) isPart(start, end int) bool {
	isRow := func(line string) bool {
		line = strings.Trim(line[:min(len(line), reach)], " \t\r\"'`+,#")
		return run(line, `+/=\`) == len(line) && len(line) >= rowWidth
	}
	continuesBlock := s.startsLine(start) && (isRow(s.previous) || strings.Contains(s.previous, "-----"))
	startsBlock := end-start >= rowWidth && isRow(s.next)
	isFragment := hasSuffix(s.before(start), `\`, "%", "@", "#", "$", "]", "base64,", "h1:") ||
		hasPrefix(s.line[end:], "(", "%", "[", ".[")
	return continuesBlock || startsBlock || isFragment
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
		whole := lead[len(trimEnd(lead[:start], alnum)):]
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
	isParameter := isAssigned && hasSuffix(trimEnd(name, wordByte), "?", "&")
	isAddress := strings.HasPrefix(digits, "0x") && len(digits) == len("0x")+40
	inList := s.startsLine(start) && (len(s.previous) == len(s.line) || len(s.next) == len(s.line))
	return (isString || isSetting || isParameter) && len(digits) >= 32 && !s.data && !isAddress && !inList
}
