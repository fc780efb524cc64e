package secret

import "strings"

// program says how the command that is being read takes its password.
type program struct {
	// flags are separated by spaces. The password follows one of them.
	flags string
	// glued is true if a password that is not written right after its flag is no password.
	glued bool
	// joint stands between the user and the password, where the flag takes both.
	joint string
}

func programOf(word string) program {
	switch word {
	case "curl":
		return program{flags: "-u -U -su -sSu --user --proxy-user", joint: ":"}
	case "http", "https":
		return program{flags: "-a --auth", joint: ":"}
	case "smbclient":
		return program{flags: "-U --user", joint: "%"}
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump", "7z", "rar":
		return program{flags: "-p", glued: true}
	case "login", "sshpass", "mongo", "mongosh", "mongodump", "mongorestore", "cqlsh", "cypher-shell":
		return program{flags: "-p"}
	case "sqlcmd", "bcp", "zip", "unzip", "ipmitool",
		"mosquitto_pub", "mosquitto_sub": //nolint:misspell // the broker's own spelling
		return program{flags: "-P"}
	case "ldapsearch", "ldapadd", "ldapmodify":
		return program{flags: "-w"}
	case "redis-cli", "valkey-cli":
		return program{flags: "-a"}
	case "openssl":
		return program{flags: "-k -K -hmac"}
	}
	return program{}
}

// command reads the word line[start:end] as part of a command line.
func (s *scanner) command(start, end int) {
	word := s.line[start:end]
	if word[0] == '-' && s.program.flags != "" {
		s.flag(start, end)
	}
	isSubcommand := word == "login" && s.program.flags != ""
	if p := programOf(word); p.flags != "" && !isSubcommand && hasPrefix(s.line[end:], " ", `",`, "',") {
		s.program = p
	}
}

// statement finds the password of a command that takes it with no flag.
func (s *scanner) statement(start, end int) {
	before, rest := s.before(start), s.after(end)
	switch s.line[start:end] {
	case "ConvertTo-SecureString":
		s.operand(end, "")
	case "BY", "by":
		if contains(before, "IDENTIFIED", "identified") && hasPrefix(rest, " '", ` "`) {
			s.operand(end, "")
		}
	case "sqlplus", "thin":
		if hasPrefix(rest, " ", ":") && strings.Contains(rest, "@") {
			s.password(end+1, end+strings.IndexByte(rest, '@'), "/")
		}
	case "add_user", "change_password": // of rabbitmqctl: the user comes first
		if strings.HasPrefix(rest, " ") && strings.Contains(before, "rabbitmqctl") {
			s.operand(end+1+until(rest[1:], " "), "")
		}
	case "echo":
		_, pipe, _ := strings.Cut(rest, "|")
		if strings.Contains(pipe, "chpasswd") {
			s.operand(end, ":")
		} else if contains(pipe, "-password-stdin", "sudo -S", "passwd --stdin", "--with-token") {
			s.operand(end, "")
		}
	}
}

// flag finds the password after the flag line[start:end], if the program takes one there.
func (s *scanner) flag(start, end int) {
	for flag := range strings.FieldsSeq(s.program.flags) {
		at := start + len(flag)
		joined := isOneOf(flag, "-p", "-u") // others may start a longer flag, as -k does -keyout
		if !strings.HasPrefix(s.line[start:end], flag) || !joined && at != end {
			continue
		}
		if !s.program.glued || !hasPrefix(s.line[at:], " ", `",`, "',") {
			s.operand(at, s.program.joint)
		}
		forProxy := flag == "-U" || flag == "--proxy-user"
		proxyFollows := contains(s.after(end)+s.next[:min(len(s.next), reach)], " -U ", "--proxy-user")
		if s.program.joint != ":" || !forProxy && !proxyFollows {
			s.program = program{} // the same flag may mean something else to the next program
		}
		return
	}
}

// operand judges the word or string that follows line[:at].
func (s *scanner) operand(at int, joint string) {
	rest := s.after(at)
	listed := hasPrefix(rest, `",`, "',") // in a list of arguments, a word with no quotes is a variable
	if listed {
		rest = rest[2:]
	}
	rest = strings.TrimLeft(rest, " =")
	from := at + len(s.after(at)) - len(rest)
	switch {
	case rest == "" || rest[0] == '-':
	case quote(rest[0]):
		if start, end := literal(s.line, from); !concatenation(s.line[start:end], s.inString(from, rest[:1])) {
			s.password(start, end, joint)
		}
	case !listed:
		s.password(from, from+until(rest, " \t\"'`;|\\"), joint)
	}
}

// password judges line[from:to], or with a joint its part after that.
func (s *scanner) password(from, to int, joint string) {
	user, _, found := strings.Cut(s.line[from:to], joint)
	ports := strings.Contains(s.line[from:to], ":") && strings.Trim(s.line[from:to], "0123456789:.") == ""
	if !found || ports {
		return
	}
	if joint != "" && random(user) && !template(user) { // a key that is given as the user
		s.addValue(from, from+len(user), kindAssigned)
	}
	s.judge(nameOf("--pw"), from+len(user)+len(joint), to, true)
}
