package backend

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gainsay/internal/text"
)

// codexChoice is the part of Codex's config.toml that a profile can replace.
type codexChoice struct {
	Model    string `toml:"model"`
	Provider string `toml:"model_provider"`
	Effort   string `toml:"model_reasoning_effort"`
}

// codexConfig is what a review keeps of the user's config.toml: how to reach
// and pay for a model, and nothing that adds a tool or an instruction.
type codexConfig struct {
	codexChoice
	Profile     string                 `toml:"profile"`
	Profiles    map[string]codexChoice `toml:"profiles"`
	Window      int                    `toml:"model_context_window"`
	Catalog     string                 `toml:"model_catalog_json"`
	Store       string                 `toml:"cli_auth_credentials_store"`
	BaseURL     string                 `toml:"openai_base_url"`
	ChatGPTURL  string                 `toml:"chatgpt_base_url"`
	LoginMethod string                 `toml:"forced_login_method"`
	// Providers are passed back whole, with whatever keys this version of Codex has.
	Providers map[string]codexProvider `toml:"model_providers"`
}

type codexProvider map[string]any

func readCodexConfig(home string) (codexConfig, error) {
	var c codexConfig
	path := userFile(home, "config.toml")
	data, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return c, nil
	}
	if err == nil {
		err = toml.Unmarshal(text.Decode(data), &c)
	}
	if err != nil {
		// Going on without it could send the code to a provider that the user has replaced.
		return c, &Error{Cause: Misconfigured, Detail: err.Error(), Cure: "correct " + path}
	}
	profile := c.Profiles[c.Profile]
	c.Model = cmp.Or(profile.Model, c.Model)
	c.Provider = cmp.Or(profile.Provider, c.Provider)
	c.Effort = cmp.Or(profile.Effort, c.Effort)
	if rest, ok := strings.CutPrefix(c.Catalog, "~/"); ok {
		c.Catalog = inHome(rest)
	} else if c.Catalog != "" && !filepath.IsAbs(c.Catalog) {
		c.Catalog, _ = filepath.Abs(filepath.Join(home, c.Catalog))
	}
	return c, nil
}

// settings returns each setting as a line of TOML, with provider in place of the chosen one.
func (c codexConfig) settings(provider codexProvider) []string {
	var values []string
	for _, pair := range [][2]string{
		{"model_provider", c.Provider}, {"model_catalog_json", c.Catalog}, {"cli_auth_credentials_store", c.Store},
		{"openai_base_url", c.BaseURL}, {"chatgpt_base_url", c.ChatGPTURL}, {"forced_login_method", c.LoginMethod},
	} {
		if pair[1] != "" {
			values = append(values, tomlPair(pair[0], pair[1]))
		}
	}
	if c.Window > 0 {
		values = append(values, tomlPair("model_context_window", c.Window))
	}
	if provider != nil {
		values = append(values, tomlPair("model_providers", map[string]codexProvider{c.Provider: provider}))
	}
	return values
}

// public moves a provider's token and headers to the environment, because
// every user of the machine can read a command line.
func (p codexProvider) public() (codexProvider, []string) {
	p = maps.Clone(p)
	var env []string
	hide := func(value any) string {
		name := fmt.Sprintf("GAINSAY_PROVIDER_%d", len(env))
		env = append(env, fmt.Sprintf("%s=%v", name, value))
		return name
	}
	if token, ok := p["experimental_bearer_token"]; ok && p["env_key"] == nil {
		p["env_key"] = hide(token)
	}
	if headers, ok := p["http_headers"].(map[string]any); ok {
		fromEnv := map[string]any{}
		for _, header := range slices.Sorted(maps.Keys(headers)) {
			fromEnv[header] = hide(headers[header])
		}
		own, _ := p["env_http_headers"].(map[string]any)
		maps.Copy(fromEnv, own)
		p["env_http_headers"] = fromEnv
	}
	delete(p, "experimental_bearer_token")
	delete(p, "http_headers")
	// Codex's own defaults spend half a minute on a server that is down.
	if _, ok := p["base_url"]; ok {
		for _, key := range []string{"request_max_retries", "stream_max_retries"} {
			if _, ok := p[key]; !ok {
				p[key] = 2
			}
		}
	}
	return p, env
}

// tomlPair writes key=value on one line, as Codex's -c takes it.
func tomlPair(key string, value any) string {
	var b strings.Builder
	// Encoding cannot fail: every value is a string, a number or came from TOML.
	_ = toml.NewEncoder(&b).SetTablesInline(true).Encode(map[string]any{key: value})
	return strings.Replace(strings.TrimSpace(b.String()), " = ", "=", 1)
}

// codexCatalog is Codex's list of models.
type codexCatalog struct{ Models []codexModel }

type codexModel struct {
	Slug       string
	Priority   int
	Visibility string
	Window     int                       `json:"context_window"`
	Levels     []struct{ Effort string } `json:"supported_reasoning_levels"`
}

// find returns the named model, or for "" the one that Codex picks itself.
func (c codexCatalog) find(slug string) codexModel {
	var best codexModel
	for _, m := range c.Models {
		betterDefault := m.Visibility == "list" && (best.Slug == "" || m.Priority < best.Priority)
		if m.Slug == slug || slug == "" && betterDefault {
			best = m
		}
	}
	return best
}

// nearest returns the effort, or the model's highest if it stops short of xhigh or max.
func (m codexModel) nearest(effort string) string {
	for _, level := range m.Levels {
		if level.Effort == effort {
			return effort
		}
	}
	if len(m.Levels) > 0 && (effort == "xhigh" || effort == "max") {
		return m.Levels[len(m.Levels)-1].Effort
	}
	return effort
}
