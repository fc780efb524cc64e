package secret

import "strings"

// expression returns where the expression at line[from:] ends, and gives visit the opening quote of each string in it.
func (s *scanner) expression(from int, visit func(at int)) int {
	depth, limit := 0, min(len(s.line), from+reach)
	for i := from; i < limit; i++ {
		switch c := s.line[i]; {
		case c == '(' || c == '[' || c == '{':
			depth++
		case depth == 0 && strings.IndexByte(",;)]}", c) >= 0:
			return i
		case c == ')' || c == ']' || c == '}':
			depth--
		case quote(c):
			visit(i)
			_, i = literal(s.line, i)
		}
	}
	return limit
}

// follow finds the literals that the expression at line[from:] can yield as the value of n.
func (s *scanner) follow(n name, from int) {
	s.expression(max(from, s.valueEnd), func(at int) {
		start, end := literal(s.line, at)
		isKey := hasPrefix(s.line[min(end+1, len(s.line)):], ":")
		if at < from+reach && !isKey && !hasPrefix(s.line[start:], "{{", "${") && yields(s.line[from:at]) {
			s.judgeString(n, at, true)
		}
	})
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
		"atob(", "utf8.parse(", "some(", ".of(", "ptr(", "ptr.to(", "secretstr(", "secret::new(", "sensitive(", "plaintext(",
		"crypt(", "hash::make(")
	return isDefault || isSecondArgument || converts
}

// secretArgument returns which argument of a well-known function is a secret, counting from 1, or 0.
func secretArgument(callee string) int {
	method := callee[strings.LastIndexByte(callee, '.')+1:]
	switch {
	case hasSuffix(callee, "hmac.new", "hmac.NewKey") ||
		isOneOf(method, "SecretKeySpec", "hmacShaKeyFor", "HMAC256", "HMAC512", "SymmetricSecurityKey", "SignedString",
			"NewCookieStore", "NewCipher", "cookieParser", "from_secret", "hashpw", "checkpw", "password_hash",
			"generate_password_hash", "make_password") || hasSuffix(callee, "bcrypt.hash", "bcrypt.hashSync"):
		return 1
	case hasSuffix(callee, "jwt.sign", "jwt.verify", "jwt.encode", "jwt.decode", "JWT.encode", "JWT.decode", "WiFi.begin") ||
		hasSuffix(method, "BasicAuth", "DigestAuth", "basicAuth", "basic_auth", "Credential", "Credentials", "Authentication") ||
		isOneOf(method, "login", "authenticate", "UserPassword", "createHmac", "createCipheriv", "basic", "simple_bind_s",
			"encrypt", "decrypt", "logon") || hasSuffix(callee, "Store.load", "store.load") ||
		callee == "hmac.New":
		return 2
	case isOneOf(method, "getConnection", "PDO", "mysqli", "mysqli_connect", "mysql_connect", "PlainAuth", "hash_hmac",
		"Sequelize", "connect", "create_user", "create_superuser", "FTP", "FTP_TLS", "ftp_login", "ldap_bind") ||
		strings.HasSuffix(method, "WithEmailAndPassword"):
		return 3
	}
	return 0
}

// call finds the secret among the arguments that start at line[from:].
func (s *scanner) call(callee string, from int) {
	rest := s.after(from)
	if goesOn := rest == "" || lastByte(rest) == ','; !goesOn && !contains(rest, `"`, "'") {
		return
	}
	if nth := secretArgument(callee); nth > 0 {
		s.due = s.argument(anyPassword, nth, from)
	}
	if hasSuffix(callee, "btoa", "b64encode", "Buffer.from") && contains(s.before(from), "Basic", "auth") {
		s.operand(from+stringPrefix(s.line[from:]), ":")
	}
}

// continueCall reads a line as more arguments of the call above it.
func (s *scanner) continueCall() {
	if s.due > 0 {
		s.due = s.argument(anyPassword, s.due, 0)
	}
}

// isLineOver reports whether at most a comment follows an offset.
func (s *scanner) isLineOver(at int) bool {
	rest := strings.TrimLeft(s.after(at), " \t")
	return rest == "" || hasPrefix(rest, "//", "# ")
}

// argument judges the nth of the arguments that start at line[from:], counting from 1, as a value of n.
// If the line ends between arguments before that one, it returns which it is of those that follow.
func (s *scanner) argument(n name, nth, from int) (due int) {
	for ; nth > 1 && !s.isLineOver(from); nth-- {
		end := s.expression(from, func(int) {})
		if !strings.HasPrefix(s.line[end:], ",") {
			return 0
		}
		from = end + 1
	}
	if s.isLineOver(from) {
		return nth
	}
	from += indent(s.after(from))
	if from += stringPrefix(s.line[from:]); quote(s.line[from]) {
		s.judgeString(n, from, true)
	} else {
		s.follow(n, from)
	}
	return 0
}
