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

// OwnChoices returns the keys by which a change settles who reviews it, where base left that open and no person
// has trusted the edit. HoldBack leaves these alone: to undo one could send code where its author did not want it.
func (l *Loaded) OwnChoices(base *Loaded) (keys []string) {
	note := func(a address, chosen bool) {
		if o, ok := l.origins[a]; ok && chosen && !l.approved(o.file.name, base) {
			keys = append(keys, a.String())
		}
	}
	open := base.Backend == Auto
	note(address{name: "backend"}, open && l.Backend != Auto)
	note(address{name: "fallbacks"}, open && len(without(l.Fallbacks, slices.Concat(base.Fallbacks, DefaultFallbacks))) > 0)
	note(address{ollama, "model"}, base.Backends[ollama].Model == "")
	return keys
}

// approvedSince reports whether each of the repository's files is approved.
func (l *Loaded) approvedSince(base *Loaded) bool {
	return !slices.ContainsFunc(RepoFiles, func(name string) bool { return !l.approved(name, base) })
}

// approved reports whether a file is the user's own, is as it was in base, or is trusted.
func (l *Loaded) approved(name string, base *Loaded) bool {
	now, was := l.files[name], base.files[name]
	if now == nil {
		return was == nil
	}
	return now.trusted && !now.supersededBy(was) || was != nil && now.content() == was.content()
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
	case "backend": // see OwnChoices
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
	case was.Backend == Auto: // see OwnChoices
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
			if old := find(was.keys(), k.name); !k.equals(old) && weakens(name, k.name, base.For(name), l.For(name)) {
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
// A lower limit can make it fail, so that a fallback stands in.
func weakens(reviewer, key string, was, now Backend) bool {
	switch key {
	case "timeout":
		return now.Timeout < was.Timeout
	case "maxPromptBytes":
		return now.MaxPromptBytes < was.MaxPromptBytes
	case "maxOutputTokens":
		return was.MaxOutputTokens == 0 || now.MaxOutputTokens < was.MaxOutputTokens
	case "deepEffort":
		return lessEffort(now.DeepEffort, was.DeepEffort)
	case "effort":
		return lessEffort(now.Effort, cmp.Or(was.Effort, "xhigh")) // unset is the user's own level, which may be this high
	case "model":
		return was.Model != "" || reviewer != ollama // see OwnChoices
	}
	return true
}

// lessEffort reports whether one level may be below another.
func lessEffort(level, than string) bool {
	efforts := []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
	return !slices.Contains(efforts, than) || slices.Index(efforts, level) < slices.Index(efforts, than)
}

// equals tells an empty list from one that is not set.
func (k key) equals(other key) bool { return reflect.DeepEqual(k.field, other.field) }

// copy gives k's field the value of another's.
func (k key) copy(from key) { reflect.ValueOf(k.field).Elem().Set(reflect.ValueOf(from.field).Elem()) }
