package pattern

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func compile(t testing.TB, patterns ...string) *List {
	t.Helper()
	list, err := Compile(patterns)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		patterns, path, by string
		want               Verdict
	}{
		{"*.log", "a/b.log", "*.log", Excluded},
		{"build/", "build", "", NoMatch},
		{"# note||/a", "b/a", "", NoMatch},
		{"./a", "a/b", "./a", Excluded},
		{"./a", "b/a", "", NoMatch},
		{"*.{png,jpg}", "a/b.jpg", "*.{png,jpg}", Excluded},
		{"{{name}}/", "{{name}}/b", "{{name}}/", Excluded},
		{`\[id\].tsx`, "app/[id].tsx", `\[id\].tsx`, Excluded},
		{`a\ `, "a ", `a\ `, Excluded},
		{"é?.txt", "éü.txt", "é?.txt", Excluded},
		{"!vendor/ours/", "vendor/ours/x/a.go", "!vendor/ours/", Included},
		{"!vendor/ours/", "vendor/theirs/a.go", "", NoMatch},
		{"vendor/|!vendor/ours/", "vendor/ours/a.go", "!vendor/ours/", Included},
		{"vendor/**|!vendor/ours/", "vendor/ours/x/a.go", "!vendor/ours/", Included},
		{"vendor/|!vendor/ours/", "vendor/a.go", "vendor/", Excluded},
		{"!vendor/ours/|vendor/", "vendor/ours/a.go", "vendor/", Excluded},
		{"*.log|!keep/", "keep/a.log", "*.log", Excluded},
		{"*|!*/|!*.go", "a/b.txt", "*", Excluded},
		{"*|!*/|!*.go", "a/b.go", "!*.go", Included},
	} {
		if by, got := compile(t, strings.Split(c.patterns, "|")...).Match(c.path); got != c.want || by != c.by {
			t.Errorf("%s on %s: %v by %q, want %v by %q", c.patterns, c.path, got, by, c.want, c.by)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, p := range []string{
		"a[", "!", "/", "../a", `old\src`, `old\**`, "a\nb", "{a,b", "[[:odd:]]",
		strings.Repeat("{a,b}", 30), strings.Repeat("a", 2000),
	} {
		if _, err := Compile([]string{p}); err == nil {
			t.Errorf("%.40q compiled", p)
		}
	}
}

// TestAgreesWithGit compares random lists with git check-ignore. The two may
// differ only where a "!" pattern overrules one that matched a folder, or
// everything inside one.
func TestAgreesWithGit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(names []string) string {
		parts := make([]string, 1+random.IntN(4))
		for i := range parts {
			parts[i] = names[random.IntN(len(names))]
		}
		return strings.Join(parts, "/")
	}
	names := []string{"a", "b", "ab", "aab", "a.go", ".b", "1", "{a}", "a b", "-"}
	globs := append([]string{
		"*", "*", "**", "**", "***", "?", "a*", "*b", "*.go", "a?b", "a*b", "*a*",
		"[ab]", "[!a]", "a[^a]b", "[!-a]", "[a-c]*", "[[:digit:]]", `a\ b`,
	}, names...)

	root := t.TempDir()
	var lists [][]string
	var paths []string
	const perList = 40
	for i := range 600 {
		patterns := make([]string, 1+random.IntN(3))
		for j := range patterns {
			body := join(globs)
			if random.IntN(2) == 0 {
				body, _, _ = strings.Cut(body, "/")
			}
			patterns[j] = []string{"", "", "", "/", "!", "!/"}[random.IntN(6)] + body + []string{"", "", "/"}[random.IntN(3)]
		}
		lists = append(lists, patterns)
		folder := filepath.Join(root, fmt.Sprint(i))
		if err := os.Mkdir(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		content := strings.Join(patterns, "\n") + "\n"
		if err := os.WriteFile(filepath.Join(folder, ".gitignore"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		for range perList {
			paths = append(paths, fmt.Sprint(i, "/", join(names)))
		}
	}
	git(t, root, "", "init", "--template=")
	ignored := map[string]bool{}
	listing := git(t, root, strings.Join(paths, "\x00"), "-c", "core.excludesFile=", "check-ignore", "-z", "--stdin")
	for path := range strings.SplitSeq(listing, "\x00") {
		ignored[path] = true
	}
	if len(ignored) < len(paths)/10 {
		t.Fatalf("git ignored only %d paths", len(ignored))
	}
	for i, full := range paths {
		patterns := lists[i/perList]
		_, path, _ := strings.Cut(full, "/")
		by, verdict := compile(t, patterns...).Match(path)
		if (verdict == Excluded) == ignored[full] {
			continue
		}
		covers := func(p string) bool { return coversFolder(t, p, path) }
		if verdict != Included || !slices.ContainsFunc(patterns[:lastIndex(patterns, by)], covers) {
			t.Fatalf("%q on %s: %v by %q, but git ignores it: %v", patterns, path, verdict, by, ignored[full])
		}
	}
}

func lastIndex(list []string, s string) int {
	i := len(list) - 1
	for list[i] != s {
		i--
	}
	return i
}

func coversFolder(t *testing.T, pattern, path string) bool {
	folder := path[:max(0, strings.LastIndexByte(path, '/'))]
	_, verdict := compile(t, strings.TrimSuffix(pattern, "/")).Match(folder)
	return verdict == Excluded
}

func git(t *testing.T, dir, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %q: %v", args, err)
	}
	return string(out)
}

func BenchmarkMatch100kPaths(b *testing.B) {
	var patterns, paths []string
	for i := range 6 {
		patterns = append(patterns, fmt.Sprint("*.ext", i), fmt.Sprint("dir", i, "/"), fmt.Sprint("src/pkg", i, "/**"),
			fmt.Sprint("**/gen", i, "/*.go"), fmt.Sprint("!keep", i, "*"))
	}
	for i := range 100_000 {
		paths = append(paths, fmt.Sprintf("src/pkg%d/inner/sub%d/file%d.go", i%100, i%7, i))
	}
	list := compile(b, patterns...)
	for b.Loop() {
		for _, path := range paths {
			list.Match(path)
		}
	}
}
