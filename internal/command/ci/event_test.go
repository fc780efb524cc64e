package ci

import (
	"strings"
	"testing"
)

func FuzzParseEvent(f *testing.F) {
	const pull = `"pull_request": {"number": 7, "base": {"sha": "ab12"}, "head": {"sha": "cd34"}, "labels": [{"name": "waive"}]}`
	const queue = `"merge_group": {"head_ref": "refs/heads/gh-readonly-queue/main/pr-7-ab12",
		"base_sha": "ab12", "head_sha": "cd34"}`
	const labeled = `"action": "labeled", "label": {"name": "waive"}`
	for _, members := range []string{pull, queue, labeled + "," + pull, labeled + "," + queue} {
		seed := "{" + members + "}"
		if e, ok := parseEvent([]byte(seed)); !ok || e.Pull.Number != 7 {
			f.Errorf("%s is not read as an event of pull request 7", seed)
		}
		f.Add([]byte(seed))
	}
	f.Add([]byte(`{"pull_request": {"number": -1, "base": {"sha": "--all"}, "head": {"sha": "HEAD"}}}`))
	f.Add([]byte(`null`))
	f.Fuzz(func(t *testing.T, data []byte) {
		e, ok := parseEvent(data)
		if !ok {
			return
		}
		notHex := func(r rune) bool { return !strings.ContainsRune("0123456789abcdef", r) }
		for _, id := range []string{e.Pull.Base.SHA, e.Pull.Head.SHA} {
			if id == "" || strings.ContainsFunc(id, notHex) {
				t.Errorf("git would be given %q as a commit", id)
			}
		}
		if e.Pull.Number < 0 {
			t.Errorf("the pull request's number is %d", e.Pull.Number)
		}
		if e.addsLabel("") || e.Queue != nil && e.addsLabel(e.Label.Name) {
			t.Error("the event waives, though no label may or nobody has put it on")
		}
	})
}
