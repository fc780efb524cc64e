package backend

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/proc"
)

// The built-in backends.
const (
	Codex       = "codex"
	Claude      = "claude"
	Gemini      = "gemini"
	Antigravity = "antigravity"
	Ollama      = "ollama"
	Copilot     = "copilot"
	OpenCode    = "opencode"
)

// autoOrder leaves out antigravity, which cannot be made read-only for certain,
// and copilot and opencode, whose model may be the builder's own.
var autoOrder = []string{Codex, Claude, Gemini, Ollama}

// Canonical returns the one spelling of a built-in name. Any other name only loses surrounding space.
func Canonical(name string) string { return config.Canonical(strings.TrimSpace(name)) }

// Set holds the backends of one run and chooses among them. It is safe for concurrent use.
type Set struct {
	cfg           *config.Config
	root, builder string

	mu   sync.Mutex
	made map[string]Backend
}

// NewSet returns the backends for the repository at root. builderVendor is
// the vendor of the agent that wrote the change, or empty.
func NewSet(cfg *config.Config, root, builderVendor string) *Set {
	return &Set{cfg: cfg, root: root, builder: builderVendor, made: map[string]Backend{}}
}

// private reports whether the named backend may send code to a place of the user's own.
// Whoever chose such a one has not agreed to send code to a vendor's CLI.
func (s *Set) private(name string) bool {
	name = Canonical(name)
	own := s.cfg.For(name)
	return name == Ollama || name == Copilot || name == OpenCode || own.URL != "" || len(own.Command) > 0
}

// Names lists the built-in backends, then the configured ones in order of name.
func (s *Set) Names() []string {
	names := slices.Clone(config.BuiltIn)
	for _, name := range slices.Sorted(maps.Keys(s.cfg.Backends)) {
		if s.private(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Get returns the named backend, the same one each time. It does no I/O.
func (s *Set) Get(name string) (Backend, error) {
	name = Canonical(name)
	s.mu.Lock()
	defer s.mu.Unlock()
	if b, ok := s.made[name]; ok {
		return b, nil
	}
	b := newReviewer(name, s.cfg.For(name), s.root)
	if b == nil {
		return nil, fault.Usage(fmt.Sprintf(
			`unknown reviewer %q: use one of %s or %s, or give it a url or command under "backends" in the config`,
			name, strings.Join(s.Names(), ", "), config.Rules))
	}
	s.made[name] = b
	return b, nil
}

// Chain returns the candidates for the backend setting, to be tried in order. It does no I/O.
func (s *Set) Chain() ([]Backend, error) {
	first := Canonical(s.cfg.Backend)
	if first != config.Auto {
		fallbacks := s.cfg.Fallbacks
		if fallbacks == nil && !s.private(first) {
			fallbacks = config.DefaultFallbacks
		}
		return s.list(append([]string{first}, fallbacks...))
	}
	others, own := s.candidates()
	return s.list(slices.Concat(others, own, s.cfg.Fallbacks))
}

// Choose returns the reviewer for the backend setting, then its fallbacks. For
// auto that is the first candidate that is ready, and if it is a private one,
// only written-out fallbacks follow it. With none ready, it returns them all.
func (s *Set) Choose(ctx context.Context) ([]Backend, error) {
	chain, err := s.Chain()
	if err != nil || Canonical(s.cfg.Backend) != config.Auto {
		return chain, err
	}
	for i, b := range chain {
		if _, err := b.Ready(ctx); err != nil {
			continue
		}
		if s.private(b.Name()) {
			return s.list(append([]string{b.Name()}, s.cfg.Fallbacks...))
		}
		return chain[i:], nil
	}
	return chain, nil
}

// candidates returns the choices for auto, with those from the builder's own vendor apart.
func (s *Set) candidates() (others, own []string) {
	for _, name := range autoOrder {
		if b, _ := s.Get(name); s.builder != "" && b.Vendor() == s.builder {
			own = append(own, name)
		} else {
			others = append(others, name)
		}
	}
	return others, own
}

// list resolves names without repeats. It passes over rules, which is no model.
func (s *Set) list(names []string) ([]Backend, error) {
	var all []Backend
	for _, name := range names {
		if Canonical(name) == config.Rules {
			continue
		}
		b, err := s.Get(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(all, b) {
			all = append(all, b)
		}
	}
	return all, nil
}

// Verifier returns a ready backend, other than the reviewers, to check their findings.
func (s *Set) Verifier(ctx context.Context, reviewers []Backend) (Backend, bool) {
	for _, b := range s.verifiers(reviewers) {
		if slices.ContainsFunc(reviewers, func(r Backend) bool { return r.Name() == b.Name() }) {
			continue
		}
		if _, err := b.Ready(ctx); err == nil {
			return b, true
		}
	}
	return nil, false
}

// verifiers lists the candidates in order. A name that is unknown gives none.
func (s *Set) verifiers(reviewers []Backend) []Backend {
	var found []Backend
	switch name := Canonical(s.cfg.Verifier); {
	case name == config.None:
	case name != config.Auto:
		found, _ = s.list([]string{name})
	case slices.ContainsFunc(reviewers, func(r Backend) bool { return s.private(r.Name()) }):
		found, _ = s.list(s.cfg.Fallbacks)
	default:
		_, own := s.candidates()
		found, _ = s.list(own)
		chain, _ := s.Chain()
		found = append(found, chain...)
	}
	return found
}

// NoneReady joins the failures of several candidates into one error.
func (s *Set) NoneReady(errs []error) error {
	var missing, problems []string
	for _, err := range errs {
		if e := failureIn(err); e.Cause == NotInstalled {
			missing = append(missing, e.Backend)
		} else {
			problems = append(problems, err.Error()+".")
		}
	}
	if len(missing) > 0 {
		problems = append(problems, "Not installed: "+strings.Join(missing, ", ")+"; `gainsay doctor` says how to get each.")
	}
	onlyAgyIsLeft := len(missing) == len(errs) && !slices.Contains(missing, Antigravity)
	if _, err := proc.Find("agy"); err == nil && onlyAgyIsLeft && !s.private(s.cfg.Backend) {
		problems = append(problems, "agy is installed: use it with `--with agy` (it cannot be made read-only for certain).")
	}
	return fmt.Errorf("no reviewer is ready. %s To check without a model, run `gainsay review --with rules`",
		strings.Join(problems, " "))
}
