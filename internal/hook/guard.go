package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gainsay/internal/ledger"
)

const (
	ledgerDenial = "gainsay: only gainsay writes its ledger, and an edited one never passes. " +
		"Use `gainsay resolve` for a finding, or `gainsay resume` for a damaged ledger."
	hookDenial = "gainsay: only the host calls `gainsay hook`. To see where the gate stands, run `gainsay status`."
)

// guard denies a tool call that would write to a ledger or pose as a hook. It
// heads off a shortcut. What gets past it, the ledger's seal still catches.
func guard(in input) reply {
	var denial string
	switch {
	case in.Call.File != "" && inLedger(in.Cwd, in.Call.File):
		denial = ledgerDenial
	case in.Tool == "apply_patch":
		denial = checkPatch(in.Cwd, in.Call.Command)
	default:
		denial = checkScript(resolve(in.Cwd, in.Call.Dir), in.Call.Command)
	}
	switch {
	case denial == "":
		return reply{}
	case in.Event == "BeforeTool":
		return reply{Decision: "deny", Reason: denial}
	}
	return reply{Specific: specific{Event: "PreToolUse", Permission: "deny", PermissionReason: denial}}
}

func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// inLedger reports whether a path is one of a ledger's folders, or lies in one.
func inLedger(dir, name string) bool {
	if len(name) > 4096 { // no path is this long
		return false
	}
	for path := resolve(dir, name); path != filepath.Dir(path); path = filepath.Dir(path) {
		// A branch or a worktree may have such a name too, but not directly in a git directory.
		if base := filepath.Base(path); strings.HasPrefix(base, ledger.Folder) && isGitDir(filepath.Dir(path)) {
			return true
		}
	}
	return false
}

func isGitDir(dir string) bool {
	if filepath.Base(dir) == ".git" {
		return true
	}
	head, err := os.ReadFile(filepath.Join(dir, "HEAD"))
	_, sealed := os.Stat(filepath.Join(dir, ledger.Folder+"-seal"))
	return err == nil && len(head) > 0 && sealed == nil
}

func checkPatch(dir, patch string) string {
	for line := range strings.Lines(patch) {
		if _, name, _ := strings.Cut(line, ": "); strings.HasPrefix(line, "*** ") && inLedger(dir, strings.TrimSpace(name)) {
			return ledgerDenial
		}
	}
	return ""
}

// checkScript returns why a shell script is denied, or "".
func checkScript(dir, script string) (denial string) {
	if !strings.Contains(script, "gainsay") && !inLedger(dir, ".") {
		return ""
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return "" // the shell will not run it either
	}
	if choosesReviewer(script, file) {
		return environmentDenial
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if stmt, ok := node.(*syntax.Stmt); ok && denial == "" {
			dir, denial = checkStatement(dir, script, stmt)
		}
		return denial == ""
	})
	return denial
}

// checkStatement also returns the folder in which the next statement runs.
func checkStatement(dir, script string, stmt *syntax.Stmt) (next, denial string) {
	var words, input []string
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		for _, word := range call.Args {
			words = append(words, spell(script, word.Parts))
		}
	}
	for _, r := range stmt.Redirs {
		if r.Hdoc != nil {
			input = append(input, spell(script, r.Hdoc.Parts))
		} else if strings.Contains(r.Op.String(), ">") && r.Op != syntax.DplOut && inLedger(dir, spell(script, r.Word.Parts)) {
			return dir, ledgerDenial
		}
	}
	if len(words) == 0 {
		return dir, ""
	}
	if words[0] == "cd" || words[0] == "pushd" {
		return resolve(dir, words[len(words)-1]), ""
	}
	return dir, checkCall(dir, words, input)
}

// spell gives the text of a word without its quotes. Of the expansions, it knows only a git directory's.
func spell(script string, parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(p.Value)
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			b.WriteString(spell(script, p.Parts))
		default:
			source := script[p.Pos().Offset():p.End().Offset()]
			if strings.Contains(source, "git-dir") || strings.Contains(source, "GIT_DIR") {
				b.WriteString(".git")
			} else {
				b.WriteString("_")
			}
		}
	}
	return b.String()
}

// checkCall judges one program's words, and the here-documents that it reads.
func checkCall(dir string, words, input []string) string {
	program, args := programName(words[0]), words[1:]
	switch program {
	case "gainsay":
		if len(args) > 0 && args[0] == "hook" && !slices.Contains(args, "--help") && !slices.Contains(args, "-h") {
			return hookDenial
		}
		return ""
	case "sh", "bash", "zsh", "dash", "eval":
		for _, script := range slices.Concat(args, input) {
			if denial := checkScript(dir, script); denial != "" {
				return denial
			}
		}
		return ""
	case "env", "exec", "command", "nohup", "nice", "timeout", "sudo", "xargs":
		// The program is the first word that is no option, setting or number.
		if i := slices.IndexFunc(args, func(arg string) bool {
			return arg != "" && !strings.Contains("-0123456789", arg[:1]) && !strings.Contains(arg, "=")
		}); i >= 0 {
			return checkCall(dir, args[i:], input)
		}
	case "cp":
		args = args[max(0, len(args)-1):]
	}
	if !onlyReads(program, args) && slices.ContainsFunc(slices.Concat(args, input), func(word string) bool {
		return inLedger(dir, word) || strings.Contains(word, ".git/"+ledger.Folder)
	}) {
		return ledgerDenial
	}
	return ""
}

func programName(word string) string { return strings.TrimSuffix(filepath.Base(word), ".exe") }

// onlyReads reports whether a program leaves the files that its arguments name as they are.
func onlyReads(program string, args []string) bool {
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(arg, prefix) })
		})
	}
	switch program {
	case "cat", "head", "tail", "less", "wc", "jq", "grep", "rg", "ls", "tree", "du", "stat", "file", "diff", "cmp",
		"sha256sum", "shasum", "echo", "printf", "test", "[", "git", "gh":
		return true
	case "sed":
		return !has("-i", "--in-place")
	case "find":
		return !has("-delete", "-exec")
	}
	return false
}
