package change

import (
	"path"
	"strings"
)

// SharedWaivers is the tracked folder of shared decisions. Each has a file of its own, so that branches never conflict.
const SharedWaivers = ".gainsay-waivers"

var decisionName = "D" + strings.Repeat("[0-9a-f]", 10) + ".json"

// IsSharedWaiver reports whether p is the file of a shared decision, wherever it was moved.
// No reviewer reads one, because it quotes a file that may not be sent now.
func IsSharedWaiver(p string) bool {
	isDecision, _ := path.Match(decisionName, path.Base(p)) // the pattern is well formed
	return isDecision
}
