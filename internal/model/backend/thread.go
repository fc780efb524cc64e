package backend

// Thread is what a backend keeps between the turns of one conversation. The
// zero value is a new one. It serves one request at a time.
type Thread struct {
	terms terms

	// dir holds all that a CLI saves of the conversation, and id is the CLI's name for it.
	dir *scratch
	id  string
	// total is the usage so far, for a CLI that counts from the start of the conversation.
	total tokenUsage
	// transcript is the conversation so far, for Claude Code. id names its last entry.
	transcript string
	// messages is the conversation so far, for a server.
	messages []chatMessage
}

// terms are what must stay the same for a request to be the next turn of a conversation.
type terms struct {
	reviewer       *reviewer
	system, schema string
	deep           bool
}

// open reports whether the conversation can take another turn.
func (t *Thread) open() bool { return t.id != "" || t.messages != nil }

// Close ends the conversation and removes whatever it left on disk. The Thread is then a new one.
func (t *Thread) Close() {
	if t.dir != nil {
		t.dir.remove()
	}
	*t = Thread{}
}

// spend fills in the tokens of one turn, given the total for the conversation.
func (t *Thread) spend(reply *Reply, total tokenUsage) {
	// In a running total no count falls, and what is cached is a part of the input.
	added := total.Input - t.total.Input
	if added <= 0 || total.Output < t.total.Output || total.Cached-t.total.Cached > added {
		t.total = tokenUsage{} // this version of the CLI counts each turn apart
	}
	reply.InputTokens = total.Input - t.total.Input
	reply.OutputTokens = total.Output - t.total.Output
	reply.CachedTokens = max(0, total.Cached-t.total.Cached)
	t.total = total
}
