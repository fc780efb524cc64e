package ci

import (
	"maps"
	"os"
	"slices"
	"strings"

	"gainsay/internal/config"
)

// memoryKeyEnv holds the secret that seals the memory, in place of the reviewers' keys.
const memoryKeyEnv = "GAINSAY_MEMORY_KEY"

var (
	// lastingKeys are the reviewer CLIs' that are the same in every job, and do not end in _API_KEY.
	lastingKeys = []string{
		"ANTHROPIC_AUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_ACCESS_TOKEN",
		"COPILOT_GITHUB_TOKEN",
	}
	// otherSecrets sign a reviewer or gh in too, or get a token that does, but may be made anew for each job.
	otherSecrets = []string{
		"ACTIONS_ID_TOKEN_REQUEST_TOKEN",
		"ANTHROPIC_CUSTOM_HEADERS", "AWS_CONTAINER_AUTHORIZATION_TOKEN", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN",
		"AZURE_CLIENT_SECRET", "GH_ENTERPRISE_TOKEN", "GH_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITHUB_TOKEN",
	}
)

// variables returns, in order, the names of those that are set and match.
func variables(match func(name, value string) bool) (names []string) {
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); value != "" && match(name, value) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func isReviewersKey(policy *config.Config, name string) bool {
	for _, b := range policy.Backends {
		if name == b.APIKeyEnv || slices.Contains(slices.Collect(maps.Values(b.HeadersEnv)), name) {
			return true
		}
	}
	return strings.HasSuffix(name, "_API_KEY") || slices.Contains(lastingKeys, name)
}

// secretVariables returns those that hold a secret of gainsay's or a reviewer's, or a copy of one.
func (j *job) secretVariables() []string {
	const shortest = 12 // a shorter value may be in another by chance
	secrets := variables(func(name, _ string) bool {
		return name == memoryKeyEnv || isReviewersKey(j.policy, name) || slices.Contains(otherSecrets, name)
	})
	keys := []string{j.token}
	for _, name := range secrets {
		keys = append(keys, os.Getenv(name))
	}
	return variables(func(name, value string) bool {
		isInValue := func(key string) bool { return len(key) >= shortest && strings.Contains(value, key) }
		return slices.Contains(secrets, name) || slices.ContainsFunc(keys, isInValue)
	})
}
