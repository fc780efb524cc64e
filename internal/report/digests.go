package report

import (
	"regexp"
	"sync"
)

// A content digest and a tree's id are made from unmasked files, so guesses at a secret could be checked against them.
var (
	contentField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`("content": ?")[0-9a-f]{32}"`) })
	stampFields  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`("tree": ?")[0-9a-f]+(",\s*"content")`) })
	fromField    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`("from": ?")[0-9a-f]+(",\s*"tree")`) })
)

// WithoutDigests empties the content digests in JSON that is about to be shown, and with trees the tree ids beside them.
func WithoutDigests(json string, trees bool) string {
	if trees {
		json = stampFields().ReplaceAllString(json, "$1$2")
		json = fromField().ReplaceAllString(json, "$1$2") // a step starts at the tree of the one before it
	}
	return contentField().ReplaceAllString(json, `$1"`)
}
