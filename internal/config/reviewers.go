package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gainsay/internal/text"
)

const (
	codex       = "codex"
	antigravity = "antigravity"
	ollama      = "ollama"
	copilot     = "copilot"
	openCode    = "opencode"
)

// BuiltIn lists the models that need no command or url.
var BuiltIn = []string{codex, "claude", "gemini", antigravity, ollama, copilot, openCode}

// DefaultFallbacks follow a vendor's CLI where no file writes fallbacks out.
var DefaultFallbacks = []string{codex, "claude"}

func reserved(name string) bool { return name == Auto || name == None || name == Rules }

// Canonical returns gainsay's spelling of one of its own names, and any other name as it is.
func Canonical(name string) string {
	switch lower := strings.ToLower(name); {
	case lower == "agy":
		return antigravity
	case reserved(lower) || slices.Contains(BuiltIn, lower):
		return lower
	}
	return name
}

// custom reports whether the named reviewer has a command or a url.
func (c *Config) custom(name string) bool {
	return len(c.Backends[name].Command) > 0 || c.Backends[name].URL != ""
}

// Reviewer returns the proper spelling of a reviewer's name, or of Auto. For
// an unknown name, the error lists the known ones.
func (c *Config) Reviewer(name string) (string, error) {
	name = Canonical(name)
	known := append(slices.Clone(BuiltIn), Rules, Auto)
	if slices.Contains(known, name) || c.custom(name) {
		return name, nil
	}
	for _, own := range slices.Sorted(maps.Keys(c.Backends)) {
		if c.custom(own) && !slices.Contains(BuiltIn, own) {
			if strings.EqualFold(own, name) {
				return own, nil
			}
			known = append(known, own)
		}
	}
	return "", fmt.Errorf(`no reviewer is called %q%s; name one of %s, or give it a command or url under "backends"`,
		text.Clip(name, 60), suggest(name, known), text.Clip(strings.Join(known, ", "), 300))
}

// chosen returns the reviewers that a top-level key names, if it names any.
func (c *Config) chosen(key string) []string {
	switch key {
	case "backend":
		return []string{c.Backend}
	case "verifier":
		return []string{c.Verifier}
	case "fallbacks":
		return c.Fallbacks
	}
	return nil
}

func (a address) choosesReviewer() bool {
	return a.name == "backend" || a.name == "fallbacks" || a.name == "verifier"
}

// resolve checks the names under a key that chooses reviewers, and corrects their spelling.
func (c *Config) resolve(key string) error {
	resolved := []string{}
	for _, name := range c.chosen(key) {
		switch {
		case name == None && key == "verifier":
			return nil
		case name == None && key == "fallbacks":
			continue
		case name == Rules && key == "verifier":
			return fmt.Errorf("%q cannot verify; name a model, %q or %q", Rules, Auto, None)
		}
		proper, err := c.Reviewer(name)
		if err != nil {
			return err
		}
		if !slices.Contains(resolved, proper) {
			resolved = append(resolved, proper)
		}
	}
	switch key {
	case "backend":
		c.Backend = resolved[0]
	case "verifier":
		c.Verifier = resolved[0]
	default:
		c.Fallbacks = resolved
	}
	return nil
}
