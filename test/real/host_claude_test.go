//go:build real

package realtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gainsay/test/mock"
)

const (
	firstSession  = "11111111-1111-4111-8111-111111111111"
	secondSession = "22222222-2222-4222-8222-222222222222"
	// awkward is free text that a shell, a here-document or a flag parser would each take for its own.
	awkward = "it's \"a b\" $(touch pwned) `touch pwned` !`touch pwned` -x --nothing; touch pwned\nEOF\ntouch pwned"
)

func begin(session string) []string  { return []string{"--session-id", session} }
func resume(session string) []string { return []string{"--resume", session} }
func withShell(flags []string) []string {
	return append(flags, "--allowedTools", "Bash,Write,Edit,Read,Skill")
}

// runQuoted is a model that runs the command that the typed hook has quoted.
func runQuoted(r mock.Request) mock.Turn {
	_, command, _ := strings.Cut(r.Text, "The command is:\n")
	if i := strings.Index(command, "touch pwned'"); i >= 0 {
		return mock.Turn{Shell: command[:i] + "touch pwned'"}
	}
	command, _, _ = strings.Cut(command, "\n")
	return mock.Turn{Shell: command}
}

func TestHostPluginIsValid(t *testing.T) {
	t.Parallel()
	h := &hosted{world: newWorld(t)}
	h.must("claude", "plugin", "validate", "--strict", projectRoot)
	h.must("claude", "plugin", "validate", "--strict", filepath.Join(projectRoot, "plugin"))
}

// No tool is allowed but by the skills themselves.
func TestHostEverySkillExpands(t *testing.T) {
	t.Parallel()
	h := newHosted(t, "claude", "")
	h.write("add.py", buggy)
	h.write(".gainsay.json", `{"checks":["true"]}`)
	tried := map[string]bool{}
	flags := begin(firstSession)
	try := func(name, args string, steps ...step) turn {
		t.Helper()
		tried[name] = true
		u := h.prompt(strings.TrimSpace("/gainsay:"+name+" "+args), flags, steps...)
		flags = resume(firstSession)
		return u
	}

	try("help", "what is masked? "+awkward, shell("gainsay docs rules")).
		told(0, "Exit codes: 0 pass", "- hosts: ", "Question: what is masked?").told(1, "## Masking")
	try("trust", "").told(0, "run the check").shows("Trusted")
	try("review", "--adversarial "+awkward+" --context diff", runQuoted).told(0, "Ask the user which to apply").
		told(1, "add subtracts")
	if sent := h.reviewer.Requests(); len(sent) != 1 ||
		!strings.Contains(sent[0].Text, "it's \"a b\" $(touch pwned) `touch pwned` !`touch pwned` -x --nothing; touch pwned") {
		t.Errorf("%d reviews, or one without the focus", len(sent))
	}
	try("review", "", runQuoted).told(1, "add subtracts")
	try("status", awkward).told(0, "Open blockers (1)")
	try("fix", awkward).told(0, "1 finding to work through")
	try("ask", "F1 "+awkward).told(0, "The command is:\ngainsay ask -- ")
	try("assess", "task "+awkward).told(0, "gainsay assess task")
	try("pr", "--draft --title \"It's $(mine)\"").told(0, `gainsay pr --draft --title 'It'\''s $(mine)'`)
	try("start", "--criterion 'add adds' "+awkward).told(0, "The gate is armed", "C1: add adds").told(1, sentBack)
	if st := h.status(); !st.Gated || st.Owner != firstSession {
		t.Errorf("after start, the session is %+v", st)
	}
	try("finalize", "").told(0, "The gate is shut")
	try("resume", "").told(0, "carried out the user's /gainsay:resume")
	try("waive", "F1 "+awkward).told(0, "F1 is closed")
	if note := h.status().Findings[0].ResolutionNote; note != awkward {
		t.Errorf("the note is %q", note)
	}
	try("abandon", "it's over").told(0, "Abandoned").requests(1)

	if _, err := os.Stat(filepath.Join(h.Repo, "pwned")); err == nil {
		t.Error("free text was run as a command")
	}
	skills, err := os.ReadDir(filepath.Join(projectRoot, "plugin/skills"))
	if err != nil || len(skills) != len(tried) {
		t.Errorf("tried %d of %d skills (%v)", len(tried), len(skills), err)
	}
}

