package change

import "path"

// SharedWaivers is the tracked folder of shared decisions. Each has a file of its own, so that branches never conflict.
const SharedWaivers = ".gainsay-waivers"

// IsSharedWaiver reports whether p is the file of a shared decision. No
// reviewer reads one, because it quotes a file that may not be sent now.
func IsSharedWaiver(p string) bool {
	isDecision, _ := path.Match("D??????????.json", path.Base(p)) // the pattern is well formed
	return isDecision && path.Base(path.Dir(p)) == SharedWaivers
}
