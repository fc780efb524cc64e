package secret

import (
	"bytes"
	"strings"
)

// hint is what a name says about its value.
type hint int

const (
	noHint     hint = iota
	mentioned       // as in secretName or cacheKey: only a generated value is a secret
	tokenName       // parsers have tokens too: a secret has digits or is generated
	credential      // as in apiToken: any literal but a short word is a secret
	password        // any literal is a secret
)

// name is a word that may introduce a secret.
type name struct {
	text string
	hint hint
	// noun is the part of text that gives the hint, in small letters.
	noun string
}

// anyPassword is the name of a password that is known by its place.
var anyPassword = name{"password", password, "password"}

// vague returns n for a value that may not belong to it.
func (n name) vague() name {
	n.hint = min(n.hint, mentioned)
	return n
}

func nameOf(text string) name {
	h, noun := hintOf(withoutQualifier(text))
	return name{text, h, noun}
}

// lastWord returns the last part of a name, as Key is of apiKey and of API_KEY2.
func lastWord(text string) (word string, at int) {
	end := len(text)
	for end > 0 && !letter(text[end-1]) {
		end--
	}
	at = max(end-1, 0)
	for at > 0 && letter(text[at-1]) && (lower(text[at]) || upper(text[at-1]) && upper(text[end-1])) {
		at--
	}
	return text[at:end], at
}

// withoutQualifier drops an ending that says which secret it is, as in DB_PASSWORD_PROD.
func withoutQualifier(text string) string {
	word, at := lastWord(text)
	if at > 0 && isOneOf(word, "prod", "production", "live", "staging", "dev", "test", "local", "old", "new", "default",
		"value", "string", "str", "bytes", "hex", "b", "base", "plain", "confirmation") {
		return text[:at]
	}
	return text
}

// letters are those of a name's end, in lower case.
type letters []byte

// ending returns the first of nouns that l ends with, or "".
func (l letters) ending(nouns ...string) string {
	for _, noun := range nouns {
		if len(l) >= len(noun) && l[len(l)-1] == noun[len(noun)-1] && string(l[len(l)-len(noun):]) == noun {
			return noun
		}
	}
	return ""
}

func hintOf(text string) (hint, string) {
	var buf [48]byte
	flat := letters(buf[:0])
	for i := max(0, len(text)-len(buf)); i < len(text); i++ {
		if letter(text[i]) {
			flat = append(flat, text[i]|0x20)
		}
	}
	if flat.ending("publickey", "pubkey", "publickeytoken", "publishablekey", "existingsecret", "pullsecret", "tlssecret",
		"secretsid", "cgipass", "wsgipass", "grpcpass", "bypass", "compass") != "" {
		return noHint, ""
	}
	if noun := flat.ending("password", "passwd", "passphrase", "passcode", "secret", "secretkey", "apikey",
		"requirepass", "masterauth", "storepass", "keypass", "dbpass", "rootpw", "bindpw", "userpwd"); noun != "" {
		return password, noun
	}
	if noun := flat.ending("apitoken", "authtoken", "accesstoken", "bottoken", "admintoken", "secrettoken", "privatetoken",
		"accesskey", "accountkey", "authkey", "signingkey", "encryptionkey", "masterkey", "adminkey", "jwtkey", "hmackey",
		"aeskey", "sharedkey", "licensekey", "subscriptionkey", "keybase"); noun != "" {
		return credential, noun
	}
	if word, at := lastWord(text); isOneOf(word, "pass", "pwd", "pw", "psk") {
		// In renderPass and in a bare PWD the word means something else.
		if at > 0 && !letter(text[at-1]) || at == 0 && word != "PWD" && word != "PASS" {
			return password, "pass"
		}
		return tokenName, "pass"
	}
	if flat.ending("pass", "pwd") != "" { // with no break before it, as in SSHPASS
		return tokenName, "pass"
	}
	if noun := flat.ending("token", "privatekey", "appkey", "credential", "credentials", "auth", "salt", "pepper"); noun != "" {
		return tokenName, noun
	}
	if noun := flat.ending("key", "keys", "sig", "authorization", "cookie", "sessionid", "mnemonic"); noun != "" {
		return mentioned, noun
	}
	for _, noun := range [...]string{"passw", "secret", "token", "apikey"} {
		if bytes.Contains(flat, []byte(noun)) {
			return mentioned, noun
		}
	}
	return noHint, ""
}

// capitals reports whether s is written as environment variables are.
func capitals(s string) bool { return count(s, lower) == 0 && run(s, "_") == len(s) }

func flatten(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return separator(r) || r == ' ' }), "")
}
