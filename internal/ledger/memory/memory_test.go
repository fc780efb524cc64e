package memory

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
)

var terms = Terms{Seats: []gate.Voucher{{ID: "model", Effort: "high"}}}

func edit(path, from, to string) Edit {
	return Edit{From: Version{Path: path, ID: from}, To: Version{Path: path, ID: to}, Lines: 1}
}

// failing returns a review of some edits that left one finding open.
func failing(edits ...Edit) Review {
	open := []finding.Finding{{Fingerprint: "bug", Title: "A bug"}}
	return Review{Entry: Entry{Time: time.Now()}, Terms: terms, Edits: edits, Open: open}
}

func recallOf(m Memory, edits ...Edit) Recalled {
	q := Query{Terms: terms, Edits: edits, Wanted: map[string]bool{}}
	q.Now = func([]string) map[string]Version { return nil }
	q.Stored = func([]string) map[string]bool { return nil }
	for _, e := range edits {
		q.Wanted[e.To.Path] = true
	}
	return m.Recall(q)
}

func remember(t testing.TB, m Memory, r Review) {
	t.Helper()
	if err := m.Remember(t.Context(), r); err != nil {
		t.Fatal(err)
	}
}

func TestAFindingOnOneWayIsKeptThoughAnotherIsClean(t *testing.T) {
	m := At(t.TempDir())
	remember(t, m, Review{Entry: Entry{Time: time.Now()}, Terms: terms, Edits: []Edit{edit("a", "0", "1")}})
	remember(t, m, failing(edit("a", "1", "2")))
	remember(t, m, Review{Entry: Entry{Time: time.Now()}, Terms: terms, Edits: []Edit{edit("a", "0", "2")}})
	if got := recallOf(m, edit("a", "0", "2")); !got.Covered["a"] || len(got.Findings) != 1 {
		t.Errorf("got %+v", got)
	}
	if got := recallOf(m, edit("a", "0", "1")); !got.Covered["a"] || len(got.Findings) != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestEffortMayOnlyBeHigher(t *testing.T) {
	for effort, want := range map[string]bool{"low": true, "high": true, "xhigh": false, "": false, "odd": false} {
		if got := terms.Meets(Terms{Seats: []gate.Voucher{{ID: "model", Effort: effort}}}); got != want {
			t.Errorf("high meets %q: %t", effort, got)
		}
	}
}

func TestDamageNeverCoversAnEditWithoutItsFinding(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		m := At(t.TempDir())
		remember(t, m, failing(edit("a", "0", "1")))
		files, _ := filepath.Glob(filepath.Join(m.dir, "*", "*"))
		name := files[random.IntN(len(files))]
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if at := random.IntN(len(data)); seed%2 == 0 {
			data = data[:at]
		} else {
			data[at] ^= 1 << random.IntN(8)
		}
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := recallOf(m, edit("a", "0", "1")); got.Covered["a"] {
			t.Fatalf("seed %d: a damaged memory gave %+v", seed, got)
		}
		remember(t, m, failing(edit("a", "0", "1")))
		if got := recallOf(m, edit("a", "0", "1")); !got.Covered["a"] || len(got.Findings) != 1 {
			t.Fatalf("seed %d: after the damage, a new review gave %+v", seed, got)
		}
	}
}

func TestAnOlderCleanReviewDoesNotStandInForADamagedOne(t *testing.T) {
	m := At(t.TempDir())
	change := edit("a", "0", "1")
	remember(t, m, Review{Entry: Entry{Time: time.Now().Add(-time.Hour)}, Terms: terms, Edits: []Edit{change}})
	remember(t, m, failing(change))
	if err := os.Truncate(filepath.Join(m.reviewsDir(), m.IDs()[0]), 10); err != nil {
		t.Fatal(err)
	}
	if got := recallOf(m, change); got.Covered["a"] {
		t.Errorf("got %+v", got)
	}
	remember(t, m, failing(change))
	if got := recallOf(m, change); !got.Covered["a"] {
		t.Errorf("the damage costs more than one review: %+v", got)
	}
}

