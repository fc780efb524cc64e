package config

import (
	"slices"

	"github.com/tailscale/hujson"
)

// readOpp maps .review-by-opp.json onto gainsay's keys. The keys of its
// reviewLedger section are also taken at the top level.
func (f *file) readOpp(top member) error {
	ledger := []string{"maxRounds", "stalledThreshold", "blockingSeverities", "reviewScope"}
	return f.each(top, append([]string{"reviewLedger", codex, "claude"}, ledger...), func(key string, m member) error {
		switch key {
		case "reviewLedger":
			return f.each(m, ledger, f.readOppLedger)
		case codex:
			return f.readOppCodex(m)
		case "claude": // describes the builder, and has no choices in it
			return nil
		}
		return f.readOppLedger(key, m)
	})
}

func (f *file) readOppLedger(key string, m member) error {
	if key != "reviewScope" {
		return f.add(address{name: key}, m)
	}
	scope, err := oneOf("diff", "changed-files", "changed-files-plus-tests", "full-repo")(m.value)
	if err != nil {
		return f.fault(m, err.Error())
	}
	switch scope {
	case "diff":
		m.value = hujson.String(ContextDiff)
	case "changed-files":
		m.value = hujson.String(ContextFiles)
	default: // repo context is the one that brings in tests
		m.value = hujson.String(ContextRepo)
	}
	return f.add(address{name: "contextScope"}, m)
}

func (f *file) readOppCodex(section member) error {
	var strategy string
	known := []string{"role", "modelStrategy", "model", "reasoningEffort", "auditMode", "deepAuditReasoningEffort"}
	err := f.each(section, known, func(key string, m member) error {
		switch key {
		case "modelStrategy":
			var err error
			if strategy, err = oneOf("best_available", "fixed", "inherit_if_possible")(m.value); err != nil {
				return f.fault(m, err.Error())
			}
			return nil
		case "role": // has one possible value
			return nil
		case "auditMode":
			mode, err := oneOf("standard", "deep")(m.value)
			if err != nil {
				return f.fault(m, err.Error())
			}
			m.value = hujson.Bool(mode == "deep")
			return f.add(address{name: "deep"}, m)
		case "reasoningEffort":
			key = "effort"
		case "deepAuditReasoningEffort":
			key = "deepEffort"
		}
		return f.add(address{codex, key}, m)
	})
	if err != nil {
		return err
	}
	// The other two strategies both leave the model to Codex's own settings.
	switch i := f.index(address{codex, "model"}); {
	case i < 0 && strategy == "fixed":
		f.warn(section, `modelStrategy is "fixed" but no model is named, so Codex keeps its own; set "model"`)
	case i >= 0 && strategy != "fixed" && strategy != "":
		f.warn(f.entries[i].member, `is ignored; set modelStrategy to "fixed" to use it`)
		f.entries = slices.Delete(f.entries, i, i+1)
	}
	return nil
}
