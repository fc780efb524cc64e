package secret

import (
	"encoding/base64"
	"strings"
)

// authorization finds the credential at line[start:], after the name of an HTTP scheme.
func (s *scanner) authorization(scheme string, start int) {
	value := strings.TrimRight(s.line[start:start+run(s.line[start:], "_-.~+/=")], ".")
	if len(value) < 8 {
		return
	}
	inHeader := strings.Contains(strings.ToLower(s.before(start)), "authorization")
	found := random(value) || inHeader && typed(value)
	if scheme == "Basic" {
		plain, err := base64.StdEncoding.DecodeString(value)
		printable := count(string(plain), func(c byte) bool { return c < ' ' || c > '~' }) == 0
		found = err == nil && printable && strings.Contains(string(plain), ":")
	}
	if found {
		s.addValue(start, start+len(value), kindAssigned)
	}
}

// query reports whether s is a port followed by a query or fragment.
func query(s string) bool {
	return hasPrefix(strings.TrimLeft(s, "0123456789"), "?", "#") && digit(s[0])
}

// url finds the password or webhook secret of the URL whose authority starts at line[start:].
func (s *scanner) url(start int) {
	rest := s.line[start:]
	for _, hook := range [...]string{
		"hooks.slack.com/services/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "api.telegram.org/bot",
	} {
		if path, ok := strings.CutPrefix(rest, hook); ok {
			if n := run(path, "/_-:"); n >= 40 {
				s.add(start+len(hook), start+len(hook)+n, "webhook URL", !placeholder(path[:n]))
			}
			return
		}
	}
	authority := rest[:until(rest, "/ \t\"'`\\")]
	if _, port, _ := strings.Cut(authority, ":"); startsPassword(port) {
		long := s.after(start)
		if at := until(long, "@ \t\"'`\\"); at < len(long) && long[at] == '@' {
			authority = long[:at+1]
		}
	}
	at, colon := strings.LastIndexByte(authority, '@'), strings.IndexByte(authority, ':')
	switch {
	case at < 0:
	case colon >= 0 && colon < at && query(authority[colon+1:at]):
	case colon >= 0 && colon+1 < at && !template(authority[colon+1:at]):
		s.addValue(start+colon+1, start+at, kindURL)
		s.valueEnd = max(s.valueEnd, start+at) // a user such as oauth2 is no name of a secret
	case random(authority[:at]) && !template(authority[:at]):
		s.add(start, start+at, kindVague, false)
	}
}

// startsPassword reports whether what stands in a port's place has letters, and so
// is the start of a password with a slash that nobody escaped.
func startsPassword(port string) bool {
	return count(port, letter) > 0 && alnum(port[0]) && !strings.Contains(port, "@") && !query(port)
}

// dataSource finds the password in user:password@tcp(host), whose protocol is line[start:end].
func (s *scanner) dataSource(start, end int) {
	if before := s.before(start); s.line[end] == '(' && strings.HasSuffix(before, "@") {
		from := strings.LastIndexAny(before, " \"'`") + 1
		user, _, _ := strings.Cut(before[from:], ":")
		from += strings.LastIndexByte(user, '=') + 1
		s.password(start-len(before)+from, start-1, ":")
	}
}
