package config

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"gainsay/internal/text"
)

// Limits for one file.
const (
	maxWarnings = 20
	maxBackends = 64
	// maxBrackets bounds the parser's recursion.
	maxBrackets = 10_000
)

// file is one parsed and checked settings file.
type file struct {
	name string
	// raw is the content as it is stored.
	raw       []byte
	trusted   bool
	trustedAt time.Time
	entries   []entry
	// own holds the values of entries, and nothing else.
	own      Config
	warnings []string
	// backends counts the reviewers read so far.
	backends int
	// newlines holds the offset of each line feed in the decoded text.
	newlines []int
}

// member is one key of a JSON object, with its value.
type member struct {
	// name is the key as written, and path has its parents before it.
	name, path string
	line       int
	value      node
}

// entry is a member that gives a value to a setting.
type entry struct {
	member
	address address
}

func parseFile(name string, raw []byte) (*file, error) {
	f := &file{name: name, raw: raw}
	top, err := f.parseJSON()
	if err != nil {
		return nil, err
	}
	if name == oppFile {
		return f, f.readOpp(top)
	}
	known := append(names(f.own.keys()), "backends")
	return f, f.each(top, known, func(key string, m member) error {
		if key == "backends" {
			return f.readBackends(m)
		}
		return f.add(address{name: key}, m)
	})
}

func (f *file) parseJSON() (member, error) {
	if len(f.raw) > MaxFileBytes {
		return member{}, &Error{File: f.name, Problem: fmt.Sprintf("is over the limit of %d KiB; shorten it", MaxFileBytes>>10)}
	}
	// hujson ends a comment only at a line feed, and wants one after the last.
	data := []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text.Decode(f.raw))) + "\n")
	offset, line := 0, 0
	for content := range bytes.Lines(data) {
		line++
		if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
			return member{}, &Error{File: f.name, Line: line, Problem: "is not UTF-8 text; save the file as UTF-8"}
		}
		offset += len(content)
		f.newlines = append(f.newlines, offset-1)
	}
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxBrackets {
		problem := fmt.Sprintf("has over %d opening brackets; check that it is a settings file", maxBrackets)
		return member{}, &Error{File: f.name, Problem: problem}
	}
	if hujson.Extra(data).IsValid() {
		return member{value: &hujson.Object{}}, nil
	}
	top, err := hujson.Parse(data)
	if err != nil {
		var column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column) // hujson has no typed error
		_, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
		const advice = `check the commas and brackets, put keys and text in straight double quotes, and write a backslash as \\`
		problem := fmt.Sprintf("not valid JSON at column %d (%s); %s", column, text.Clip(cause, 70), advice)
		return member{}, &Error{File: f.name, Line: min(line, len(f.newlines)), Problem: problem}
	}
	return member{value: top.Value, line: f.lineAt(top.StartOffset)}, nil
}

func (f *file) lineAt(offset int) int {
	before, _ := slices.BinarySearch(f.newlines, offset)
	return before + 1
}

func (f *file) fault(m member, problem string) *Error {
	return &Error{File: f.name, Line: m.line, Key: m.path, Problem: problem}
}

func (f *file) warn(m member, problem string) {
	if len(f.warnings) < maxWarnings {
		f.warnings = append(f.warnings, f.fault(m, problem).Error())
	}
}

// members lists an object's keys, without those that stand in for comments.
func (f *file) members(parent member) ([]member, error) {
	object, ok := parent.value.(*hujson.Object)
	if !ok {
		return nil, f.fault(parent, `write an object, as in {"key": "value"}`)
	}
	var list []member
	for _, m := range object.Members {
		name := scalar(m.Name.Value)
		if name == "$schema" || strings.HasPrefix(name, "//") || strings.Trim(fold(name), "$") == "comment" {
			continue
		}
		path := strings.TrimPrefix(parent.path+"."+name, ".")
		list = append(list, member{name: name, path: path, line: f.lineAt(m.Name.StartOffset), value: m.Value.Value})
	}
	return list, nil
}

// each calls read for every known key of an object that has a value, and warns of unknown keys.
func (f *file) each(parent member, known []string, read func(key string, m member) error) error {
	members, err := f.members(parent)
	if err != nil {
		return err
	}
	for _, m := range members {
		folded := fold(m.name)
		i := slices.IndexFunc(known, func(key string) bool { return strings.EqualFold(key, folded) })
		if i < 0 {
			f.warn(m, "unknown key, ignored"+hint(m.name, known))
		} else if !unset(m.value) {
			if err := read(known[i], m); err != nil {
				return err
			}
		}
	}
	return nil
}

func hint(unknown string, known []string) string {
	if slices.Contains(known, "backends") && slices.Contains(names(new(Backend).keys()), unknown) {
		return ` (it belongs under "backends", inside a reviewer's name)`
	}
	return suggest(unknown, known)
}

func (f *file) index(a address) int {
	return slices.IndexFunc(f.entries, func(e entry) bool { return e.address == a })
}

// add checks a value and records it.
func (f *file) add(a address, m member) error {
	if err := f.own.set(a, m.value); err != nil {
		return f.fault(m, err.Error())
	}
	if i := f.index(a); i >= 0 {
		return f.fault(m, fmt.Sprintf("is also set on line %d; keep one of the two", f.entries[i].line))
	}
	f.entries = append(f.entries, entry{m, a})
	return nil
}

func (f *file) readBackends(parent member) error {
	backends, err := f.members(parent)
	if err != nil {
		return err
	}
	f.backends += len(backends)
	if f.backends > maxBackends {
		return f.fault(parent, fmt.Sprintf("has over %d reviewers; remove those that are not in use", maxBackends))
	}
	known := names(new(Backend).keys())
	for _, backend := range backends {
		if unset(backend.value) {
			continue
		}
		name, err := asName(hujson.String(backend.name))
		if err != nil {
			return f.fault(backend, err.Error())
		}
		if reserved(name) {
			return f.fault(backend, "this name is gainsay's own and takes no settings; choose another")
		}
		err = f.each(backend, known, func(key string, m member) error { return f.add(address{name, key}, m) })
		if err != nil {
			return err
		}
		if b := f.own.Backends[name]; len(b.Command) > 0 && b.URL != "" {
			return f.fault(backend, "has both a command and a url; keep one of the two")
		}
	}
	return nil
}
