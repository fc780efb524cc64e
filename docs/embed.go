// Package docs carries the manual inside the program.
package docs

import "embed"

// Pages holds a Markdown file for each topic.
//
//go:embed *.md
var Pages embed.FS
