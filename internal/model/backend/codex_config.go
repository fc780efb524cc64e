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
	Model    string `toml:"model,omitempty"`
	Provider string `toml:"model_provider,omitempty"`
	Effort   string `toml:"model_reasoning_effort,omitempty"`
}

// codexConfig is what a review keeps of the user's config.toml: how to reach
// and pay for a model, and nothing that adds a tool or an instruction.
type codexConfig struct {
	codexChoice
	Window      int    `toml:"model_context_window,omitempty"`
	Catalog     string `toml:"model_catalog_json,omitempty"`
	Store       string `toml:"cli_auth_credentials_store,omitempty"`
	BaseURL     string `toml:"openai_base_url,omitempty"`
	ChatGPTURL  string `toml:"chatgpt_base_url,omitempty"`
	LoginMethod string `toml:"forced_login_method,omitempty"`
	// Instructions is always replaced by gainsay's own file.
	Instructions string `toml:"model_instructions_file"`
	// Providers are passed back whole, with whatever keys this version of Codex has.
	Providers map[string]codexProvider `toml:"model_providers,omitempty"`
}

type codexProvider map[string]any

func readCodexConfig(home string) (codexConfig, error) {
	var file struct {
		codexConfig
		Profile  string
		Profiles map[string]codexChoice
	}
	path := userFile(home, "config.toml")
	data, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return codexConfig{}, nil
	}
	if err == nil {
		err = toml.Unmarshal(text.Decode(data), &file)
	}
	if err != nil {
		// Going on without it could send the code to a provider that the user has replaced.
		return codexConfig{}, &Error{Cause: Misconfigured, Detail: err.Error(), Cure: "correct " + path}
	}
	c, profile := file.codexConfig, file.Profiles[file.Profile]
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

// lines returns each setting as one line of TOML, which Codex takes in a file and after -c.
func (c codexConfig) lines() []string {
	var b strings.Builder
	// Encoding cannot fail: every value is a string, a number or came from TOML.
	_ = toml.NewEncoder(&b).SetTablesInline(true).Encode(c)
	return strings.Split(strings.TrimSpace(b.String()), "\n")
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
