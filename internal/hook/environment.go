package hook

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const environmentDenial = "gainsay: the user chooses who reviews, and a variable in this command would change that. " +
	"Run it without the variable, or ask the user to run it in a terminal of their own."

// reviewerVariables move the user's settings, or choose a reviewer's model.
var reviewerVariables = []string{
	"GAINSAY_CONFIG", "XDG_CONFIG_HOME", "HOME", "USERPROFILE", "APPDATA", "AppData",
	"CODEX_HOME",
	"CLAUDE_CONFIG_DIR", "ANTHROPIC_MODEL",
	"GEMINI_CLI_HOME", "GEMINI_MODEL",
	"COPILOT_HOME", "COPILOT_MODEL",
	"OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT", "OPENCODE_CONFIG_DIR",
	"OLLAMA_HOST",
}

// choosesReviewer reports whether a script sets one of reviewerVariables, and then has gainsay pick or ask a reviewer.
// The program itself cannot tell such a variable from one that the user has exported.
func choosesReviewer(script string, file *syntax.File) bool {
	set := false
	for node := range syntax.Preorder(file) {
		switch n := node.(type) {
		case *syntax.DeclClause:
			set = set || slices.ContainsFunc(n.Args, assignsReviewer)
		case *syntax.CallExpr:
			assigns := slices.ContainsFunc(n.Assigns, assignsReviewer)
			set = set || assigns && len(n.Args) == 0
			for i, arg := range n.Args {
				word := spell(script, arg.Parts)
				runsCommand := programName(word) == "gainsay" && i+1 < len(n.Args)
				if (set || assigns) && runsCommand && needsReviewer(spell(script, n.Args[i+1].Parts)) {
					return true
				}
				name, _, _ := strings.Cut(word, "=") // as env takes it
				assigns = assigns || slices.Contains(reviewerVariables, name)
			}
		}
	}
	return false
}

func assignsReviewer(a *syntax.Assign) bool {
	return a.Name != nil && slices.Contains(reviewerVariables, a.Name.Value)
}

func needsReviewer(command string) bool {
	return slices.Contains([]string{"start", "review", "assess", "pr"}, command)
}
