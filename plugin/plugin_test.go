package plugin_test

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/cli"
	"gainsay/plugin"
)

// commandsIn returns the commands that follow the word gainsay wherever mention matches.
func commandsIn(text, mention string) (commands []string) {
	for _, command := range cli.Model().Children {
		if regexp.MustCompile(mention + "gainsay " + command.Name + `\b`).MatchString(text) {
			commands = append(commands, command.Name)
		}
	}
	return commands
}

// nextSteps returns the commands that the program can print as the one to run next.
func nextSteps(t *testing.T) []string {
	var source strings.Builder
	internal := os.DirFS("../internal")
	err := fs.WalkDir(internal, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		data, err := fs.ReadFile(internal, name)
		source.Write(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return commandsIn(source.String(), `("|Next: )`)
}

func TestSkillsAllowWhatTheyAreToldToRun(t *testing.T) {
	forAPerson := []string{"waive", "abandon", "trust", "setup"}
	// These publish or write files, so Claude Code asks first unless the user chose the skill.
	needApproval := []string{"commit", "pr", "report", "hook", "mcp"}
	steps := slices.DeleteFunc(nextSteps(t), func(command string) bool { return slices.Contains(needApproval, command) })
	if !slices.Contains(steps, "assess") {
		t.Fatalf("the next steps found are only %q", steps)
	}
	skills, _ := fs.Glob(plugin.Files, "skills/*/SKILL.md")
	if len(skills) == 0 {
		t.Fatal("there are no skills")
	}
	for _, name := range skills {
		data, _ := plugin.Files.ReadFile(name)
		head, body, _ := strings.Cut(string(data), "\n---\n")
		named := commandsIn(body, "(`|\n    )")
		if strings.Contains(body, "`Next:`") || strings.Contains(body, "gainsay:review skill") || strings.Contains(name, "/pr/") {
			named = append(named, steps...)
		}
		for _, command := range named {
			allowed := strings.Contains(head, "Bash(gainsay "+command+" *)")
			modelMayInvoke := !strings.Contains(head, "disable-model-invocation: true")
			mustAsk := slices.Contains(forAPerson, command) || modelMayInvoke && slices.Contains(needApproval, command)
			if allowed == mustAsk {
				t.Errorf("%s: `gainsay %s` is allowed: %t", name, command, allowed)
			}
		}
	}
}
