package config

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"gainsay/internal/text"
)

// key ties a name in a file to one field of a Config or a Backend.
type key struct {
	name string
	// field points to the field.
	field any
	set   func(node) error
	// show returns the field's whole value, secrets included.
	show func() string
}

func bind[T any](name string, field *T, read func(node) (T, error)) key {
	return key{
		name:  name,
		field: field,
		set: func(n node) (err error) {
			*field, err = read(n)
			return err
		},
		show: func() string {
			var out strings.Builder
			encoder := json.NewEncoder(&out)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(field) // strings, numbers and lists of them always encode
			shown := text.Safe(strings.TrimSpace(out.String()))
			if shown == "null" {
				return "[]"
			}
			return strings.TrimSuffix(strings.TrimPrefix(shown, `"`), `"`)
		},
	}
}

func (c *Config) keys() []key {
	return []key{
		bind("backend", &c.Backend, asName),
		bind("fallbacks", &c.Fallbacks, listOf(asName)),
		bind("verifier", &c.Verifier, asName),
		bind("contextScope", &c.ContextScope, oneOf(ContextDiff, ContextFiles, ContextRepo)),
		bind("exclude", &c.Exclude, listOf(asPattern)),
		bind("reviewPrompt", &c.ReviewPrompt, asText),
		bind("diffLimit", &c.DiffLimit, between(0, 1_000_000_000)),
		bind("minConfidence", &c.MinConfidence, between(0, 100)),
		bind("includeNitpicks", &c.IncludeNitpicks, asBool),
		bind("blockingSeverities", &c.BlockingSeverities, asSeverities),
		bind("maxRounds", &c.MaxRounds, between(1, 1000)),
		bind("stalledThreshold", &c.StalledThreshold, between(1, 1000)),
		bind("maxBlocks", &c.MaxBlocks, between(1, 1000)),
		bind("maxCalls", &c.MaxCalls, between(1, 100_000)),
		bind("checks", &c.Checks, listOf(asText)),
		bind("checkTimeout", &c.CheckTimeout, asDuration),
		bind("waivers", &c.Waivers, oneOf(WaiversPerson, WaiversBuilder)),
		bind("autoStart", &c.AutoStart, asBool),
		bind("deep", &c.Deep, asBool),
	}
}

func (b *Backend) keys() []key {
	return []key{
		bind("model", &b.Model, asModel),
		bind("effort", &b.Effort, asEffort),
		bind("deepEffort", &b.DeepEffort, asEffort),
		bind("timeout", &b.Timeout, asDuration),
		bind("maxPromptBytes", &b.MaxPromptBytes, between(1000, 1_000_000_000)),
		bind("command", &b.Command, asCommand),
		bind("url", &b.URL, asURL),
		bind("apiKeyEnv", &b.APIKeyEnv, asEnvName),
		bind("maxOutputTokens", &b.MaxOutputTokens, between(1, 10_000_000)),
		bind("headersEnv", &b.HeadersEnv, asHeaders),
	}
}

func names(keys []key) []string {
	list := make([]string, len(keys))
	for i, k := range keys {
		list[i] = k.name
	}
	return list
}

// address names one setting: a top-level key, or a key of one backend.
type address struct{ backend, name string }

func (a address) String() string {
	if a.backend == "" {
		return a.name
	}
	return "backends." + a.backend + "." + a.name
}

func find(keys []key, name string) key {
	return keys[slices.IndexFunc(keys, func(k key) bool { return k.name == name })]
}

func (c *Config) set(a address, value node) error {
	if a.backend == "" {
		return find(c.keys(), a.name).set(value)
	}
	if c.Backends == nil {
		c.Backends = map[string]Backend{}
	}
	b := c.Backends[a.backend]
	err := find(b.keys(), a.name).set(value)
	c.Backends[a.backend] = b
	return err
}

func (c *Config) show(a address) string {
	if a.backend == "" {
		return find(c.keys(), a.name).show()
	}
	b := c.Backends[a.backend]
	return find(b.keys(), a.name).show()
}

// publicURL hides the parts of a checked URL that may hold a secret.
func publicURL(raw string) string {
	u, err := url.Parse(raw)
	if err != nil {
		return ""
	}
	if u.User != nil {
		u.User = url.User("hidden")
	}
	if u.RawQuery != "" {
		u.RawQuery = "hidden"
	}
	u.Fragment = ""
	return u.String()
}
