package criteria

import (
	"strings"

	"gainsay/internal/text"
)

// maxFolded bounds a criterion that is made of many lines, such as a scenario with its data.
const maxFolded = 2000

// scenarioWords open a scenario, in the commonest of Gherkin's languages.
const scenarioWords = `Scenario(?: Outline| Template)?|Example|Szenario(?:grundriss)?|(?:Plan du )?[Ss]cénario|` +
	`(?:Esquema del )?[Ee]scenario|(?:Esquema do )?Cenário|Scenariusz|Сценарий|Структура сценария|シナリオ(?:アウトライン)?|场景(?:大纲)?|시나리오`

// scenarios returns each scenario of a Gherkin text on one line, and the name of its feature.
func scenarios(gherkin string) (feature string, list []string) {
	p := patterns()
	var open, quoted, concluded bool
	for line := range strings.Lines(gherkin) {
		line = strings.Join(strings.Fields(line), " ")
		quoted = quoted != strings.HasPrefix(line, `"""`)
		// Steps with no Scenario line above them are a scenario too.
		bare := strings.HasPrefix(line, "Given ") && (concluded || list == nil && feature == "")
		switch {
		case quoted && (!open || len(last(list)) > maxFolded), line == "":
		case quoted:
			list[len(list)-1] += " " + line
		case line[0] == '#' || line[0] == '@':
		case p.scenario.MatchString(line) || bare && !p.scenario.MatchString(last(list)):
			list, open, concluded = append(list, line), true, false
		case p.otherKeyword.MatchString(line):
			open = false
			if feature == "" {
				feature = p.otherKeyword.ReplaceAllString(line, "") + " "
			}
		case open && len(last(list)) <= maxFolded:
			list[len(list)-1] += " " + line
			concluded = concluded || strings.HasPrefix(line, "Then ")
		}
	}
	for i := range list {
		list[i] = text.Clip(list[i], maxFolded)
	}
	return strings.TrimSpace(feature), list
}

// isScenario tells a scenario from a line of prose that starts with "Example:" and has no steps.
func isScenario(line string) bool {
	return !strings.HasPrefix(line, "Example") || strings.Contains(line, " Given ") || strings.Contains(line, " Then ")
}

func last(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return list[len(list)-1]
}
