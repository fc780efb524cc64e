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

// Config is the merged settings. A gated session stores it as JSON in the
// ledger as its policy, so a key keeps its name and meaning for good.
type Config struct {
	Backend string `json:"backend"`
	// Fallbacks is nil unless a file writes it out.
	Fallbacks          []string           `json:"fallbacks"`
	Verifier           string             `json:"verifier"`
	ContextScope       string             `json:"contextScope"`
	Exclude            []string           `json:"exclude"`
	ReviewPrompt       string             `json:"reviewPrompt"`
	DiffLimit          int                `json:"diffLimit"`
	MinConfidence      int                `json:"minConfidence"`
	IncludeNitpicks    bool               `json:"includeNitpicks"`
	BlockingSeverities []finding.Severity `json:"blockingSeverities"`
	MaxRounds          int                `json:"maxRounds"`
	StalledThreshold   int                `json:"stalledThreshold"`
	MaxBlocks          int                `json:"maxBlocks"`
	MaxCalls           int                `json:"maxCalls"`
	Checks             []string           `json:"checks"`
	// CheckTimeout is the deadline of each check.
	CheckTimeout Duration `json:"checkTimeout"`
	Waivers      string   `json:"waivers"`
	AutoStart    bool     `json:"autoStart"`
	// Deep makes every review a --deep one.
	Deep     bool               `json:"deep"`
	Backends map[string]Backend `json:"backends"`
}

// Backend is the settings of one reviewer.
type Backend struct {
	Model          string   `json:"model"`
	Effort         string   `json:"effort"`
	DeepEffort     string   `json:"deepEffort"`
	Timeout        Duration `json:"timeout"`
	MaxPromptBytes int      `json:"maxPromptBytes"`
	Command        []string `json:"command"`
	URL            string   `json:"url"`
	APIKeyEnv      string   `json:"apiKeyEnv"`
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
		MaxCalls:           24,
		CheckTimeout:       Duration(10 * time.Minute),
		Waivers:            WaiversPerson,
	}
}

// For returns the settings of the named reviewer, with defaults filled in.
func (c *Config) For(name string) Backend {
	b := c.Backends[name]
	if b.DeepEffort == "" {
		b.DeepEffort = "xhigh"
	}
	if b.Timeout == 0 {
		b.Timeout = Duration(10 * time.Minute)
	}
	if b.MaxPromptBytes == 0 {
		b.MaxPromptBytes = 400_000
	}
	return b
}
