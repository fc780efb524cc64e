package rules

import (
	"testing"

	"gainsay/internal/code/diff"
)

// FuzzManifest checks that a manifest that has not changed never seems to gain a dependency.
func FuzzManifest(f *testing.F) {
	f.Add(`{"dependencies": {"a": "^1"}, "require": {"b/c": "2"}}`)
	f.Add("[project]\ndependencies = [\"a >= 1\"]\n[dependencies]\nb = { version = \"1\", features = [\"c\"] }\n")
	f.Add("require (\n\ta.b/c v1.0.0 // indirect\n)\nreplace a.b/d => ../d\n")
	f.Add("gem 'a', '~> 1'\n")
	f.Fuzz(func(t *testing.T, source string) {
		for _, file := range []string{"package.json", "composer.json", "Cargo.toml", "pyproject.toml", "go.mod", "Gemfile"} {
			same := &diff.File{Old: []string{source}, New: []string{source}}
			if _, added := manifestOf(file).compare(same); len(added) > 0 {
				t.Errorf("%s: only the second reading has %+v", file, added)
			}
		}
	})
}
