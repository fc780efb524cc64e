//go:build unix

package script

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// manual returns the text of the README and of each page, by file name.
func manual(t *testing.T) map[string]string {
	names, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	pages := map[string]string{}
	for _, name := range append(names, "../../README.md") {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(data)
	}
	return pages
}

// fenced matches a code block, and captures its language and its text.
var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

// world is what the examples take for granted: a branch with a change, a remote, a task file and an archived session.
const world = `
git init -q --bare $WORK/origin.git
git remote add origin $WORK/origin.git
git push -q origin main
git switch -qc topic
write a.py 'a = 1'
gainsay review --all
gainsay review
write issue.md '- [ ] It works'
`

// shellExample turns the gainsay commands of a block into a script. A command
// must exit with the code that its comment gives, or else with 0.
func shellExample(block string) (script string) {
	stated := regexp.MustCompile(`# exit (\d)`)
	for line := range strings.Lines(strings.ReplaceAll(block, "\\\n", "")) {
		line = strings.NewReplacer("go run ./cmd/gainsay", "gainsay", "GAINSAY_CONFIG=/etc/gainsay.json ", "",
			"SESSION", `$(basename $(ls .git/gainsay/archive/*.jsonl | head -n 1) .jsonl)`).Replace(strings.TrimSpace(line))
		code := "0"
		if m := stated.FindStringSubmatch(line); m != nil {
			code = m[1]
		}
		switch {
		case line == "# ... the work ...":
			script += "write b.py 'b = 1  # BUG'\n"
		case line == "# ... the fix ...":
			script += "write b.py 'b = 2'\n"
		case strings.HasPrefix(line, "gainsay pr"): // the real suite takes it further, with gh
			script += "! exec sh -c '" + line + "'\nstderr 'gh'\n"
		case strings.HasPrefix(line, "gainsay "):
			script += fmt.Sprintf("exec sh -c 'eval \"$0\"; test $? = %s' '%s'\n", code, strings.ReplaceAll(line, "'", "''"))
		}
	}
	return script
}

func TestExamplesInTheManual(t *testing.T) {
	dir := t.TempDir()
	for name, page := range manual(t) {
		for i, m := range fenced.FindAllStringSubmatch(page, -1) {
			var script string
			if m[1] == "sh" && shellExample(m[2]) != "" {
				script = world + shellExample(m[2])
			} else if strings.HasPrefix(m[1], "json") && strings.Contains(m[2], `"backend"`) {
				script = "gainsay review --with rules\n! stderr .\n-- home/example.json --\n" + m[2]
				script = "env GAINSAY_CONFIG=$WORK/home/example.json\n" + script
			} else {
				continue
			}
			file := filepath.Join(dir, fmt.Sprintf("%s-%d.txtar", strings.TrimSuffix(filepath.Base(name), ".md"), i+1))
			if err := os.WriteFile(file, []byte(script), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	testscript.Run(t, testscript.Params{Dir: dir, Setup: setup, Cmds: commands})
}

// TestTutorial runs all of the tutorial's commands in one shell. They must print what it shows, where "…" is any text.
func TestTutorial(t *testing.T) {
	var typed, shown strings.Builder
	for _, m := range fenced.FindAllStringSubmatch(manual(t)["../../docs/tutorial.md"], -1) {
		for line := range strings.Lines(m[2]) {
			if command, isCommand := strings.CutPrefix(line, "$ "); isCommand || m[1] == "sh" {
				typed.WriteString(command)
			} else {
				shown.WriteString(line)
			}
		}
	}
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o600); err != nil {
		t.Fatal(err)
	}
	shell := exec.Command("sh", "-c", typed.String())
	shell.Dir, shell.Env = home, []string{"PATH=" + bin, "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := shell.CombinedOutput()
	want := regexp.MustCompile(`(?s)\A` + strings.ReplaceAll(regexp.QuoteMeta(shown.String()), "…", ".*") + `\z`)
	if err != nil || !want.Match(out) {
		t.Errorf("the tutorial shows:\n%s\nits commands print (error: %v):\n%s", &shown, err, out)
	}
}

func TestLinksInTheManual(t *testing.T) {
	pages := manual(t)
	link := regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`)
	heading := regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for name, page := range pages {
		for _, m := range link.FindAllStringSubmatch(page, -1) {
			target := name
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(name), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			if m[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(h []string) bool {
				return "#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == m[2]
			}) {
				t.Errorf("%s: %s has no heading %s", name, target, m[2])
			}
		}
	}
}
