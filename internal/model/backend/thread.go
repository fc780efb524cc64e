package backend

// Thread is what a backend keeps between the turns of one conversation. The zero value is a new one.
type Thread struct{}

// Close removes whatever the conversation left on disk.
func (*Thread) Close() {}
