package proc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

const roleEnv = "PROC_TEST_ROLE"

func TestMain(m *testing.M) {
	role := os.Getenv(roleEnv)
	if role == "" {
		os.Exit(m.Run())
	}
	play(role)
}

// play is the test binary acting as a child process.
func play(role string) {
	switch role {
	case "echo":
		dir, _ := os.Getwd()
		fmt.Printf("%s|%s|%s|%s|", filepath.Base(dir), os.Getenv("KEPT"), os.Getenv("DROPPED"), os.Getenv("ADDED"))
		_, _ = io.Copy(os.Stdout, os.Stdin)
	case "fail":
		fmt.Print("out,")
		fmt.Fprint(os.Stderr, "err,")
		fmt.Print("out")
		os.Exit(7)
	case "noisy":
		fmt.Fprint(os.Stderr, strings.Repeat("x", 5*stderrKept)+"end")
	case "endless":
		for {
			fmt.Println(strings.Repeat("y", 1000))
		}
	case "hold":
		conn, _ := net.Dial("tcp", os.Args[1])
		fmt.Println("holding")
		_, _ = conn.Read(make([]byte, 1))
	case "parent", "leaver":
		child := exec.Command(os.Args[0], os.Args[1:]...)
		child.Env, child.Stderr = append(os.Environ(), roleEnv+"=hold"), os.Stderr
		out, _ := child.StdoutPipe()
		_ = child.Start()
		_, _ = bufio.NewReader(out).ReadString('\n')
		if role == "parent" {
			_ = child.Wait()
		}
	case "runner":
		_, _ = Run(context.Background(), as("hold", os.Args[1]))
	}
}

func as(role string, args ...string) Cmd {
	self, _ := os.Executable()
	return Cmd{Name: self, Args: args, Env: []string{roleEnv + "=" + role, "GORACE=atexit_sleep_ms=0"}}
}

func TestRunPassesInputFolderAndEnvironment(t *testing.T) {
	t.Setenv("KEPT", "kept")
	t.Setenv("DROPPED", "dropped")
	t.Setenv("ADDED", "old")
	c := as("echo")
	c.Dir, c.Stdin = t.TempDir(), strings.NewReader("input")
	c.Env, c.Unset = append(c.Env, "ADDED=new"), []string{"DROPPED", "ADDED"}
	res, err := Run(t.Context(), c)
	if want := filepath.Base(c.Dir) + "|kept||new|input"; err != nil || string(res.Stdout) != want {
		t.Errorf("got %q, %v; want %q", res.Stdout, err, want)
	}
}

func TestFailureKeepsStatusAndOutput(t *testing.T) {
	c := as("fail")
	c.Stdin = strings.NewReader(strings.Repeat("unread", 1<<18))
	res, err := Run(t.Context(), c)
	if ExitCode(err) != 7 || string(res.Stdout) != "out,out" || !strings.HasSuffix(err.Error(), "status 7: err,") {
		t.Errorf("got %q, %v", res.Stdout, err)
	}
}

func TestLinesDoNotDependOnHowTheyAreWritten(t *testing.T) {
	var got []string
	split := &lines{each: func(line []byte) { got = append(got, string(line)) }}
	for _, piece := range []string{"a", "b\nc\n", "\n", "d"} {
		fmt.Fprint(split, piece)
	}
	split.flush()
	split.flush()
	if joined := strings.Join(got, "|"); joined != "ab\n|c\n|\n|d" {
		t.Errorf("got %q", joined)
	}
}

func TestCombineKeepsTheOrder(t *testing.T) {
	for _, limit := range []int64{0, 100} {
		c := as("fail")
		c.Combine, c.MaxOutput = true, limit
		if res, _ := Run(t.Context(), c); string(res.Stderr) != "out,err,out" {
			t.Errorf("with limit %d, got %q", limit, res.Stderr)
		}
	}
}

func TestMissingProgram(t *testing.T) {
	_, err := Run(t.Context(), Cmd{Name: "gainsay-no-such-program"})
	if !errors.Is(err, ErrNotFound) || ExitCode(err) != -1 {
		t.Errorf("got %v", err)
	}
}

func TestShell(t *testing.T) {
	res, err := Run(t.Context(), Shell("echo one&& exit 3"))
	if ExitCode(err) != 3 || strings.TrimSpace(string(res.Stdout)) != "one" {
		t.Errorf("got %q, %v", res.Stdout, err)
	}
}

func TestOnlyTheEndOfStderrIsKept(t *testing.T) {
	res, err := Run(t.Context(), as("noisy"))
	if err != nil || len(res.Stderr) != stderrKept || !strings.HasSuffix(string(res.Stderr), "xend") {
		t.Errorf("got %d bytes, %v", len(res.Stderr), err)
	}
}

func TestEndlessOutputIsStopped(t *testing.T) {
	c := as("endless")
	c.MaxOutput = 1 << 20
	if res, err := Run(t.Context(), c); !errors.Is(err, ErrTooMuchOutput) || len(res.Stdout) > 1<<20 {
		t.Errorf("got %d bytes, %v", len(res.Stdout), err)
	}
}

// wantDeath starts a process in the hold role through start, then calls end.
// That process keeps a connection open for as long as it lives.
func wantDeath(t *testing.T, start func(address string), end func()) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	start(listener.Addr().String())
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	end()
	_ = conn.SetReadDeadline(time.Now().Add(30 * time.Second))
	if _, err := conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the process is still alive")
	}
}

func TestCancellingKillsGrandchildren(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause, done := errors.New("interrupted"), make(chan error)
	wantDeath(t, func(address string) {
		go func() {
			_, err := Run(ctx, as("parent", address))
			done <- err
		}()
	}, func() { cancel(cause) })
	if err := <-done; !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestStrayChildNeitherBlocksNorSurvives(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot find the children of a process that has ended")
	}
	wantDeath(t, func(address string) {
		if _, err := Run(t.Context(), as("leaver", address)); err != nil {
			t.Fatal(err)
		}
	}, func() {})
}

func TestChildDiesWhenItsParentIsKilled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux signals a child when its parent dies")
	}
	var runner *exec.Cmd
	wantDeath(t, func(address string) {
		c := as("runner", address)
		runner = c.command(t.Context())
		if err := runner.Start(); err != nil {
			t.Fatal(err)
		}
	}, func() {
		_ = runner.Process.Kill()
		_ = runner.Wait()
	})
}
