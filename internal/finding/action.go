package finding

// FoundIt reports whether a step with this action found the problem to be there.
func (a Action) FoundIt() bool { return a == Raised || a == Upheld || a == Reopened || a == Escalated }
