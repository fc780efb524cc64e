package rules

import (
	"path"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/code/secret"
	"gainsay/internal/finding"
)

var (
	ruleSecret = rule{"secret", "security", finding.Critical,
		"Take it out and read it from the environment or a secret store. If it was ever committed or shared, revoke it."}
	ruleSecretFile = rule{"secret-file", "security", finding.High,
		"Take it out of git with `git rm --cached`, and add it to .gitignore. If it was ever pushed, revoke what it holds."}
)

// IsSecret reports whether a rule is one of those for secrets, whose findings are known by their CodeID alone.
func IsSecret(rule string) bool { return rule == ruleSecret.name || rule == ruleSecretFile.name }

// secrets reports each value on added lines that was not there before. Only
// questions are capped, since a secret that went unreported would pass.
func (c *edits) secrets(f *file) (found []finding.Finding) {
	reported, questions := map[string]proof{}, 0
	edited := sync.OnceValue(func() map[string]bool { return editedValues(f) })
	for _, m := range secret.Find(f.Path, f.New) {
		if !f.new.touches(m.Lines) {
			continue
		}
		r := judgeSecret(f, m)
		if r.proof <= reported[m.Value] || r.proof == suspected && (f.unsent || questions == maxPerRule) {
			continue
		}
		if c.wasThere(m.Value) || m.Lines.Len() > 1 && edited()[m.Value] {
			continue
		}
		if r.proof == suspected {
			questions++
		}
		if f.unsent { // the rest of the line may be private
			r.quote = secret.Marker
		}
		next := r.placedIn(f)
		next.CodeID = c.secretID(m.Value)
		if reported[m.Value] == suspected { // the proof takes the place of the question
			found = slices.DeleteFunc(found, func(other finding.Finding) bool { return other.CodeID == next.CodeID })
		}
		found, reported[m.Value] = append(found, next), r.proof
	}
	return found
}

// editedValues returns the secrets that the old version of f has on lines that changed, wholly or in part.
func editedValues(f *file) map[string]bool {
	values := map[string]bool{}
	for _, m := range secret.Find(f.OldPath, f.Old) {
		values[m.Value] = values[m.Value] || f.old.touches(m.Lines)
	}
	return values
}

func judgeSecret(f *file, m secret.Match) report {
	r := report{rule: &ruleSecret, proof: proven, line: m.Lines.Start, title: "Secret in the code: " + m.Kind,
		why: "Anyone who can read the repository or its history can use it."}
	forShow := f.new.Test || f.new.Sample
	public := m.Kind == "Google API key" &&
		hasAny(strings.ToLower(f.Path), strings.Contains, "firebase", "google-services", "googleservice")
	switch {
	case m.Certain && (f.new.Fixture || public || forShow && m.Kind == secret.KindPrivateKey):
		return r.suspect("In this place it may be made up, or public on purpose.")
	case m.Certain:
	case forShow, strings.Contains(f.Path, ".yarn/releases/"): // Yarn's own program holds a public key for its search
		return report{}
	case !m.Generated:
		return r.suspect("It may be a placeholder, or a value for development only.")
	}
	return r
}

// wasThere reports whether all of a value is also on removed lines.
func (c *edits) wasThere(value string) bool {
	for word := range words(value) {
		if c.removedWords()[word] == 0 {
			return false
		}
	}
	return true
}

// secretFile judges a secret file by its path, since its content is never read.
func secretFile(name string) finding.Finding {
	r := report{rule: &ruleSecretFile, proof: proven, title: "Secret file is in git",
		why: "A file of this name holds credentials, and this change stages or commits it."}
	if p := placeOf(name); p.Test || p.Sample || oftenHarmless(strings.ToLower(path.Base(name))) {
		r = r.suspect("Its content was not read, and projects often commit such a file with nothing secret in it.")
	}
	return r.finding(name)
}

func oftenHarmless(base string) bool {
	if base == ".envrc" || hasAny(base, strings.HasSuffix, "gpg.key", "pub.key", "public.key") {
		return true
	}
	private := hasAny(base, strings.Contains, ".local", "key.", "priv") || strings.HasSuffix(base, ".key")
	for word := range strings.FieldsFuncSeq(base, func(r rune) bool { return strings.ContainsRune("._-", r) }) {
		switch word {
		case "test", "testing", "ci", "development", "debug", "dummy", "fake", "public", "pub",
			"cert", "certs", "certificate", "cacert", "cacerts", "ca", "chain", "fullchain", "truststore", "dhparam":
			return !private
		}
	}
	return false
}
