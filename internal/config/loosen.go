package config

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
)

// HoldBack keeps a change from loosening its own review. base is the settings
// as they were before the change. Each setting that may now be looser takes its
// value from there, unless a person has trusted the edit. It returns their keys.
func (l *Loaded) HoldBack(base *Loaded) (held []string) {
	if l.approvedSince(base) {
		return nil
	}
	now := l.Config
	for _, k := range l.keys() {
		if was := find(base.keys(), k.name); !k.equals(was) && loosens(k.name, &base.Config, &now) {
			k.copy(was)
			held = append(held, k.name)
		}
	}
	// What the change adds to these lists is no loosening, so it stays.
	l.BlockingSeverities = append(slices.Clone(l.BlockingSeverities), without(now.BlockingSeverities, l.BlockingSeverities)...)
	l.Checks = append(slices.Clone(l.Checks), without(now.Checks, l.Checks)...)
	l.UntrustedChecks = without(l.UntrustedChecks, l.Checks)
	if slices.Contains(held, "exclude") {
		l.Private = slices.Concat(l.Private, now.Exclude)
	}
	return append(held, l.holdBackReviewers(base)...)
}

// approvedSince reports whether each of the repository's files is as it was in base, or is trusted.
func (l *Loaded) approvedSince(base *Loaded) bool {
	for _, name := range RepoFiles {
		now, was := l.files[name], base.files[name]
		switch {
		case now == nil && was != nil:
			return false
		case now == nil || now.trusted && !now.supersededBy(was):
		case was == nil || now.content() != was.content():
			return false
		}
	}
	return true
}

// supersededBy reports whether a person has trusted another version of the file since they trusted this one.
func (f *file) supersededBy(other *file) bool {
	return other != nil && other.trustedAt.After(f.trustedAt)
}

// loosens reports whether the new value of a key may let through what the old one would not.
// A key that is not named here is taken to.
func loosens(key string, was, now *Config) bool {
	switch key {
	case "diffLimit", "includeNitpicks", "maxCalls", "checkTimeout", "autoStart":
		return false
	case "backend": // to go back to auto could send code to a reviewer that the user did not want
		return was.Backend != Auto
	case "fallbacks":
		return addsFallback(was, now)
	case "verifier": // it sees code, and can refute findings
		return now.Verifier != None
	case "contextScope":
		widths := []string{ContextDiff, ContextFiles, ContextRepo}
		return slices.Index(widths, now.ContextScope) < slices.Index(widths, was.ContextScope)
	case "exclude":
		return excludesMore(was.Exclude, now.Exclude)
	case "minConfidence":
		return now.MinConfidence > was.MinConfidence
	case "blockingSeverities":
		return len(without(was.BlockingSeverities, now.BlockingSeverities)) > 0
	case "checks":
		return len(without(was.Checks, now.Checks)) > 0
	case "maxRounds":
		return now.MaxRounds > was.MaxRounds
	case "stalledThreshold":
		return now.StalledThreshold > was.StalledThreshold
	case "maxBlocks":
		return now.MaxBlocks < was.MaxBlocks
	case "waivers":
		return now.Waivers == WaiversBuilder
	case "deep":
		return !now.Deep
	}
	return true
}

// addsFallback reports whether code may now fall back to a reviewer that it could not reach before.
func addsFallback(was, now *Config) bool {
	before := was.Fallbacks
	switch {
	case before != nil || was.local(was.Backend): // a local reviewer has only the fallbacks that are written out
	case was.Backend == Auto: // the change may as well choose the reviewer
		return false
	default:
		before = DefaultFallbacks
	}
	return now.Fallbacks == nil || len(without(now.Fallbacks, before)) > 0
}

// excludesMore reports whether the patterns differ in any way but two: some are gone, or new ones bring files back.
func excludesMore(was, now []string) bool {
	bringsBack := func(p string) bool { return p != "" && p[0] == '!' }
	was = slices.DeleteFunc(slices.Clone(was), func(p string) bool { return !bringsBack(p) && !slices.Contains(now, p) })
	now = slices.DeleteFunc(slices.Clone(now), func(p string) bool { return bringsBack(p) && !slices.Contains(was, p) })
	return !slices.Equal(was, now)
}

// holdBackReviewers is HoldBack for the keys under "backends".
func (l *Loaded) holdBackReviewers(base *Loaded) (held []string) {
	all := map[string]Backend{}
	maps.Copy(all, base.Backends)
	maps.Copy(all, l.Backends)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if l.custom(name) && !base.custom(name) { // only a trusted file defines a reviewer, and there is none to go back to
			continue
		}
		now, was := l.Backends[name], base.Backends[name]
		if _, kept := l.Backends[name]; !kept && base.custom(name) { // its limits were dropped with its definition
			now.Timeout, now.MaxPromptBytes, now.MaxOutputTokens = was.Timeout, was.MaxPromptBytes, was.MaxOutputTokens
		}
		for _, k := range now.keys() {
			if old := find(was.keys(), k.name); k.show() != old.show() && weakens(name, k.name, old.show(), k.show()) {
				k.copy(old)
				held = append(held, address{name, k.name}.String())
			}
		}
		all[name] = now
	}
	if len(held) > 0 {
		l.Backends = all
	}
	return held
}

// weakens is loosens for a key of one reviewer.
func weakens(reviewer, key, was, now string) bool {
	switch key {
	case "timeout", "maxPromptBytes", "maxOutputTokens":
		return false
	case "deepEffort":
		return weakens(reviewer, "effort", cmp.Or(was, defaultDeepEffort), cmp.Or(now, defaultDeepEffort))
	case "effort":
		efforts := []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
		before := slices.Index(efforts, cmp.Or(was, "xhigh")) // unset is the user's own level, which may be this high
		return before < 0 || slices.Index(efforts, now) < before
	case "model":
		return was != "" || reviewer != ollama // it has no model of its own to go back to
	}
	return true
}

// equals tells an empty list from one that is not set.
func (k key) equals(other key) bool { return reflect.DeepEqual(k.field, other.field) }

// copy gives k's field the value of another's.
func (k key) copy(from key) { reflect.ValueOf(k.field).Elem().Set(reflect.ValueOf(from.field).Elem()) }
