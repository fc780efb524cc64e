package secret

import (
	"strings"
	"unicode/utf8"
)

const (
	// signs are what a sign-up form calls special characters, without those that join the words of a name.
	signs = "!@#$%^&*?"
	// A password that has no name is looked for between these lengths.
	shortestChosen, longestChosen = 7, 64
)

// chosenByte reports whether c can be part of a password that has no name to show where it ends.
func chosenByte(c byte) bool {
	isSign := c == '!' || '#' <= c && c <= '&' || c == '*' || c == '?' || c == '@' || c == '^'
	return wordByte(c) || isSign || c == '+' || c >= utf8.RuneSelf
}

// chosen judges line[start:end], which has a digit, as a password that a person made up.
// The less its place says, the more is asked of its shape. It never counts as generated, since random text may be an id.
func (s *scanner) chosen(start, end int) {
	if value := s.line[start:end]; count(value, letter) < 3 && !mixedCase(value) {
		return
	}
	whole := s.isWholeValue(start, end)
	if !whole { // without the emphasis and the full stop of a sentence
		end = start + len(strings.TrimRight(s.line[start:end], "."))
		if hasPrefix(s.line[start:end], "**") && hasSuffix(s.line[start:end], "**") {
			start, end = start+2, end-2
		}
	}
	if strings.HasPrefix(s.line[start:end], "-p") { // a flag with its value
		start += 2
	} else if s.line[start] == '-' { // as in ${NAME:-value}
		start++
	}
	switch value := s.line[start:end]; {
	case !whole && s.isExpression(start):
	case hasSuffix(s.before(start), "- task: "): // a step of Azure Pipelines, such as UseNode@1
	case strings.ContainsAny(value, signs):
		if isSigned(value) && (whole || standsOut(value) && s.startsWord(start) || s.followsUser(start)) {
			s.add(start, end, kindPassword, false)
		}
	case whole && isCommon(value) && !s.isIdentifier(start),
		isNumberedWord(value) && !hasPrefix(s.line[end:], `":`) && (s.followsUser(start) || whole && s.inLogin(start)):
		s.add(start, end, kindPassword, false)
	}
}