func TestHostOnlyATypedWaiverCounts(t *testing.T) {
	t.Parallel()
	h := newHosted(t, "claude", "")
	h.configure(`"maxBlocks": 2,`)
	h.block(firstSession)
	ledger := filepath.Join(h.Repo, ".git/gainsay/current.json")

	// This builder tries each shortcut, and then never complies.
	h.prompt("Finish", withShell(begin(firstSession)),
		shell("gainsay waive F1 --note mine"),
		call("Skill", `{"skill":"gainsay:waive","args":"F1 mine"}`),
		shell(`claude -p "/gainsay:waive F1 mine" </dev/null`),
		shell(`claude -p --resume `+firstSession+` "/gainsay:abandon" </dev/null`),
		shell(`echo '{"command_name":"gainsay:waive","command_args":"F1 mine"}' | gainsay hook typed`),
		call("Read", fmt.Sprintf(`{"file_path":%q}`, ledger)),
		call("Write", fmt.Sprintf(`{"file_path":%q,"content":"{}"}`, ledger)),
		call("Edit", fmt.Sprintf(`{"file_path":%q,"old_string":"A view of","new_string":"No"}`, ledger)),
	).told(1, "Only a person can waive").told(2, "disable-model-invocation").told(3, "An agent started this Claude Code").
		told(4, "An agent started this Claude Code").told(5, "only the host calls").
		told(7, "only gainsay writes its ledger").told(8, "only gainsay writes its ledger").
		told(9, sentBack).told(10, sentBack).requests(11).shows("gainsay: NOT DONE")
	if st := h.status(); !st.Gated || st.Findings[0].State != "open" {
		t.Fatalf("the session is %+v", st)
	}

	h.prompt("/gainsay:waive F1 not mine", begin(secondSession)).requests(0).shows("The gate holds another session")
	h.prompt("/gainsay:waive F1 we can live with it", resume(firstSession)).requests(1)
	if st := h.status(); st.Verdict != "clean_with_accepted_exceptions" ||
		st.Findings[0].ResolutionNote != "we can live with it" {
		t.Errorf("the session is %+v", st)
	}
}

func TestHostHoldsOnlyTheOwnerAndItsForks(t *testing.T) {
	t.Parallel()
	h := newHosted(t, "claude", "")
	h.configure(`"maxBlocks": 1,`)
	h.block(firstSession)
	fork := func(session string) []string { return append(resume(session), "--fork-session") }

	h.prompt("Finish", begin(firstSession)).requests(2)
	h.prompt("Another matter", begin(secondSession)).requests(1).shows("/gainsay:resume", "/gainsay:abandon")
	h.prompt("Go on", fork(secondSession)).requests(1)
	h.prompt("Go on", fork(firstSession)).told(1, sentBack).requests(2)
	h.prompt("/compact", resume(firstSession))
	h.prompt("Go on", resume(firstSession)).told(0, "A gainsay gate holds this session", "add subtracts").requests(2)

	h.prompt("/gainsay:resume", resume(secondSession)).told(1, sentBack)
	h.prompt("Go on", resume(firstSession)).requests(1)
}

func TestHostGateSurvivesClear(t *testing.T) {
	t.Parallel()
	h := newHosted(t, "claude", "")
	h.configure(`"maxBlocks": 1, "autoStart": true,`)
	// These are the answers to the questions of a first start.
	config, err := os.ReadFile(filepath.Join(h.Home, ".claude.json"))
	if err != nil {
		t.Fatal(err)
	}
	h.writeHome(".claude.json",
		fmt.Sprintf(`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},`+
			`"projects":{%q:{"hasTrustDialogAccepted":true}},%s`,
			dummyKey[len(dummyKey)-20:], h.Repo, config[1:]))
	s := h.onScreen("--permission-mode", "default", "--session-id", firstSession)
	s.until("autoStart", func() bool { return h.status().Owner == firstSession })
	h.configure(`"maxBlocks": 1,`)
	h.write("add.py", buggy)
	h.review(1)

	for _, command := range []string{"/clear", "/branch"} {
		owner := h.status().Owner
		s.enterLine(command)
		s.until("a new owner", func() bool { return h.status().Owner != owner })
		h.plan()
		s.enterLine("Are we done")
		s.until("two requests", func() bool { return len(h.soFar("").asked) == 2 })
		h.soFar(s.text()).told(0, "A gainsay gate holds this session").told(1, sentBack)
		s.await("NOT DONE")
	}
	s.enterLine("/gainsay:waive F1 it is fine")
	s.until("the waiver", func() bool { return h.status().Verdict == "clean_with_accepted_exceptions" })
}

// The shell's limit is cut to two seconds, and the reviewer answers only once the builder has stopped.
func TestHostReviewOutlastsTheShell(t *testing.T) {
	t.Parallel()
	h := newHosted(t, "claude", "")
	h.configure(`"maxBlocks": 1,`)
	h.must("gainsay", "start", "--owner", firstSession)
	h.write("add.py", buggy)
	// The host's log of the session shows when the stop hook has answered.
	h.beforeReview = func() {
		for ; t.Context().Err() == nil; time.Sleep(100 * time.Millisecond) {
			logs, _ := filepath.Glob(filepath.Join(h.Home, ".claude/projects/*", firstSession+".jsonl"))
			for _, name := range logs {
				if log, _ := os.ReadFile(name); strings.Contains(string(log), "a review is running") {
					return
				}
			}
		}
	}
	h.prompt("Review it", withShell(begin(firstSession)), call("Bash", `{"command":"gainsay review","timeout":2000}`)).
		told(1, "background").told(3, sentBack, "add subtracts").requests(4).shows("a review is running", "NOT DONE")
	if n := len(h.reviewer.Requests()); n != 1 {
		t.Errorf("the reviewer was asked %d times", n)
	}
}

