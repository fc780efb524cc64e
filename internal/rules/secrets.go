package rules

import (
	"path"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/secret"
	"gainsay/internal/finding"
)

var (
	ruleSecret = rule{"secret", "security", finding.Critical,
		"Take it out and read it from the environment or a secret store. If it was ever committed or shared, revoke it."}
	ruleSecretFile = rule{"secret-file", "security", finding.High,
		"Take it out of git with `git rm --cached`, and add it to .gitignore. If it was ever pushed, revoke what it holds."}
)

// secrets reports the credentials on added lines that were not there before.
func (c *change) secrets(f *file) []report {
	var reports []report
	s := f.new
	for _, m := range addedSecrets(s) {
		r := report{rule: &ruleSecret, proof: proven, line: m.Lines.Start, title: "Secret in the code: " + m.Kind,
			why: "Anyone who can read the repository or its history can use it."}
		switch public := m.Kind == "Google API key" && hasAny(strings.ToLower(f.Path), strings.Contains, "firebase", "google-services", "googleservice"); {
		case m.Certain && m.Kind == secret.KindPrivateKey && (s.test || s.sample), m.Certain && (s.fixture || public):
			r = r.suspect("In this place it may be made up, or public on purpose.")
		case m.Certain:
		case s.test || s.sample:
			continue
		case !m.Generated:
			r = r.suspect("It may be a placeholder, or a value for development only.")
		}
		if !c.knownSecret(s, m.Lines.Start) {
			reports = append(reports, r)
		}
	}
	return reports
}

func addedSecrets(s *source) []secret.Match {
	// A private key is known by its header, which may be some lines above an edit.
	const above = 6
	spans := slices.Clone(s.edits)
	for i := range spans {
		spans[i].Start -= above
	}
	var matches []secret.Match
	for _, span := range diff.Merge(spans, len(s.lines)) {
		for _, m := range secret.Find("", s.lines[span.Start:span.End]) {
			if m.Lines.Start += span.Start; s.isChanged(m.Lines.Start) {
				matches = append(matches, m)
			}
		}
	}
	return matches
}

// knownSecret reports whether all that is masked on line i is also on removed lines.
func (c *change) knownSecret(s *source, i int) bool {
	if len(s.lines[i]) > 10*maxLine {
		return false
	}
	for word := range words(s.lines[i]) {
		if !strings.Contains(s.masked()[i], word) && !c.removedWords()[word] {
			return false
		}
	}
	return true
}

// secretFile judges a secret file by its path, since its content is never read.
func secretFile(name string) finding.Finding {
	r := report{rule: &ruleSecretFile, proof: proven, title: "Secret file is in git",
		why: "A file of this name holds credentials, and this change stages or commits it."}
	base := strings.ToLower(path.Base(name))
	harmless := base == ".envrc" || hasAny(base, strings.HasSuffix, "gpg.key", "pub.key", "public.key") || slices.ContainsFunc(strings.FieldsFunc(base, func(r rune) bool { return strings.ContainsRune("._-", r) }), func(word string) bool {
		switch word {
		case "test", "testing", "ci", "development", "debug", "dummy", "fake", "public", "pub",
			"cert", "certs", "certificate", "cacert", "cacerts", "ca", "chain", "fullchain", "truststore", "dhparam":
			return !hasAny(base, strings.Contains, ".local", "key.", "priv") && !strings.HasSuffix(base, ".key")
		}
		return false
	})
	if p := placeOf(name); p.test || p.sample || harmless {
		r = r.suspect("Its content was not read, and projects often commit such a file with nothing secret in it.")
	}
	return r.finding(name)
}
