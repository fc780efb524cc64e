// Package config reads, merges and checks the settings, and keeps the list of
// repository files that a person has trusted.
package config

import (
	"time"

	"gainsay/internal/finding"
)

// Values of ContextScope.
const (
	ContextDiff  = "diff"
	ContextFiles = "files"
	ContextRepo  = "repo"
)

// Values of Waivers.
const (
	WaiversPerson  = "person"
	WaiversBuilder = "builder"
)

// Names with a meaning of their own in Backend and Verifier.
const (
	Auto  = "auto"
	None  = "none"
	Rules = "rules"
)

// Config is the merged settings. The method keys ties each field to its name in a file.
type Config struct {
	Backend string
	// Fallbacks is nil unless a file writes it out.
	Fallbacks          []string
	Verifier           string
	ContextScope       string
	Exclude            []string
	ReviewPrompt       string
	DiffLimit          int
	MinConfidence      int
	IncludeNitpicks    bool
	BlockingSeverities []finding.Severity
	MaxRounds          int
	StalledThreshold   int
	MaxBlocks          int
	MaxCalls           int
	Checks             []string
	// CheckTimeout is the deadline of each check.
	CheckTimeout Duration
	Waivers      string
	AutoStart    bool
	// Deep makes every review a --deep one.
	Deep     bool
	Backends map[string]Backend

	// UntrustedChecks are those that a repository's file asks for, and that do not run for want of trust.
	UntrustedChecks []string
	// Private holds exclude patterns that wait for a person. Meanwhile their files are sent only if they change.
	Private []string
}

// Backend is the settings of one reviewer. A zero field means the default, which For fills in.
type Backend struct {
	Model          string   `json:"model"`
	Effort         string   `json:"effort"`
	DeepEffort     string   `json:"deepEffort"`
	Timeout        Duration `json:"timeout"`
	MaxPromptBytes int      `json:"maxPromptBytes"`
	Command        []string `json:"command"`
	URL            string   `json:"url"`
	APIKeyEnv      string   `json:"apiKeyEnv"`
	// MaxOutputTokens bounds a server's answer. Zero leaves the limit to the reviewer.
	MaxOutputTokens int `json:"maxOutputTokens,omitempty"`
	// HeadersEnv maps the name of each header to the variable that holds its value.
	HeadersEnv map[string]string `json:"headersEnv,omitempty"`
}

// Duration is a time.Duration that is written as text, such as "10m".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(b []byte) error {
	parsed, err := time.ParseDuration(string(b))
	*d = Duration(parsed)
	return err
}

// Default returns the settings that hold where no file says otherwise.
func Default() Config {
	return Config{
		Backend:            Auto,
		Verifier:           Auto,
		ContextScope:       ContextRepo,
		DiffLimit:          500,
		MinConfidence:      70,
		BlockingSeverities: []finding.Severity{finding.Critical, finding.High, finding.Medium},
		MaxRounds:          4,
		StalledThreshold:   2,
		MaxBlocks:          5,
		MaxCalls:           100,
		CheckTimeout:       Duration(10 * time.Minute),
		Waivers:            WaiversPerson,
	}
}

const defaultDeepEffort = "xhigh"

// For returns the settings of the named reviewer, with defaults filled in.
func (c *Config) For(name string) Backend {
	b := c.Backends[name]
	if b.DeepEffort == "" {
		b.DeepEffort = defaultDeepEffort
	}
	if b.Timeout == 0 {
		b.Timeout = Duration(10 * time.Minute)
	}
	if b.MaxPromptBytes == 0 {
		b.MaxPromptBytes = 400_000
	}
	return b
}
