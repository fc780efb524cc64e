package cli

import (
	"io"

	"gainsay/internal/cli/completion"
	"gainsay/internal/config"
	"gainsay/internal/finding"
	"gainsay/internal/model/backend"
	"gainsay/internal/report"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish,powershell" help:"bash, zsh, fish or powershell."`
}

func (*completionCmd) Help() string {
	return `Examples:

  source <(gainsay completion bash)
  gainsay completion zsh >"${fpath[1]}/_gainsay"
  gainsay completion fish >~/.config/fish/completions/gainsay.fish
  gainsay completion powershell | Out-String | Invoke-Expression`
}

func (c *completionCmd) Run(a *app) error {
	script := completion.Script(c.Shell, completion.Commands(Model(), flagValues))
	if a.json {
		return a.print(struct {
			Script string `json:"script"`
		}{script}, nil)
	}
	_, err := io.WriteString(a.Stdout, script)
	return err
}

// flagValues returns the words that a flag takes, where they are few and fixed.
func flagValues(flag string) (words []string) {
	switch flag {
	case "format":
		return report.Formats
	case "context":
		return []string{config.ContextDiff, config.ContextFiles, config.ContextRepo}
	case "with":
		return []string{
			backend.Codex, backend.Claude, backend.Gemini, backend.Antigravity, backend.Ollama,
			backend.Copilot, backend.OpenCode, config.Rules,
		}
	case "as":
		for _, r := range finding.Resolutions {
			words = append(words, string(r))
		}
	}
	return words
}
