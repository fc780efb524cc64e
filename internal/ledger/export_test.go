package ledger

// Replay is replay, for the tests that import the packages which show a session.
var Replay = replay