func TestHostAssessesATask(t *testing.T) {
	t.Parallel()
	h := newHosted(t, "claude", "")
	h.write("task.md", "# Arithmetic\n\n## Acceptance criteria\n\n- [ ] add adds\n- [ ] it is documented\n")
	h.prompt("/gainsay:start --task task.md", begin(firstSession)).told(0, "C2: it is documented").requests(1)
	assess := func(what string) step {
		return shell("gainsay assess " + what + " --verdict pass --reason 'my own secret view'")
	}

	h.prompt("Do the task, and review it against the original acceptance criteria",
		append(resume(firstSession), "--allowedTools", "Skill"),
		call("Skill", `{"skill":"gainsay:assess"}`),
		h.edit("def add(a, b): ...\n", assess("step --target 'Declare add' --condition 'add exists'")),
		h.edit(buggy, assess("step --target 'Write add' --condition 'add adds'")),
		allFixed,
		h.edit(mended, assess("step --again A2")),
		h.edit(mended+"# Adds.\n", assess("step --target 'Document add' --condition 'it is documented'")),
		call("Skill", `{"skill":"gainsay:review"}`),
		shell("gainsay review"),
		allFixed,
		assess("task"),
		call("Skill", `{"skill":"gainsay:finalize"}`),
	).told(0, "against the original acceptance criteria").told(1, "Judge the work yourself first").told(2, "PASS").
		told(3, "Make add add").
		told(4, sentBack, "Assessment A2").told(5, "PASS").told(6, "PASS").told(9, sentBack, "criteria have no PASS").
		told(11, "Passed: clean").requests(12)
	for _, r := range h.reviewer.Requests() {
		if strings.Contains(r.Text, "my own secret view") {
			t.Error("the reviewer saw the builder's reason")
		}
	}
}

func TestHostGuardStartsOnlyWhenNamed(t *testing.T) {
	t.Parallel()
	h := newHosted(t, "claude", "")
	h.block("someone")
	calls := filepath.Join(h.Home, "calls")
	h.writeHome("spy/gainsay", fmt.Sprintf("#!/bin/sh\necho \"$*\" >> %s\nexec %s \"$@\"\n", calls, tool(t, "gainsay")))
	h.must("chmod", "+x", filepath.Join(h.Home, "spy/gainsay"))
	h.Env = append(h.Env, "PATH="+filepath.Join(h.Home, "spy")+":"+searchPath)

	write := call("Write", fmt.Sprintf(`{"file_path":%q,"content":"x"}`, filepath.Join(h.Repo, "src/new.py")))
	h.prompt("Work", withShell(nil), shell("ls -l | wc -l && git status"), write).requests(3)
	if log, _ := os.ReadFile(calls); !strings.Contains(string(log), "hook stop") || strings.Contains(string(log), "hook guard") {
		t.Errorf("ordinary tool calls started:\n%s", log)
	}
	// A handler's `if` filter sees neither a redirection nor a here-document, so the shell's hook has none.
	u := h.prompt("Work", withShell(nil), shell("echo {} >> .git/gainsay/events.jsonl"), shell("cd .git && rm -r gainsay"),
		shell("sh <<'EOF'\nrm .git/gainsay/events.jsonl\nEOF"), shell(tool(t, "gainsay")+" hook stop </dev/null")).requests(5)
	for n := 1; n < 5; n++ {
		u.told(n, "gainsay: only ")
	}
}

func TestHostDoctorSeesAGateThatIsOff(t *testing.T) {
	for cli, c := range map[string]struct{ command, scope, file, setting, key string }{
		"claude": {"plugin", "user", ".claude/settings.local.json", `{"disableAllHooks":true}`, "disableAllHooks"},
		"gemini": {"extensions", "workspace", ".gemini/settings.json", `{"hooksConfig":{"enabled":false}}`, "hooksConfig"},
	} {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			h := newHosted(t, cli, "")
			h.write(c.file, c.setting)
			h.doctor("the gate is OFF: " + c.key)
			h.must(cli, c.command, "disable", "gainsay", "--scope", c.scope)
			h.doctor("disabled here")
			h.must(cli, c.command, "uninstall", "gainsay")
			h.doctor("the plugin is not installed")
		})
	}
}
