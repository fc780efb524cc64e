package secret

import (
	"path"
	"slices"
	"strings"

	"gainsay/internal/code/lang"
)

// IsFile reports whether a file holds secrets by convention, going by its
// slash-separated path alone. Templates and source code never do.
func IsFile(name string) bool {
	name = "/" + strings.ToLower(name)
	for _, backup := range [...]string{"~", ".bak", ".backup", ".old", ".orig"} {
		name = strings.TrimSuffix(name, backup)
	}
	base, ext := path.Base(name), path.Ext(name)
	if slices.ContainsFunc(strings.FieldsFunc(base, separator), templateWord) || isSource(base) {
		return false
	}
	switch ext {
	case ".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".pkcs12", ".ppk",
		".jks", ".jceks", ".keystore", ".keytab", ".kdbx", ".tfstate":
		return true
	}
	switch base {
	case ".envrc", ".dev.vars", ".netrc", "_netrc", ".pgpass", ".my.cnf", ".htpasswd", ".pypirc", ".git-credentials",
		".dockercfg", ".s3cfg", ".boto", ".vault-token", ".vault_pass", ".secrets", "kubeconfig", "secring.gpg",
		"credentials.json", ".credentials.json", "credentials.toml", "credentials.csv", "application_default_credentials.json",
		"secrets.json", "secrets.toml", "service-account.json", "service_account.json", "serviceaccountkey.json":
		return true
	}
	return hasPrefix(base, ".env.", ".env-", ".env_") ||
		hasPrefix(base, "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519") && ext == "" ||
		strings.HasPrefix(base, "ssh_host_") && strings.HasSuffix(base, "_key") ||
		strings.HasPrefix(base, "client_secret") && ext == ".json" ||
		hasSuffix(name, "/.aws/credentials", "/.gem/credentials", "/.cargo/credentials", "/.docker/config.json",
			"/.kube/config", "/.codex/auth.json", "/.gemini/oauth_creds.json", "/gh/hosts.yml")
}

func separator(r rune) bool { return r == '.' || r == '-' || r == '_' }

func templateWord(word string) bool {
	switch word {
	case "example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema":
		return true
	}
	return false
}

func isSource(base string) bool {
	if strings.HasPrefix(base, ".env") { // its ending may be a country or a service, as in .env.pl and .env.java
		return hasSuffix(base, ".go", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".php", ".rs", ".md", ".j2")
	}
	language := lang.Of(base)
	return language.Program() || language == lang.Prose || strings.HasSuffix(base, ".j2")
}
