package finding

// FoundIt reports whether a step with this action found the problem to be there.
func (a Action) FoundIt() bool { return a == Raised || a == Upheld || a == Reopened || a == Escalated }

// Description returns what f says, without its id and what has become of it in its session.
func (f *Finding) Description() Finding {
	d := *f
	d.ID = ""
	d.State = ""
	d.Resolution = ""
	d.ResolutionNote = ""
	d.DuplicateOf = ""
	d.Blocking = false
	d.Exception = false
	d.History = nil
	return d
}

// Mended reports whether f, which may be nil, was closed as fixed.
func (f *Finding) Mended() bool { return f != nil && f.IsClosed() && f.Resolution == Fixed }

// Dismissed reports whether f was closed with its code left as it is.
func (f *Finding) Dismissed() bool { return f.IsClosed() && f.Resolution != Fixed }

// DismissedByPerson reports whether a person dismissed f.
func (f *Finding) DismissedByPerson() bool { return f.Dismissed() && f.Last().By == ByPerson }
