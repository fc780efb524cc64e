package secret

import "strings"

// follow finds the literals that the expression at line[from:] can yield as the value of n.
func (s *scanner) follow(n name, from int) {
	depth := 0
	for i := max(from, s.valueEnd); i < min(len(s.line), from+reach) && depth >= 0; i++ {
		switch c := s.line[i]; {
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case depth == 0 && (c == ',' || c == ';'):
			return
		case quote(c):
			start, end := literal(s.line, i)
			isKey := hasPrefix(s.line[min(end+1, len(s.line)):], ":")
			if !isKey && !hasPrefix(s.line[start:], "{{", "${") && yields(s.line[from:i]) {
				s.judgeString(n, i, true)
			}
			i = end
		}
	}
}

// yields reports whether an expression that starts with lead has the string after it for its
// value. That is so for a fallback and a conversion, and not for the name of something to look up.
func yields(lead string) bool {
	lead = strings.ToLower(lead)
	if hasSuffix(lead, " b", "(b", " r", "(r") { // the prefix of a string
		lead = lead[:len(lead)-1]
	}
	lead = strings.TrimRight(lead, " ")
	isDefault := hasSuffix(lead, "||", "??", "?:", " ?", " :", " else", "default", "default=", "default:", "default(",
		"unwrap_or(", "|_|", "orelse(", ") {") || hasSuffix(" "+lead, " or") || lead == "{" || lead == "("
	isSecondArgument := hasSuffix(lead, ",") && contains(lead, "env", "coalesce")
	converts := hasSuffix(lead, "[]byte(", "bytes(", "from(", "new string(", "aws.string(", "encode(", "decode(", "decodestring(",
		"atob(", "utf8.parse(", "some(", ".of(", "ptr(", "ptr.to(", "secretstr(", "secret::new(", "sensitive(", "plaintext(")
	return isDefault || isSecondArgument || converts
}

// secretArgument returns which argument of a well-known function is a secret, counting from 1, or 0.
func secretArgument(callee string) int {
	method := callee[strings.LastIndexByte(callee, '.')+1:]
	switch {
	case hasSuffix(callee, "hmac.new", "hmac.NewKey") ||
		isOneOf(method, "SecretKeySpec", "hmacShaKeyFor", "HMAC256", "HMAC512", "SymmetricSecurityKey", "SignedString",
			"NewCookieStore", "NewCipher", "cookieParser", "from_secret"):
		return 1
	case hasSuffix(callee, "jwt.sign", "jwt.verify", "jwt.encode", "jwt.decode", "JWT.encode", "JWT.decode", "WiFi.begin") ||
		hasSuffix(method, "BasicAuth", "DigestAuth", "basicAuth", "basic_auth", "Credential", "Credentials", "Authentication") ||
		isOneOf(method, "login", "authenticate", "UserPassword", "createHmac", "createCipheriv", "basic", "simple_bind_s",
			"encrypt", "decrypt") || hasSuffix(callee, "Store.load", "store.load") ||
		callee == "hmac.New":
		return 2
	case isOneOf(method, "getConnection", "PDO", "mysqli", "mysqli_connect", "mysql_connect", "PlainAuth", "hash_hmac",
		"Sequelize", "connect", "create_user", "create_superuser"):
		return 3
	}
	return 0
}

// call finds the secret among the arguments that start at line[from:].
func (s *scanner) call(callee string, from int) {
	if !strings.ContainsAny(s.after(from), `"'`) {
		return
	}
	s.argument(nameOf("password"), secretArgument(callee), from)
	if hasSuffix(callee, "btoa", "b64encode", "Buffer.from") && contains(s.before(from), "Basic", "auth") {
		s.operand(from+stringPrefix(s.line[from:]), ":")
	}
}

// argument judges the nth of the arguments that start at line[from:], counting from 1, as a value of n.
func (s *scanner) argument(n name, nth, from int) {
	depth := 0
	for i := from; nth > 1 && depth >= 0 && i < min(len(s.line), from+reach); i++ {
		switch c := s.line[i]; {
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case quote(c):
			_, i = literal(s.line, i)
		case c == ',' && depth == 0:
			nth, from = nth-1, i+1
		}
	}
	if nth != 1 {
		return
	}
	from += indent(s.after(from))
	from += stringPrefix(s.line[from:])
	if from < len(s.line) && quote(s.line[from]) {
		s.judgeString(n, from, true)
	} else {
		s.follow(n, from)
	}
}
