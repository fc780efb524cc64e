package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Policy is the settings that a gate has frozen, as the ledger stores them: by
// the names of their keys. A key that an older ledger lacks takes its default.
// So a new setting needs only its field, its line in keys, and its default.
type Policy struct{ Config }

// stored maps each name in the ledger to its field.
func (p *Policy) stored() map[string]any {
	fields := map[string]any{"backends": &p.Backends, "untrustedChecks": &p.UntrustedChecks, "private": &p.Private}
	for _, k := range p.keys() {
		fields[k.name] = k.field
	}
	return fields
}

// MarshalJSON implements json.Marshaler.
func (p Policy) MarshalJSON() ([]byte, error) { return json.Marshal(p.stored()) }

// UnmarshalJSON implements json.Unmarshaler.
func (p *Policy) UnmarshalJSON(data []byte) error {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(data, &values); err != nil {
		return err
	}
	p.Config = Default()
	for name, field := range p.stored() {
		if value, present := values[name]; present {
			if err := json.Unmarshal(value, field); err != nil {
				return fmt.Errorf("the policy's %s: %w", name, err)
			}
		}
	}
	return nil
}

// Difference is a key that two policies set differently. The values are JSON, and may hold secrets.
type Difference struct{ Key, From, To string }

// Differences lists what q sets otherwise than p, in the order of the keys' names.
func (p Policy) Differences(q Policy) (list []Difference) {
	before, after := p.stored(), q.stored()
	for _, name := range slices.Sorted(maps.Keys(before)) {
		from, _ := json.Marshal(before[name]) // settings always encode
		to, _ := json.Marshal(after[name])
		if !bytes.Equal(from, to) {
			list = append(list, Difference{name, string(from), string(to)})
		}
	}
	return list
}

// SameReview reports whether a review under p is as good as one under q.
func (p Policy) SameReview(q Policy) bool {
	limits := []string{"maxRounds", "stalledThreshold", "maxBlocks", "maxCalls", "untrustedChecks", "private"}
	return !slices.ContainsFunc(p.Differences(q), func(d Difference) bool { return !slices.Contains(limits, d.Key) })
}
