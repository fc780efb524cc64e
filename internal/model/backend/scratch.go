package backend

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"gainsay/internal/caller"
	"gainsay/internal/proc"
)

// scratch is a private folder for one conversation. The reviewer runs in its
// empty subfolder, so that it finds no project, settings or instructions.
type scratch struct {
	dir string
	// err is the failure to write a file, after which run starts nothing.
	err error
}

// The subfolders of a scratch folder.
const (
	// workFolder has a name that shows whose it is in a CLI's list of projects.
	workFolder = "gainsay-reviewer"
	// homeFolder and tempFolder stand in for a CLI's own, so that what it saves goes when the conversation ends.
	homeFolder = "home"
	tempFolder = "temp"
)

func newScratch() (*scratch, error) {
	top, err := filepath.Abs(os.TempDir())
	if err == nil {
		top, err = filepath.EvalSymlinks(top) // as the reviewer will see it
	}
	s := &scratch{}
	if err == nil {
		s.dir, err = os.MkdirTemp(top, "gainsay-")
	}
	if err != nil {
		return nil, &Error{Cause: Misconfigured, Detail: err.Error(), Cure: "set TMPDIR to a folder that you can write to"}
	}
	for _, folder := range []string{workFolder, homeFolder, tempFolder} {
		s.err = errors.Join(s.err, os.Mkdir(s.path(folder), 0o700))
	}
	return s, nil
}

func (s *scratch) path(name string) string { return filepath.Join(s.dir, name) }

// put writes a file, and returns its path.
func (s *scratch) put(name, content string) string {
	path := s.path(name)
	s.err = errors.Join(s.err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	return path
}

// copy puts the named files of a CLI's own folder under to, as far as they exist. It leaves an earlier turn's alone.
func (s *scratch) copy(from, to string, names ...string) {
	for _, name := range names {
		if data, err := os.ReadFile(userFile(from, name)); err == nil && !exists(s.path(to+"/"+name)) {
			s.put(to+"/"+name, string(data))
		}
	}
}

// tempEnv makes the temporary folder of a CLI one that is removed.
func (s *scratch) tempEnv() []string {
	return []string{"TMPDIR=" + s.path(tempFolder), "TEMP=" + s.path(tempFolder), "TMP=" + s.path(tempFolder)}
}

func (s *scratch) remove() { _ = os.RemoveAll(s.dir) }

// run starts a reviewer in the work folder, with nothing in its environment
// that leads back to the repository or to the agent that called gainsay.
func (s *scratch) run(ctx context.Context, c proc.Cmd) (proc.Result, error) {
	if s.err != nil {
		return proc.Result{}, s.err
	}
	c.Dir = s.path(workFolder)
	c.Env = append(c.Env, caller.ReviewerEnv+"=1")
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); withheld(name) {
			c.Unset = append(c.Unset, name)
		}
	}
	c.MaxOutput = cmp.Or(c.MaxOutput, maxOutput)
	return proc.Run(ctx, c)
}

func withheld(name string) bool {
	switch name {
	case "OLDPWD", "INIT_CWD", "AI_AGENT",
		"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE",
		"CODEX_SESSION_ID", "CODEX_THREAD_ID",
		"GEMINI_CLI", "GEMINI_PROJECT_DIR", "GEMINI_SESSION_ID", "GEMINI_CWD",
		"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_CONFIG_PARAMETERS",
		"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_IMPLICIT_WORK_TREE":
		return true
	}
	return strings.HasPrefix(name, "CLAUDE_CODE_SESSION_") || strings.HasPrefix(name, "CLAUDE_PLUGIN_") ||
		strings.HasPrefix(name, "GEMINI_CLI_IDE_")
}

// probe runs a CLI's command that calls no model. Like a review, it must not read the repository's settings.
func probe(ctx context.Context, c proc.Cmd) ([]byte, error) {
	return probeWith(ctx, func(*scratch) proc.Cmd { return c })
}

// probeWith is probe for a command that needs files.
func probeWith(ctx context.Context, command func(*scratch) proc.Cmd) ([]byte, error) {
	dir, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer dir.remove()
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	res, err := dir.run(ctx, command(dir))
	return res.Stdout, err
}
