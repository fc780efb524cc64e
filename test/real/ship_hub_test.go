//go:build real

package realtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

type hubPull struct {
	Number    int    `json:"number"`
	URL       string `json:"url"`
	State     string `json:"state"`
	Title     string `json:"title"`
	Body      string `json:"body"`
	Base      string `json:"baseRefName"`
	Head      string `json:"headRefName"`
	Draft     bool   `json:"isDraft"`
	HeadOwner struct {
		Login string `json:"login"`
	} `json:"headRepositoryOwner"`
}

type hubComment struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Body string `json:"body"`
}

type hubReview struct {
	Event    string       `json:"event"`
	Body     string       `json:"body"`
	Comments []hubComment `json:"comments"`
}

// hubState is what the mock of GitHub holds for the repository o/r.
type hubState struct {
	Pulls   []hubPull
	Reviews []hubReview
	// Patch is the diff of calc.py in every pull request.
	Patch string
	// Down fails the making of a pull request, and Moved any inline comment.
	Down, Moved bool
}

// shipWorld is a world whose repository has a bare remote, a mock of GitHub for the real gh, and a fake reviewer.
type shipWorld struct {
	*world
	bare, prompts string

	mu    sync.Mutex
	state hubState
}

var shipReviewer = sync.OnceValues(func() (string, error) {
	path := filepath.Join(os.Getenv(binEnv), "ship-reviewer")
	return path, exec.Command("go", "build", "-C", projectRoot, "-o", path, "./test/fakereviewer").Run()
})

func newShipWorld(t *testing.T) *shipWorld {
	t.Helper()
	t.Parallel()
	tool(t, "gh")
	w := &shipWorld{world: newWorld(t), bare: t.TempDir(), prompts: t.TempDir()}
	server := httptest.NewServer(w.hub())
	t.Cleanup(server.Close)
	w.writeHome("gainsay.json", "{"+w.reviewer()+"}")
	w.Env = append(w.Env, "GAINSAY_CONFIG="+filepath.Join(w.Home, "gainsay.json"),
		"GH_HOST=github.localhost", "GH_TOKEN=dummy", "GH_TELEMETRY=false", "HTTP_PROXY="+server.URL)
	w.git("init", "-q", "--bare", w.bare)
	w.git("remote", "add", "origin", "http://github.localhost/o/r.git")
	w.git("remote", "set-url", "--push", "origin", w.bare)
	w.git("push", "-q", "origin", "main")
	return w
}

// reviewer returns the members of a config that name the fake reviewer.
func (w *shipWorld) reviewer() string {
	path, err := shipReviewer()
	if err != nil {
		w.t.Fatal(err)
	}
	return fmt.Sprintf(`"backend": "fake", "backends": {"fake": {"command": [%q, %q]}}`, path, w.prompts)
}

func (w *shipWorld) change(edit func(*hubState)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit(&w.state)
}

func (w *shipWorld) now() (s hubState) {
	w.change(func(state *hubState) { s = *state })
	return s
}

func (w *shipWorld) hub() http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, answer func(http.ResponseWriter, *http.Request) any) {
		mux.HandleFunc(pattern, func(rw http.ResponseWriter, r *http.Request) {
			rw.Header().Set("Content-Type", "application/json")
			w.change(func(*hubState) { _ = json.NewEncoder(rw).Encode(answer(rw, r)) })
		})
	}
	const pull = " /repos/o/r/pulls/1"
	handle("POST /graphql", func(_ http.ResponseWriter, r *http.Request) any { return json.RawMessage(w.graphql(r)) })
	handle("GET"+pull, func(http.ResponseWriter, *http.Request) any { return json.RawMessage(`{"head":{"sha":"abc"}}`) })
	handle("PATCH"+pull, func(_ http.ResponseWriter, r *http.Request) any {
		return json.NewDecoder(r.Body).Decode(&w.state.Pulls[0])
	})
	handle("GET"+pull+"/files", func(http.ResponseWriter, *http.Request) any {
		return json.RawMessage(fmt.Sprintf(`[{"filename":"calc.py","patch":%q}]`, w.state.Patch))
	})
	handle("GET"+pull+"/reviews", func(http.ResponseWriter, *http.Request) any {
		return append([]hubReview{}, w.state.Reviews...)
	})
	handle("GET"+pull+"/comments", func(rw http.ResponseWriter, r *http.Request) any {
		comments := []hubComment{}
		if r.FormValue("page") == "" { // ours are on the second page
			rw.Header().Set("Link", `<http://api.github.localhost/repos/o/r/pulls/1/comments?page=2>; rel="next"`)
			return append(comments, hubComment{Body: "Nice."})
		}
		for _, review := range w.state.Reviews {
			comments = append(comments, review.Comments...)
		}
		return comments
	})
	handle("POST"+pull+"/reviews", func(rw http.ResponseWriter, r *http.Request) any {
		var review hubReview
		err := json.NewDecoder(r.Body).Decode(&review)
		if err != nil || w.state.Moved && len(review.Comments) > 0 || len(review.Body) > 65536 {
			rw.WriteHeader(http.StatusUnprocessableEntity)
			return json.RawMessage(`{"message":"Unprocessable Entity"}`)
		}
		w.state.Reviews = append(w.state.Reviews, review)
		return review
	})
	return mux
}