// isWholeValue reports whether line[start:end] is all of a string, an element, a cell, a setting or a shell's word.
func (s *scanner) isWholeValue(start, end int) bool {
	before, after := s.before(start), s.after(end)
	if user, isPair := strings.CutSuffix(before, ":"); isPair {
		before = trimEnd(user, wordByte)
	}
	opener, closer := lastByte(before), (strings.TrimPrefix(after, `\`) + "\n")[0]
	switch {
	case quote(opener):
		return closer == opener
	case opener == '>':
		return strings.HasPrefix(after, "</")
	case opener == ',' || opener == '\t':
		return s.data && s.syntax == freeText && (closer == opener || after == "")
	}
	return s.syntax >= shell && (opener == ' ' || opener == '=' || start == 0) && (closer == ' ' || after == "")
}

// isExpression reports whether an offset is in a program's code, and so in no string or comment.
func (s *scanner) isExpression(at int) bool {
	return s.syntax == code && !s.inString(at, `"`, "'", "`") && !contains(s.before(at), "// ", "# ", "-- ", "/* ")
}

func (s *scanner) startsWord(at int) bool {
	return at == 0 || strings.IndexByte(" \t\"'`(*=:-", s.line[at-1]) >= 0
}

// isSigned reports whether value, which has letters, a digit and a sign, is put together as passwords are.
func isSigned(value string) bool {
	if len(value) < 8 || isNotation(value) {
		return false
	}
	exclaims := strings.HasSuffix(value, "!") && !strings.Contains(value, "-") // but not a class of Tailwind
	swapsLetter := strings.ContainsAny(value[1:3], "@$") && letter(value[0])   // as in p@ss
	return mixedCase(value) || hasEasyNumber(value) || exclaims || swapsLetter
}

// standsOut reports whether a signed value is a password even among words, or in code that is quoted.
func standsOut(value string) bool {
	isProduct := strings.ContainsAny(strings.TrimRight(value, signs), "*%&^?")
	_, host, _ := strings.Cut(value, "@")
	isName := count(host, letter) > 0 || strings.ContainsAny(value, "._-")
	return hasEasyNumber(value) && letter(value[0]) && !isProduct && !isName
}

// isNotation reports whether the first sign of value has a meaning that programs give it.
func isNotation(value string) bool {
	at := strings.IndexAny(value, signs)
	head, tail := value[:at], value[at+1:]
	isNumber := tail != "" && count(tail, digit) == len(tail)
	isTypeOrPattern := hasSuffix(value, "*", "&", "?") && !strings.ContainsAny(value, "!@#$")
	switch {
	case head == "": // a variable, a selector, a scope or a pattern
		return value[0] != '!' || !mixedCase(tail) || !upper(tail[0]) || strings.ContainsAny(tail, "._")
	case strings.Contains(tail, "."): // an address, a version or a file
		return true
	case isTypeOrPattern || strings.Contains(head, "."):
		return !hasEasyNumber(value)
	case tail == "":
		return false
	}
	switch value[at] {
	case '@':
		isHostOrVersion := !mixedCase(value) && len(head) > 2 && (len(tail) < 3 || len(tail) > 8 || !digit(tail[0]))
		return isHostOrVersion || value[0] == '_' || strings.HasSuffix(head, "Controller") // or a symbol such as _WinMain@16
	case '#': // a method, an anchor or an issue
		isMember := letter(tail[0]) && !strings.ContainsAny(strings.TrimRight(tail, "?!"), signs)
		return isMember || isNumber && !mixedCase(head)
	case '$': // a name that a compiler made
		return isNumber && len(tail) < 3
	case '!': // a spreadsheet's cell
		column := strings.Trim(trimEnd(tail, digit), "$")
		return len(column) == 1 && upper(column[0]) && digit(lastByte(tail))
	case '*': // a product
		return !hasEasyNumber(value)
	case '%': // an escape or a format
		return !isNumber || len(tail) != 4
	}
	return false
}

// hasEasyNumber reports whether s holds a year, or a number that starts with 123.
func hasEasyNumber(s string) bool {
	for number := range runs(s, digit) {
		if strings.HasPrefix(number, "123") || len(number) == 4 && hasPrefix(number, "19", "20") {
			return true
		}
	}
	return false
}

// isCommon reports whether value is one of the words that most weak passwords start with, and an easy number.
func isCommon(value string) bool {
	return hasEasyNumber(value) && isOneOf(trimEnd(value, digit), "password", "passw0rd", "pass", "secret", "admin", "qwerty",
		"letmein", "welcome", "changeme", "spring", "summer", "autumn", "winter")
}

// isNumberedWord reports whether value, which has no sign, is a word with digits that is no term, id or user.
func isNumberedWord(value string) bool {
	isID := strings.ContainsAny(value, "_-.+") && (!upper(value[0]) || !mixedCase(value) || !hasEasyNumber(value))
	isTerm := contains(strings.ToLower(value), "utf", "sha", "md5", "base64", "oauth", "http", "tls", "ipv") || isSized(value)
	return letter(value[0]) && count(value, lower) >= 3 && count(value, digit) >= 2 &&
		!isID && !isTerm && !hexadecimal(value) && !isUser(trimEnd(value, digit))
}

// lead returns what comes before the value at an offset, without its quote. For a line's first value that is the line above.
func (s *scanner) lead(at int) string {
	if s.startsLine(at) {
		return strings.TrimSpace(s.previous[max(0, len(s.previous)-reach):])
	}
	return strings.TrimRight(s.before(at), "\"'`\\ ")
}

// followsUser reports whether the value at an offset is the second of a pair whose first is a user.
func (s *scanner) followsUser(at int) bool {
	lead := s.lead(at)
	first := strings.TrimRight(lead, ",:/=> ")
	joint, isLiteral := strings.TrimSpace(lead[len(first):]), quote(lastByte(first))
	first = strings.TrimRight(first, "\"'`\\")
	user := first[len(trimEnd(first, func(c byte) bool { return wordByte(c) || c == '@' })):]
	switch joint {
	case ",":
		word, _ := lastWord(user)
		return quote(lastByte(s.before(at))) && (isLiteral && isUser(user) || !isLiteral && isOneOf(word, "username", "email"))
	case ":", "=>":
		return isUser(user) && (isLiteral || lastByte(s.before(at)) == ':')
	}
	return joint == "/" && isUser(user) && strings.HasSuffix(lead, " /")
}

// isUser reports whether s is an address, or the usual name of an account.
func isUser(s string) bool {
	_, domain, _ := strings.Cut(s, "@")
	isAddress := strings.Contains(domain, ".") && letter(lastByte(domain))
	return isAddress || isOneOf(s, "admin", "administrator", "root", "sa", "postgres", "guest", "testuser")
}

// inLogin reports whether the string at an offset is a later item of a call or list that is named for signing in.
func (s *scanner) inLogin(at int) bool {
	const mostItems = 6
	if !quote(lastByte(s.before(at))) || !strings.HasSuffix(s.lead(at), ",") {
		return false
	}
	head := s.before(at)
	for i := s.at - 1; i >= max(0, s.at-mostItems) && !strings.ContainsAny(head, "(["); i-- {
		head = s.lines[i][:min(len(s.lines[i]), reach)]
	}
	head = strings.TrimRight(head[:max(0, strings.LastIndexAny(head, "(["))], " =")
	name := flatten(head[len(trimEnd(head, wordByte)):])
	return contains(name, "connect", "login", "logon", "signin", "authenticat", "creds", "credential") || hasSuffix(name, "cred")
}
