package config

import "github.com/tailscale/hujson"

// readOpp maps .review-by-opp.json onto gainsay's keys. The keys of its
// reviewLedger section are also taken at the top level.
func (f *file) readOpp(top member) error {
	ledger := []string{"maxRounds", "stalledThreshold", "blockingSeverities", "reviewScope"}
	return f.each(top, append([]string{"reviewLedger", codex}, ledger...), func(key string, m member) error {
		switch key {
		case "reviewLedger":
			return f.each(m, ledger, f.readOppLedger)
		case codex:
			return f.readOppCodex(m)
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
	fixed := false
	known := []string{"modelStrategy", "model", "reasoningEffort", "auditMode", "deepAuditReasoningEffort"}
	err := f.each(section, known, func(key string, m member) error {
		switch key {
		case "modelStrategy":
			strategy, err := oneOf("best_available", "fixed", "inherit_if_possible")(m.value)
			if err != nil {
				return f.fault(m, err.Error())
			}
			fixed = strategy == "fixed"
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
	if err == nil && fixed && f.own.Backends[codex].Model == "" {
		f.warn(section, `modelStrategy is "fixed" but no model is named, so Codex keeps its own; set "model"`)
	}
	return err
}
