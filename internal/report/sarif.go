package report

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// The part of SARIF 2.1.0 that gainsay writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version,omitempty"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
		Properties  struct {
			Verdict gate.Verdict `json:"verdict"`
		} `json:"properties"`
	}
	sarifRule struct {
		ID    string       `json:"id"`
		Short sarifMessage `json:"shortDescription"`
	}
	sarifMessage struct {
		Text string `json:"text"`
	}
	sarifInvocation struct {
		Successful    bool        `json:"executionSuccessful"`
		Notifications []sarifNote `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNote struct {
		Level   string       `json:"level"`
		Message sarifMessage `json:"message"`
	}
	sarifResult struct {
		RuleID    string `json:"ruleId"`
		RuleIndex int    `json:"ruleIndex"`
		sarifNote
		Locations    [1]sarifLocation   `json:"locations"`
		Fingerprints sarifFingerprint   `json:"partialFingerprints,omitzero"`
		Suppressions []sarifSuppression `json:"suppressions"`
		Properties   sarifProperties    `json:"properties"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI  string `json:"uri"`
				Base string `json:"uriBaseId"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region,omitzero"`
		} `json:"physicalLocation"`
	}
	sarifFingerprint struct {
		V1 string `json:"gainsay/v1"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Status        string `json:"status"`
		Justification string `json:"justification"`
	}
	sarifProperties struct {
		ID         string           `json:"id"`
		Severity   finding.Severity `json:"severity"`
		Confidence int              `json:"confidence"`
		Section    finding.Section  `json:"section"`
		State      finding.State    `json:"state"`
	}
)

// sarif writes the problems that are still in the code. Consumers take a missing
// result as gone, so a problem that was admitted and left in is a suppressed one.
func (v *view) sarif(w *bytes.Buffer) error {
	run := sarifRun{Results: []sarifResult{}, Invocations: []sarifInvocation{v.invocation()}}
	run.Properties.Verdict = v.Decision.Verdict
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "gainsay", v.Version, []sarifRule{}
	indexes := map[string]int{}
	for _, f := range v.Shown {
		if f.State == finding.Closed && !f.Resolution.Exception() {
			continue
		}
		rule := ruleOf(f)
		index, known := indexes[rule.ID]
		if !known {
			index, driver.Rules = len(driver.Rules), append(driver.Rules, rule)
			indexes[rule.ID] = index
		}
		result := sarifResult{RuleID: rule.ID, RuleIndex: index, Locations: [1]sarifLocation{locate(f)},
			sarifNote:    sarifNote{level(f, "note"), message(text.Join("\n\n", text.Line(f.Title), plain(f)))},
			Fingerprints: sarifFingerprint{f.Fingerprint}, Suppressions: []sarifSuppression{},
			Properties: sarifProperties{f.ID, f.Severity, f.Confidence, f.Section, f.State}}
		if f.State == finding.Closed {
			why := text.Join(": ", f.Outcome(), text.Safe(string(f.ResolutionNote)))
			result.Suppressions = []sarifSuppression{{"external", "accepted", why}}
		}
		run.Results = append(run.Results, result)
	}
	const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	return encode(w, sarifLog{schema, "2.1.0", []sarifRun{run}})
}

// invocation is a failure unless the content has a complete review, so that few results are not taken for a clean bill.
func (v *view) invocation() sarifInvocation {
	in := sarifInvocation{Successful: true}
	for _, r := range v.missingReview() {
		in.Successful = false
		in.Notifications = append(in.Notifications, sarifNote{"error", message(text.Safe(r.Message))})
	}
	return in
}

// message keeps s from forming a placeholder or a link, which SARIF has even in plain text.
func message(s string) sarifMessage {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "{", "{{"), "}", "}}")
	return sarifMessage{strings.ReplaceAll(s, "](", "] (")}
}

func ruleOf(f *finding.Finding) sarifRule {
	slug := func(s string) string {
		words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
		s = strings.Join(words, "-")
		return cmp.Or(s[:min(len(s), 60)], "other")
	}
	switch f.Source {
	case finding.Check:
		return sarifRule{"check", sarifMessage{"A configured check fails"}}
	case finding.Rules:
		return sarifRule{"rules/" + slug(f.Rule), sarifMessage{"Built-in rule: " + slug(f.Rule)}}
	}
	return sarifRule{"review/" + slug(f.Category), sarifMessage{"Review finding: " + slug(f.Category)}}
}

// locate gives a relative URI. Some consumers refuse a result without one, so a
// finding with no place, or with one outside the repository, gets the root.
func locate(f *finding.Finding) (l sarifLocation) {
	p := &l.Physical
	p.Artifact.URI, p.Artifact.Base = ".", "%SRCROOT%"
	if !inRepository(f.File) {
		return l
	}
	parts := strings.Split(f.File, "/")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(url.PathEscape(part), ":", "%3A") // a colon could read as the end of a scheme
	}
	p.Artifact.URI, p.Region.StartLine = strings.Join(parts, "/"), max(f.Line, 0)
	return l
}

func inRepository(file string) bool {
	return !slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool { return part == "" || part == ".." })
}
