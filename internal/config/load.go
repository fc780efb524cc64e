package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"gainsay/internal/text"
)

// Loaded is the merged settings, with where each came from. All its text outside
// Config is safe to print.
type Loaded struct {
	Config
	Warnings []string
	// Settings lists every effective setting.
	Settings []Setting
	// Untrusted names the repository's files that have ignored keys.
	Untrusted []string

	// files holds the repository's files by name.
	files   map[string]*file
	origins map[address]origin
}

// Setting is one effective value, without secrets. Source is a file's name, or "default".
type Setting struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Source string `json:"source"`
}

// Load merges the defaults, the user's file and the files of the repository
// at root, which read supplies. Outside a repository, read is nil. Every
// error is an *Error.
func Load(root string, read ReadFunc) (*Loaded, error) {
	user, repo, err := readAll(read)
	if err != nil {
		return nil, err
	}
	for _, f := range repo {
		f.trustedAt, f.trusted = trustedAt(root, f)
	}
	return merge(user, repo)
}

// origin is an entry with the file that it came from.
type origin struct {
	file *file
	entry
}

type merger struct {
	Loaded
	user    *file
	repo    []*file
	ignored map[*file][]string
	// sources names the files behind each key that adds up.
	sources map[string][]string
}

func merge(user *file, repo []*file) (*Loaded, error) {
	m := &merger{
		Loaded: Loaded{Config: Default(), files: map[string]*file{}, origins: map[address]origin{}},
		user:   user, repo: repo, ignored: map[*file][]string{}, sources: map[string][]string{},
	}
	for _, f := range repo {
		m.files[f.name] = f
	}
	files := append([]*file{user}, repo...)
	// Reviewers are defined before any is chosen, since one file may choose what another defines.
	for _, choices := range []bool{false, true} {
		for _, f := range files {
			for _, e := range f.entries {
				if e.address.choosesReviewer() != choices {
					continue
				}
				if err := m.apply(f, e); err != nil {
					return nil, err
				}
			}
		}
	}
	if err := m.implyReviewer(); err != nil {
		return nil, err
	}
	m.dropUndefined()

	m.addUp()
	m.listSettings()

	for _, f := range slices.Backward(files) {
		if keys := m.ignored[f]; len(keys) > 0 {
			m.Untrusted = append(m.Untrusted, f.name)
			list := text.Clip(strings.Join(keys, ", "), 400)
			problem := "not trusted, so ignored: " + list + "; read the file, then run `gainsay trust` in a terminal"
			m.Warnings = append(m.Warnings, f.fault(member{}, problem).Error())
		}
		m.Warnings = append(m.Warnings, f.warnings...)
	}
	return &m.Loaded, nil
}

// addUp joins the settings to which every file contributes. The user's come
// last, so that no repository brings back what the user keeps out.
func (m *merger) addUp() {
	var prompts []string
	for _, f := range append(slices.Clone(m.repo), m.user) {
		if len(f.own.Exclude) > 0 {
			m.Exclude = append(m.Exclude, f.own.Exclude...)
			m.sources["exclude"] = append(m.sources["exclude"], text.Path(f.name))
		}
		if f.own.ReviewPrompt != "" && !slices.Contains(prompts, f.own.ReviewPrompt) {
			prompts = append(prompts, f.own.ReviewPrompt)
			m.sources["reviewPrompt"] = append(m.sources["reviewPrompt"], text.Path(f.name))
		}
	}
	m.ReviewPrompt = strings.Join(prompts, "\n\n")
}

func (m *merger) apply(f *file, e entry) error {
	a := e.address
	if a.name == "exclude" || a.name == "reviewPrompt" { // see addUp
		return nil
	}
	if a.name == "checks" {
		m.UntrustedChecks = nil // a stronger file's list replaces a weaker one's
	}
	if f != m.user && !f.trusted && m.needsTrust(f, a) {
		if a.name == "checks" {
			m.UntrustedChecks = without(f.own.Checks, m.Checks)
		}
		if f.own.show(a) != m.show(a) {
			m.ignored[f] = append(m.ignored[f], e.path)
		}
		return nil
	}
	err := m.set(a, e.value)
	if err == nil && a.choosesReviewer() {
		err = m.resolve(a.name)
	}
	if err != nil {
		return f.fault(e.member, err.Error())
	}
	m.origins[a] = origin{f, e}

	// A command replaces a weaker file's url, and a url its command.
	if b := m.Backends[a.backend]; len(b.Command) > 0 && b.URL != "" {
		if a.name == "url" {
			b.Command = nil
		} else {
			b.URL = ""
		}
		m.Backends[a.backend] = b
	}
	return nil
}

// without returns the items of list that others lacks, or nil.
func without[T comparable](list, others []T) (rest []T) {
	for _, item := range list {
		if !slices.Contains(others, item) {
			rest = append(rest, item)
		}
	}
	return rest
}

// implied returns the reviewer that a peer's file stands for, if f is one.
func (f *file) implied() string {
	switch f.name {
	case duetFile:
		return antigravity
	case oppFile:
		return codex
	}
	return ""
}

// implyReviewer takes the strongest peer file's default where no file names a reviewer.
func (m *merger) implyReviewer() error {
	if m.user.own.Backend != "" || slices.ContainsFunc(m.repo, func(f *file) bool { return f.own.Backend != "" }) {
		return nil
	}
	for _, f := range slices.Backward(m.repo) {
		if name := f.implied(); name != "" {
			f.own.Backend = name
			choice := member{path: "its default reviewer " + name, value: hujson.String(name)}
			return m.apply(f, entry{choice, address{name: "backend"}})
		}
	}
	return nil
}

// dropUndefined removes the settings of names that are no reviewer.
func (m *merger) dropUndefined() {
	for _, f := range append([]*file{m.user}, m.repo...) {
		for _, e := range f.entries {
			name := e.address.backend
			if _, present := m.Backends[name]; !present || m.custom(name) || slices.Contains(BuiltIn, name) {
				continue
			}
			delete(m.Backends, name)
			if !m.repoDefines(name) {
				problem := "is not built in and has no command or url, so it is ignored" + suggest(name, BuiltIn)
				f.warn(member{path: "backends." + name, line: e.line}, problem)
			}
		}
	}
}

func (m *merger) listSettings() {
	add := func(a address, value string) {
		source := "default"
		if o, ok := m.origins[a]; ok {
			source = text.Path(o.file.name)
			if o.line == 0 {
				source += " (implied)"
			}
		} else if files := m.sources[a.name]; len(files) > 0 {
			source = strings.Join(files, ", ")
		} else if a.name == "fallbacks" {
			value = Auto
		}
		m.Settings = append(m.Settings, Setting{a.String(), value, source})
	}
	for _, k := range m.keys() {
		add(address{name: k.name}, k.show())
	}
	for _, name := range slices.Sorted(maps.Keys(m.Backends)) {
		b := m.For(name)
		b.URL = publicURL(b.URL)
		if len(b.Command) > 1 { // an argument may be a key
			b.Command = []string{b.Command[0], "(" + text.Count(len(b.Command)-1, "argument") + ")"}
		}
		for _, k := range b.keys() {
			if value := k.show(); value != "" && value != "[]" && value != "0" {
				add(address{name, k.name}, value)
			}
		}
	}
}
