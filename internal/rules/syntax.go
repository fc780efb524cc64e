package rules

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"strings"

	"github.com/tailscale/hujson"

	"gainsay/internal/finding"
)

var ruleSyntax = rule{"syntax", "correctness", finding.High, "Correct the syntax at or just above this line."}

// flaw is the first syntax error of a file.
type flaw struct {
	line    int
	message string
	// doubt is set if some readers accept the file.
	doubt string
}

// syntax reports a Go or JSON file that parsed before, or is new, and does not parse now.
func syntax(f *file) []report {
	parse, language := parseGo, "Go"
	if ext := strings.ToLower(path.Ext(f.Path)); ext == ".json" || ext == ".jsonc" {
		parse, language = parseJSON, "JSON"
	} else if ext != ".go" {
		return nil
	}
	if f.new.Fixture || len(f.New) == 0 {
		return nil
	}
	source := strings.Join(f.New, "\n")
	now := parse(f.Path, source)
	if now == nil {
		return nil
	}
	existed := len(f.Old) > 0 && path.Ext(f.OldPath) == path.Ext(f.Path)
	if existed {
		if before := parse(f.OldPath, strings.Join(f.Old, "\n")); before != nil && (before.doubt == "" || now.doubt != "") {
			return nil
		}
	}
	// The quote is fixed, so that the finding stays the same one while the first error moves.
	r := report{rule: &ruleSyntax, proof: proven, line: min(max(now.line, 0), len(f.New)-1), quote: path.Base(f.Path),
		title: language + " file does not parse", why: "The parser stops here: " + clip(now.message) + "."}
	forShow := f.new.Sample || f.new.Test && language == "JSON"
	switch {
	case now.doubt != "":
		r = r.suspect(now.doubt)
	case !existed && (forShow || hasAny(f.New[r.line], strings.Contains, "{{", "{%", "<%", "${")):
		r = r.suspect("It may be a template, or wrong on purpose.")
	}
	return []report{r}
}

func parseGo(_, source string) *flaw {
	files := token.NewFileSet()
	_, err := parser.ParseFile(files, "", source, parser.SkipObjectResolution)
	var list scanner.ErrorList
	if !errors.As(err, &list) {
		return nil
	}
	// The offset is used because a //line comment changes the line.
	found := &flaw{line: lineAt(source, list[0].Pos.Offset)}
	// What was found is source text, which could not be masked out of its context.
	found.message, _, _ = strings.Cut(list[0].Msg, ", found")
	if strings.Contains(found.message, "must have no type parameters") {
		found.doubt = "A newer version of Go may accept it."
	}
	return found
}

// maxBrackets keeps deep nesting from the lenient parser, which recurses without a limit.
const maxBrackets = 100_000

func parseJSON(name, source string) *flaw {
	data := []byte(source)
	var problem *json.SyntaxError
	if !errors.As(json.Unmarshal(data, new(json.RawMessage)), &problem) {
		return nil
	}
	found := &flaw{line: lineAt(source, int(problem.Offset)-1), message: problem.Error()}
	base := strings.ToLower(path.Base(name))
	if base == "package.json" || base == "composer.json" {
		return found
	}
	first, _, _ := strings.Cut(source, "\n")
	if json.Valid([]byte(first)) && strings.Contains(found.message, "after top-level") && strings.HasSuffix(source, "}") {
		found.doubt = "It may hold one JSON value to a line."
	}
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxBrackets {
		return found
	}
	_, err := hujson.Parse(append(data, '\n'))
	switch {
	case err == nil && allowsComments(name):
		return nil
	case err == nil && (strings.HasPrefix(found.message, "invalid character '/'")):
		found.doubt = "Whatever reads it may accept comments."
	case err != nil && allowsComments(name):
		var line, column int
		if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column); scanErr == nil {
			found.line, found.message = line-1, "this is not JSON, even with comments and trailing commas allowed"
		}
	}
	return found
}

// allowsComments reports whether a file's usual reader accepts comments and trailing commas.
func allowsComments(name string) bool {
	name = "/" + strings.ToLower(name)
	return strings.HasSuffix(name, ".jsonc") || hasAny(name, strings.Contains, "/.vscode/", "/.devcontainer", "/.zed/") ||
		hasAny(path.Base(name), strings.HasPrefix, "tsconfig", "jsconfig", "tsdoc", "typedoc", "tslint", "api-extractor",
			"devcontainer", "deno.", "turbo.", "biome.", "nx.", "rush.", "wrangler.", "renovate.", "pyrightconfig", "cspell",
			"appsettings", "launchsettings", "global.", "language-configuration", ".eslintrc", ".oxlintrc",
			".babelrc", ".gainsay.", ".duetrc.", ".review-by-opp.")
}

func lineAt(source string, offset int) int {
	return strings.Count(source[:min(max(offset, 0), len(source))], "\n")
}
