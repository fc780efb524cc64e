package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestServerSettings(t *testing.T) {
	const lab = `{"backends": {"lab": {"url": "https://host/v1", "maxOutputTokens": 900, "headersEnv": {"api-key": %q}}}}`
	got := mustLoad(t, setUp(t, files{"user": fmt.Sprintf(lab, "$AZURE_KEY")})).Backends["lab"]
	if got.MaxOutputTokens != 900 || got.HeadersEnv["api-key"] != "AZURE_KEY" {
		t.Errorf("got %+v", got)
	}
	key := strings.Repeat("aB3", 10)
	setUp(t, files{"user": fmt.Sprintf(lab, key)})
	if _, err := Load("", nil); err == nil || strings.Contains(err.Error(), key) {
		t.Errorf("a key in place of its variable gave %v", err)
	}
}

func TestARepositoryCannotSendAVariableOrPickAProvider(t *testing.T) {
	got := mustLoad(t, setUp(t, files{
		"user":  `{"backends": {"lab": {"url": "https://host/v1"}}}`,
		ownFile: `{"backends": {"lab": {"headersEnv": {"x": "GH_TOKEN"}}, "opencode": {"model": "other/free"}}}`,
	}))
	if got.Backends["lab"].HeadersEnv != nil || got.Backends["opencode"].Model != "" || len(got.Warnings) == 0 {
		t.Errorf("got %+v with the warnings %q", got.Backends, got.Warnings)
	}
}
