package backend

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"gainsay/internal/caller"
	"gainsay/internal/proc"
)

// scratch is a private folder for one conversation. The reviewer runs in its
// empty subfolder, so that it finds no project, settings or instructions.
type scratch struct{ dir string }

// scratchFile is a file to put in a scratch folder.
type scratchFile struct{ name, content string }

// copies returns the named files of a CLI's own folder, as far as they exist, to be put in the scratch folder under to.
func copies(from, to string, names ...string) []scratchFile {
	var files []scratchFile
	for _, name := range names {
		if data, err := os.ReadFile(userFile(from, name)); err == nil {
			files = append(files, scratchFile{to + "/" + name, string(data)})
		}
	}
	return files
}

// The subfolders of a scratch folder.
const (
	// workFolder has a name that shows whose it is in a CLI's list of projects.
	workFolder = "gainsay-reviewer"
	// homeFolder and tempFolder stand in for a CLI's own, so that what it saves goes when the conversation ends.
	homeFolder = "home"
	tempFolder = "temp"
)

func newScratch(files ...scratchFile) (scratch, error) {
	dir, err := os.MkdirTemp("", "gainsay-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir) // as the reviewer will see it
	}
	if err != nil {
		return scratch{}, &Error{Cause: Misconfigured, Detail: err.Error(), Cure: "set TMPDIR to a folder that you can write to"}
	}
	s := scratch{dir}
	for _, folder := range []string{workFolder, homeFolder, tempFolder} {
		err = errors.Join(err, os.Mkdir(s.path(folder), 0o700))
	}
	for _, f := range files {
		path := s.path(f.name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(f.content), 0o600))
	}
	if err != nil {
		s.remove()
	}
	return s, err
}

func (s scratch) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

// tempEnv makes the temporary folder of a CLI one that is removed.
func (s scratch) tempEnv() []string {
	return []string{"TMPDIR=" + s.path(tempFolder), "TEMP=" + s.path(tempFolder)}
}

func (s scratch) remove() { _ = os.RemoveAll(s.dir) }

// run starts a reviewer in the work folder, with nothing in its environment
// that leads back to the repository or to the agent that called gainsay.
func (s scratch) run(ctx context.Context, c proc.Cmd) (proc.Result, error) {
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

// events is a writer that decodes one JSON value a line, and passes over other lines.
type events[T any] struct {
	each    func(T)
	partial []byte
}

func (e *events[T]) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		e.partial = append(e.partial, line...)
		if line[len(line)-1] == '\n' {
			e.flush()
		}
	}
	return len(p), nil
}

// flush handles a last line that has no line ending.
func (e *events[T]) flush() {
	var event T
	if decode(e.partial, &event) {
		e.each(event)
	}
	e.partial = e.partial[:0]
}

// decode reports whether data is JSON. A field of an unexpected type does not hide the others.
func decode(data []byte, into any) bool {
	err := json.Unmarshal(data, into)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// encode writes a value that cannot fail to encode, such as a string, as JSON.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// tokenUsage holds the counts that the CLIs report. Each gives only some.
type tokenUsage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	Cached     int `json:"cached_input_tokens"`
	Thinking   int `json:"thinking_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
}

// structuredOr returns the answer that a CLI checked against the schema, or else the model's last words.
func structuredOr(structured json.RawMessage, words string) string {
	if len(structured) == 0 || string(structured) == "null" {
		return words
	}
	return string(structured)
}

// probe runs a CLI's command that calls no model. Like a review, it must not read the repository's settings.
func probe(ctx context.Context, c proc.Cmd) (proc.Result, error) {
	dir, err := newScratch()
	if err != nil {
		return proc.Result{}, err
	}
	defer dir.remove()
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	return dir.run(ctx, c)
}

// stream runs a reviewer that prints an event a line, with the prompt on its stdin.
func stream[T any](ctx context.Context, s scratch, c proc.Cmd, prompt string, each func(T)) (proc.Result, error) {
	out := &events[T]{each: each}
	c.Stdin, c.Stdout = strings.NewReader(prompt), out
	res, err := s.run(ctx, c)
	out.flush()
	return res, err
}

// exited reports whether err is nil or only a bad exit status, so that the output tells the story.
func exited(err error) bool {
	_, ok := errors.AsType[*proc.ExitError](err)
	return ok || err == nil
}

// lastWords describes a process that ended badly by the end of its stderr, where the reason usually is.
func lastWords(err error) string {
	exit, ok := errors.AsType[*proc.ExitError](err)
	if !ok {
		return "it ended without an answer"
	}
	short := proc.ExitError{Name: "it", Code: exit.Code}
	lines := strings.Split(exit.Stderr, "\n")
	for i := len(lines) - 1; i >= 0; i-- {
		if short.Stderr != "" && len(short.Stderr)+len(lines[i]) > maxDetail*3/4 {
			break
		}
		short.Stderr = strings.TrimSpace(lines[i] + "\n" + short.Stderr)
	}
	return short.Error()
}
