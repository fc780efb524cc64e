package change

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/lang"
)

// Why a file is left out.
const (
	reasonSecret    = "secret file"
	reasonBinary    = "binary"
	reasonLock      = "lock file"
	reasonVendored  = "vendored"
	reasonMinified  = "minified"
	reasonGenerated = "generated"
	reasonOutput    = "build output"
	reasonTool      = "AI-tool folder"
	reasonLFS       = "in Git LFS"
	reasonNotebook  = "notebook outputs"
	reasonHugeLine  = "huge line"
	reasonWaiver    = "shared waiver"
	// reasonExcluded is followed by the pattern.
	reasonExcluded = "excluded by "
)

// sniffBytes is how much of a file is looked at to tell its kind.
const sniffBytes = 8000

func lockFile(name string) bool {
	switch name {
	case "go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "bun.lockb",
		"packages.lock.json", "Package.resolved", "gradle.lockfile", ".terraform.lock.hcl", "conda-lock.yml":
		return true
	}
	return strings.HasSuffix(name, ".lock")
}

// clutter returns why p is in a folder that a tool fills, or "".
func clutter(p string) string {
	if p == "reviews/current.json" || strings.HasPrefix(p, ".aider.") && p != ".aider.conf.yml" { // other tools' records
		return reasonTool
	}
	for dir := range strings.SplitSeq(path.Dir(p), "/") {
		switch dir {
		case "node_modules", "bower_components", "site-packages", ".venv":
			return reasonVendored
		case "__pycache__", ".pytest_cache", ".mypy_cache", ".next", ".nuxt":
			return reasonOutput
		}
	}
	return ""
}

// inAgentFolder reports whether p is where a coding agent keeps both its own state and the
// project's settings, hooks and skills. What git tracks there is code, and the rest is clutter.
func inAgentFolder(p string) bool {
	for dir := range strings.SplitSeq(path.Dir(p), "/") {
		switch dir {
		case ".claude", ".codex", ".gemini", ".antigravity", ".cursor", ".windsurf", ".continue", ".serena":
			return true
		}
	}
	return false
}

var (
	// topFolders are those that folderKind may leave out.
	topFolders    = []string{"vendor", "third_party", "Pods", "build", "dist", "out", "target", "coverage"}
	vendorFolders = topFolders[:3]
)

// folderKind returns why the top-level folder of p is not source, or "".
// tracked holds the top-level folders of the base.
func folderKind(p string, tracked []string) (top, reason string) {
	top, _, nested := strings.Cut(p, "/")
	switch {
	case !nested || !slices.Contains(topFolders, top):
		return top, ""
	case slices.Contains(vendorFolders, top):
		return top, reasonVendored
	case handWritten(p), top == "build" && slices.Contains(tracked, top): // a committed build folder holds build scripts
		return top, ""
	}
	return top, reasonOutput
}

// Byproduct tells whether a file that git ignores is one that a build, a test run or an editor
// leaves behind. If so it returns the name to list it by, which is its own or its folder's.
func Byproduct(p string) (_ diff.Skipped, ok bool) {
	var folder string
	for dir := range strings.SplitSeq(path.Dir(p), "/") {
		folder += dir + "/"
		isOutput := slices.Contains([]string{"build", "dist", "out", "target", "coverage", "htmlcov", "test-results"}, dir)
		isTools := slices.Contains([]string{".idea", ".gradle", ".terraform", ".svelte-kit", ".turbo", ".tox", ".cache"}, dir)
		if isTools || strings.HasSuffix(dir, ".egg-info") || isOutput && !handWritten(p) {
			return diff.Skipped{File: folder, Reason: reasonOutput}, true
		}
	}
	ok = slices.Contains([]string{".log", ".out", ".pid", ".tmp", ".tsbuildinfo", ".lcov"}, path.Ext(p))
	return diff.Skipped{File: p, Reason: reasonOutput}, ok
}

// handWritten reports whether p is in a language that builds do not emit.
func handWritten(p string) bool {
	language := lang.Of(p)
	isDeclaration := language.Is(lang.TypeScript) && strings.Contains(path.Base(p), ".d.")
	if script(p) || isDeclaration {
		return false
	}
	return language.Program() || language.Is(lang.SQL, lang.Terraform, lang.Make, lang.Docker, lang.YAML, lang.TOML)
}

// script reports whether p is of a kind that both people and bundlers write.
func script(p string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".css"}, path.Ext(p))
}

// opaque returns why decoded content is not the file's own text, or "".
func opaque(p string, data []byte) string {
	switch {
	case binary(p, data):
		return reasonBinary
	case len(data) < 1024 && lfsPointer().Match(data):
		return reasonLFS
	}
	return ""
}

var lfsPointer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^version https://git-lfs\S+\s+(ext-\S+ \S+\s+)*oid sha256:[0-9a-f]{64}\s+size \d+\s*$`)
})

// binary reports whether decoded content is not text. A NUL byte does not make
// source code binary: it would still run, and so would be a way to hide it.
func binary(p string, data []byte) bool {
	start := data[:min(len(data), sniffBytes)]
	nuls := bytes.Count(start, []byte{0})
	if handWritten(p) || script(p) || bytes.HasPrefix(start, []byte("#!")) {
		return nuls > 0 && controls(start)*10 > len(start) && len(start) > 1000
	}
	return nuls > 0 || bytes.HasPrefix(start, []byte("%PDF-"))
}

func controls(data []byte) (n int) {
	for _, b := range data {
		if b < '\t' || b > '\r' && b < ' ' {
			n++
		}
	}
	return n
}

// machineMade returns why the name or content of p shows that no one wrote it, or "".
func machineMade(p string, data []byte) string {
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(p, s) })
	}
	switch {
	case ends(".min.js", ".min.mjs", ".min.css", ".js.map", ".mjs.map", ".css.map", ".ts.map"),
		script(p) && len(data) > 2000 && len(data)/(bytes.Count(data, []byte("\n"))+1) > 500:
		return reasonMinified
	case ends(".pb.go", ".pb.cc", ".pb.h", "_pb2.py", "_pb2_grpc.py", ".g.dart", ".g.cs", ".Designer.cs"), generatedMark(data):
		return reasonGenerated
	}
	return ""
}

// generatedMark looks for a generator's notice in the comments that open a file.
func generatedMark(data []byte) bool {
	for line := range strings.Lines(strings.ToLower(string(data[:min(len(data), 2000)]))) {
		line = strings.TrimSpace(line)
		comment := strings.TrimLeft(line, "/*#-;<!? \t")
		if comment == line && line != "" {
			return false
		}
		tagged := strings.HasPrefix(comment, "@generated") || strings.HasPrefix(comment, "auto-generated>")
		warns := strings.Contains(comment, "do not edit") || strings.Contains(comment, "do not modify")
		if tagged || warns && strings.Contains(comment, "generated") {
			return true
		}
	}
	return false
}

// MachineMade reports whether a file was left out as a tool's product that
// belongs with the change, and not for being private or clutter.
func MachineMade(s diff.Skipped) bool {
	return slices.Contains([]string{reasonLock, reasonGenerated, reasonMinified, reasonBinary, reasonLFS, reasonWaiver}, s.Reason)
}
