// Package plugin holds the files that Claude Code, Codex and Gemini CLI load, so that `gainsay setup` can install them.
package plugin

import "embed"

// Files are laid out as in this folder.
//
//go:embed .claude-plugin .codex-plugin codex gemini hooks skills
var Files embed.FS