func (w *shipWorld) graphql(r *http.Request) string {
	var req struct {
		Query     string
		Variables struct {
			Input struct {
				hubPull
				AsDraft bool `json:"draft"`
			}
			HeadRefName, HeadBranch string
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&req)
	switch in := req.Variables.Input; {
	case strings.Contains(req.Query, "RepositoryInfo"):
		return `{"data":{"repository":{"id":"R","name":"r","url":"http://github.localhost/o/r","owner":{"login":"o"},` +
			`"defaultBranchRef":{"name":"main"},"viewerPermission":"WRITE"}}}`
	case strings.Contains(req.Query, "PullRequestCreate") && !w.state.Down:
		p := in.hubPull
		p.Number, p.State, p.Draft, p.HeadOwner.Login = len(w.state.Pulls)+1, "OPEN", in.AsDraft, "o"
		if owner, branch, fork := strings.Cut(p.Head, ":"); fork {
			p.HeadOwner.Login, p.Head = owner, branch
		}
		p.URL = fmt.Sprint("http://github.localhost/o/r/pull/", p.Number)
		w.state.Pulls = append(w.state.Pulls, p)
		return fmt.Sprintf(`{"data":{"createPullRequest":{"pullRequest":{"id":"P","url":%q}}}}`, p.URL)
	case strings.Contains(req.Query, "PullRequestList"), strings.Contains(req.Query, "PullRequestForBranch"):
		nodes, _ := json.Marshal(slices.DeleteFunc(append([]hubPull{}, w.state.Pulls...), func(p hubPull) bool {
			return p.Head != req.Variables.HeadRefName+req.Variables.HeadBranch
		}))
		return fmt.Sprintf(`{"data":{"repository":{"pullRequests":{"nodes":%s},"defaultBranchRef":{"name":"main"}}}}`, nodes)
	}
	return `{"errors":[{"message":"something went wrong"}]}`
}

// gainsay runs a command that must exit with code, and returns all that it printed.
func (w *shipWorld) gainsay(code int, args ...string) string {
	w.t.Helper()
	out := w.run("gainsay", args...)
	if out.Code != code {
		w.t.Fatalf("gainsay %q: want exit %d, got %s", args, code, out)
	}
	return out.Stdout + out.Stderr
}

func (w *shipWorld) has(s string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(s, absent) == negated {
			w.t.Fatalf("want %q in:\n%s", part, s)
		}
	}
}

func (w *shipWorld) commit(name, content, message string) {
	w.t.Helper()
	w.write(name, content)
	w.git("add", "-A")
	w.git("commit", "-qm", message)
}

func (w *shipWorld) wantCalls(n int) {
	w.t.Helper()
	if prompts, _ := filepath.Glob(filepath.Join(w.prompts, "prompt.[0-9]*")); len(prompts) != n {
		w.t.Fatalf("the reviewer was called %d times, want %d", len(prompts), n)
	}
}

// pushed returns the refs of the remote.
func (w *shipWorld) pushed() string { return w.git("ls-remote", w.bare) }