func TestPruningKeepsTheNewest(t *testing.T) {
	m := At(t.TempDir())
	for i := range 10 {
		remember(t, m, failing(edit(strconv.Itoa(i), "0", "1")))
	}
	if err := m.prune(3, maxBytes); err != nil {
		t.Fatal(err)
	}
	for i := range 10 {
		if path := strconv.Itoa(i); recallOf(m, edit(path, "0", "1")).Covered[path] != (i >= 7) {
			t.Errorf("review %d is wrongly kept or lost", i)
		}
	}
	if err := m.prune(maxReviews, 1); err != nil {
		t.Fatal(err)
	}
	if left, _ := filepath.Glob(filepath.Join(m.dir, "*", "*")); len(left) > 0 {
		t.Errorf("with no room, these are left: %q", left)
	}
}

const writerEnv = "GAINSAY_TEST_MEMORY"

// TestWriter is a child process of TestKilledWriters. It acknowledges each review that it has stored.
func TestWriter(t *testing.T) {
	dir := os.Getenv(writerEnv)
	if dir == "" {
		t.Skip("it runs only as a child")
	}
	for i := range 100_000 {
		path := fmt.Sprint(os.Getpid(), "-", i)
		remember(t, At(dir), failing(edit(path, "0", "1")))
		fmt.Println(path)
	}
}

func TestKilledWritersLoseNothingThatWasStored(t *testing.T) {
	dir := t.TempDir()
	acknowledged := make(chan []string, 2)
	for writer := range uint64(2) {
		go func() { acknowledged <- killWriters(t, dir, rand.New(rand.NewPCG(writer, 2))) }()
	}
	paths := append(<-acknowledged, <-acknowledged...)
	if len(paths) == 0 {
		t.Fatal("no review was stored")
	}
	for _, path := range paths {
		if got := recallOf(At(dir), edit(path, "0", "1")); !got.Covered[path] || len(got.Findings) != 1 {
			t.Fatalf("%s gave %+v", path, got)
		}
	}
}

var kills = flag.Int("kills", 10, "how many writers to kill")

// killWriters kills one writer after another, each at a random moment after its first review.
func killWriters(t *testing.T, dir string, random *rand.Rand) (paths []string) {
	for range *kills / 2 {
		child := exec.Command(os.Args[0], "-test.run=^TestWriter$")
		child.Env = append(os.Environ(), writerEnv+"="+dir)
		out, err := child.StdoutPipe()
		if err != nil || child.Start() != nil {
			t.Error("a writer could not start")
			return nil
		}
		lines := bufio.NewScanner(out)
		for first := true; lines.Scan(); first = false {
			paths = append(paths, lines.Text())
			if first {
				time.AfterFunc(time.Duration(random.IntN(2000))*time.Microsecond, func() { _ = child.Process.Kill() })
			}
		}
		_ = child.Wait() // it was killed
	}
	return paths
}

func TestASessionsOwnReviewsAreNotRead(t *testing.T) {
	m := At(t.TempDir())
	for _, session := range []string{"mine", "other"} {
		entry := Entry{Time: time.Now(), Session: session, Branch: "work"}
		remember(t, m, Review{Entry: entry, Blocking: []finding.Finding{{Fingerprint: session}}})
	}
	for session, want := range map[string]int{"": 2, "mine": 1} {
		if left := m.LeftOn(LeftQuery{Names: []string{"work"}, Session: session}); len(left) != want {
			t.Errorf("beside %q there are %+v", session, left)
		}
	}
}

func TestAKilledWritersDecisionDoesNotOutlastItsRevocation(t *testing.T) {
	m := At(t.TempDir())
	d := Decision{ID: "D0123456789", Resolution: finding.AcceptedRisk, Severity: finding.High, CodeID: "code", File: "a"}
	if err := m.Decide(t.Context(), d); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(m.fileOf(d), filepath.Join(m.decisionsDir(), ".tmp-1")); err != nil {
		t.Fatal(err)
	}
	d.Revoked = true
	if err := m.Decide(t.Context(), d); err != nil {
		t.Fatal(err)
	}
	if got := m.Decisions(nil); len(got) != 1 || !got[0].Revoked {
		t.Errorf("got %+v", got)
	}
}
