package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"gainsay/internal/disk"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
)

const (
	// pidEnv is set by the plugin's hook commands, whose shell stands between the host and gainsay.
	pidEnv = "GAINSAY_HOST_PID"
	// remembered bounds each list of a family.
	remembered = 32
)

// family is what the hooks know of the agent sessions around one gate.
//
// After /clear or a fork, a host sends a new session id and not the old one. Two
// things link them: the host's process, and a fork's copy of the conversation.
// The older session stays in the family, because it can run on or be resumed.
type family struct {
	Gate string `json:"gate"`
	// Held are the owner, and the sessions that it came from or gave rise to.
	Held []string `json:"held"`
	// Forks began in processes of their own, and have not been traced yet.
	Forks []string `json:"forks"`
	// Visits has the latest session of each host process.
	Visits []visit `json:"visits"`

	armed  *armed
	stored string
}

type visit struct {
	Process string `json:"process"`
	Session string `json:"session"`
	Ended   bool   `json:"ended"`
}

func process(in input) string {
	if os.Getenv("CLAUDE_CODE_SESSION_ID") == in.SessionID && os.Getenv("CLAUDE_PID") != "" {
		return os.Getenv("CLAUDE_PID")
	}
	return cmp.Or(os.Getenv(pidEnv), strconv.Itoa(os.Getppid()))
}

// processKey names the host's process in the place of a session, so that the next session there finds the gates of the last.
func processKey(in input) string { return "process " + process(in) }

// takesOver reports whether the session begins where another left off.
func (in input) takesOver() bool { return in.Source == "clear" || in.Source == "fork" }

func (f *family) file() string { return filepath.Join(f.armed.ledger.Cache(), "agents.json") }

// familyOf returns the family of a gate. One that cannot be read begins again with the owner.
func familyOf(g *armed) *family {
	f := &family{armed: g}
	data, err := os.ReadFile(f.file())
	if err != nil || json.Unmarshal(data, f) != nil || f.Gate != g.summary.Session {
		f = &family{armed: g, Gate: g.summary.Session}
	}
	if owner := g.summary.Owner.ID; !f.holds(owner) {
		f.Held = []string{owner}
	}
	f.stored = string(data)
	return f
}

// save is best effort: without the file, the gate still holds its owner.
func (f *family) save() {
	f.Held, f.Forks, f.Visits = latest(f.Held), latest(f.Forks), latest(f.Visits)
	if data, err := json.Marshal(f); err == nil && string(data) != f.stored && os.MkdirAll(filepath.Dir(f.file()), 0o700) == nil {
		_ = disk.Replace(f.file(), data)
	}
}

func latest[T any](list []T) []T { return list[max(0, len(list)-remembered):] }

func (f *family) holds(session string) bool { return slices.Contains(f.Held, session) }

// admits is holds, but first takes in a session that takes over from a held one in the same process.
func (f *family) admits(ctx context.Context, in input) bool {
	heldHere := func(v visit) bool { return v.Process == process(in) && f.holds(v.Session) }
	if in.takesOver() && slices.ContainsFunc(f.Visits, heldHere) {
		f.greet(ctx, in)
		f.save()
		ledger.Remember(in.SessionID, f.armed.place.Root)
	}
	return f.holds(in.SessionID)
}

// see records the session that a host's process is in, and returns the one that it was in before.
func (f *family) see(in input, ended bool) (before string) {
	now := visit{process(in), in.SessionID, ended}
	if i := slices.IndexFunc(f.Visits, func(v visit) bool { return v.Process == now.Process }); i >= 0 {
		before, f.Visits[i] = f.Visits[i].Session, now
	} else {
		f.Visits = append(f.Visits, now)
	}
	return before
}

// whereabouts reports whether a held session was ever seen, and whether one may still be running.
func (f *family) whereabouts() (seen, live bool) {
	for _, v := range f.Visits {
		if f.holds(v.Session) {
			seen, live = true, live || !v.Ended
		}
	}
	return seen, live
}

// greet places a session that has just started.
func (f *family) greet(ctx context.Context, in input) {
	seen, _ := f.whereabouts()
	before := f.see(in, false)
	switch {
	case f.holds(in.SessionID), !in.takesOver():
	case before == "" && in.Source == "fork":
		f.Forks = append(f.Forks, in.SessionID) // its transcript is not written yet
	case before == "" && !seen, before != "" && f.holds(before):
		f.Held = append(f.Held, in.SessionID)
		// If the ledger is damaged, the family alone holds the new session.
		f.armed.record(ctx, func(s *gate.Session) {
			if f.holds(s.Owner.ID) {
				s.SetOwner(in.owner())
			}
		})
	}
}

// trace settles whether a fork is the family's. It is, unless its conversation is known to be another.
func (f *family) trace(in input) {
	i := slices.Index(f.Forks, in.SessionID)
	if i < 0 {
		return
	}
	f.Forks = slices.Delete(f.Forks, i, i+1)
	first := firstMessage(in.Transcript)
	if first == "" || slices.ContainsFunc(f.Held, func(session string) bool {
		return firstMessage(filepath.Join(filepath.Dir(in.Transcript), filepath.Base(session)+".jsonl")) == first
	}) {
		f.Held = append(f.Held, in.SessionID)
	}
}

// firstMessage returns the id of the first message in one of Claude Code's transcripts, or "".
func firstMessage(transcript string) string {
	file, err := os.Open(transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	var row struct {
		UUID string `json:"uuid"`
	}
	for rows := json.NewDecoder(io.LimitReader(file, maxInputBytes)); row.UUID == ""; {
		if rows.Decode(&row) != nil {
			break
		}
	}
	return row.UUID
}

// member notes a visit by the session that sent in, and reports whether it is of the owner's family.
func (g *armed) member(in input, ended bool) bool {
	if in.SessionID == "" {
		return false
	}
	f := familyOf(g)
	defer f.save()
	f.see(in, ended)
	f.trace(in)
	if f.holds(in.SessionID) {
		ledger.Remember(in.SessionID, g.place.Root)
		ledger.Remember(processKey(in), g.place.Root)
	}
	return f.holds(in.SessionID)
}

// visitGate notes a visit to each of the session's gates. No one reads a failure here.
func visitGate(ctx context.Context, in input, ended bool) {
	gates, _ := hauntsOf(ctx, in).gates(ctx, in)
	for _, g := range gates {
		g.member(in, ended)
	}
}
