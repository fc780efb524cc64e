//go:build real

// Package realtest drives gainsay together with the real programs that it works
// with. Only the models are fake. Install the programs with `.ci/run tools`,
// then run `go test -tags real ./test/real/...`.
package realtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// binEnv names the folder that holds the built gainsay. It is set once the suite is confined.
const binEnv = "GAINSAY_TEST_BIN"

var (
	// projectRoot is the top of this repository.
	projectRoot string
	// searchPath is the PATH of every program under test: gainsay, the pinned tools, then the system's.
	searchPath string
)

func TestMain(m *testing.M) {
	var err error
	if projectRoot, err = filepath.Abs("../.."); err != nil {
		panic(err)
	}
	bin := os.Getenv(binEnv)
	if bin == "" {
		os.Exit(buildAndConfine())
	}
	folders := []string{bin, filepath.Join(projectRoot, ".ci/tools/bin"), os.Getenv("PATH")}
	searchPath = strings.Join(folders, string(os.PathListSeparator))
	os.Exit(m.Run())
}

// buildAndConfine builds gainsay, which may need the network, and then runs the suite again without it.
func buildAndConfine() int {
	bin, err := os.MkdirTemp("", "gainsay-bin-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	if out, err := exec.Command("go", "build", "-C", projectRoot, "-o", bin, "./cmd/gainsay").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building gainsay: %v\n%s", err, out)
		return 1
	}
	argv := append(loopbackOnly(), os.Args...)
	suite := exec.Command(argv[0], argv[1:]...)
	suite.Env = append(os.Environ(), binEnv+"="+bin)
	suite.Stdout, suite.Stderr = os.Stdout, os.Stderr
	if err := suite.Run(); err != nil {
		return 1
	}
	return 0
}

// loopbackOnly returns the words that run a command in a network namespace of its own, or none if that is not possible.
func loopbackOnly() []string {
	for _, flags := range []string{"-n", "-rn"} {
		words := []string{"unshare", flags, "sh", "-c", `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"`, "sh"}
		if exec.Command(words[0], slices.Concat(words[1:], []string{"true"})...).Run() == nil {
			return words
		}
	}
	fmt.Fprintln(os.Stderr, "note: no network namespace is available, so the programs under test can reach the network")
	return nil
}

// tool returns the path of a program under test. A missing one fails the test, so that CI cannot skip it unnoticed.
func tool(t testing.TB, name string) string {
	t.Helper()
	for _, dir := range filepath.SplitList(searchPath) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	t.Fatalf("%s is not installed: run .ci/run tools", name)
	return ""
}
