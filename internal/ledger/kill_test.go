package ledger

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"gainsay/internal/config"
	"gainsay/internal/gate"
)

var kills = flag.Int("kills", 40, "how many writers TestKilledWritersLoseNothing kills")

const writerEnv = "LEDGER_TEST_WRITER"

func TestMain(m *testing.M) {
	for dir := os.Getenv(writerEnv); dir != ""; {
		fmt.Println(must(writeNext(context.Background(), At(dir))))
	}
	m.Run()
}

// written returns the number of the last write that s holds.
func written(s *gate.Session) int {
	if len(s.Rounds) == 0 {
		return 0
	}
	return must(strconv.Atoi(s.Rounds[len(s.Rounds)-1].Key))
}

// writeNext stores one more numbered round. Some writes begin a session, and some end one.
func writeNext(ctx context.Context, l Ledger) (n int, err error) {
	_, err = l.Update(ctx, func(s *gate.Session) error {
		n = written(s) + 1
		if n%10 == 1 {
			s.Begin(fmt.Sprintf("%09d", n), gate.Scope{Kind: gate.ScopeWorktree}, "base")
			s.Arm(gate.Gate{Policy: config.Policy{Config: config.Default()}, Chain: []string{"model"}})
		}
		s.Record(gate.Result{Round: gate.Round{Key: strconv.Itoa(n), Summary: strings.Repeat("several pages ", 1000)}})
		if n%20 == 0 {
			s.Abandon("")
		}
		return nil
	})
	return n, err
}

// killWriter lets a writer run for about one more write after its first, and returns the last that it acknowledged.
func killWriter(t *testing.T, dir string, moment float64) (acknowledged int) {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env, cmd.Stderr = append(os.Environ(), writerEnv+"="+dir), os.Stderr
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var first time.Time
	for seen := 1; lines.Scan(); seen++ {
		acknowledged = must(strconv.Atoi(lines.Text()))
		switch seen {
		case 1:
			first = time.Now()
		case 2:
			time.Sleep(time.Duration(moment * 2 * float64(time.Since(first))))
			_ = cmd.Process.Kill()
		}
	}
	_ = cmd.Wait()
	if acknowledged == 0 {
		t.Fatal("the writer could not carry on from the last one")
	}
	return acknowledged
}

func TestKilledWritersLoseNothing(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	l, midway := At(dir), 0
	var s *gate.Session
	for range *kills {
		acknowledged := killWriter(t, dir, random.Float64())
		s = must(l.Load(t.Context()))
		if n := written(s); n != acknowledged && n != acknowledged+1 {
			t.Fatalf("write %d was acknowledged, and the ledger ends at %d", acknowledged, n)
		}
		if st, damage, err := l.Verify(t.Context()); err != nil || damage != "" || st.Gated != s.Gated() || st.Session != s.ID {
			t.Fatalf("the hook would see %+v, %q, %v", st, damage, err)
		}
		if must(l.readSeal()).Next != nil {
			midway++
		}
	}

	var rounds []gate.Round
	for _, id := range l.Sessions() {
		if id != s.ID {
			rounds = append(rounds, must(l.Archived(id)).Rounds...)
		}
	}
	for i, r := range append(rounds, s.Rounds...) {
		if r.Key != strconv.Itoa(i+1) {
			t.Fatalf("write %d is missing", i+1)
		}
	}
	t.Logf("%d kills, %d of them between the two seals of a write; all %d writes are there", *kills, midway, written(s))
}
