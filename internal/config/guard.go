package config

import (
	"slices"
	"strings"
)

// needsTrust reports whether a setting in a repository's file could run a
// program, pass work that no model saw, or send code where the user did not mean it to go.
func (m *merger) needsTrust(f *file, a address) bool {
	switch a.name {
	case "command", "url", "apiKeyEnv", "headersEnv", "checks", "waivers":
		return true
	case "model":
		// The model can decide where code goes: a gateway routes by it, and
		// Ollama forwards its cloud models.
		if a.backend == ollama && strings.HasSuffix(strings.ToLower(f.own.Backends[ollama].Model), "cloud") {
			return true
		}
		user := &m.user.own
		mayBeGateway := user.custom(a.backend) && a.backend != ollama || a.backend == openCode || a.backend == copilot
		replacesLocalModel := user.local(a.backend) && user.Backends[a.backend].Model != ""
		return mayBeGateway || replacesLocalModel
	}
	return slices.ContainsFunc(f.own.chosen(a.name), func(name string) bool {
		if name == None {
			return false
		}
		proper, err := m.Reviewer(name)
		if err != nil {
			return m.repoDefines(name) // its definition was ignored
		}
		return proper == Rules || m.widens(a.name, proper)
	})
}

// repoDefines reports whether a repository's file, trusted or not, gives the name a command or a url.
func (m *merger) repoDefines(name string) bool {
	return slices.ContainsFunc(m.repo, func(f *file) bool {
		_, err := f.own.Reviewer(name)
		return err == nil
	})
}

// local reports whether code given to the named reviewer may stay away from the vendors' own programs.
func (c *Config) local(name string) bool {
	proper, _ := c.Reviewer(name)
	return slices.Contains([]string{ollama, copilot, openCode, Rules}, proper) || c.custom(proper)
}

// widens reports whether naming a reviewer under key would replace, or add
// to, a local one that the user set.
func (m *merger) widens(key, name string) bool {
	user := &m.user.own
	primary, same := []string{user.Backend}, user.chosen(key)
	if user.Backend == "" || user.Backend == Auto {
		// The user has set what auto finds by giving a built-in reviewer a command or a url.
		primary = slices.DeleteFunc(slices.Clone(BuiltIn), func(n string) bool { return !user.custom(n) })
		if name == Auto && key == "backend" {
			return false
		}
	}
	usersOwn := slices.Concat(primary, same)
	if key == "verifier" {
		if name == Auto && slices.ContainsFunc(primary, user.local) {
			return false // beside a local reviewer, auto takes only a written-out fallback
		}
		usersOwn = append(usersOwn, user.Fallbacks...)
	}
	return slices.ContainsFunc(slices.Concat(primary, same), user.local) &&
		!slices.ContainsFunc(usersOwn, func(own string) bool { return strings.EqualFold(own, name) })
}
