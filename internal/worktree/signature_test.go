package worktree

import "testing"

func TestSignature(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"--- FAIL: TestA (0.01s)\n a_test.go:10: got 1\nFAIL\tp\t0.012s\nok  \tq\t0.3s",
			"ok  \tq\t(cached)\nok  \tr\t1s\n--- FAIL: TestA (1.20s)\n a_test.go:14: got 1\nFAIL\tp\t1m2.5s", true},
		{"collected 3 items\nt.py ..F [100%]\nFAILED t.py::test_a\n=== 1 failed, 2 passed in 0.03s ===",
			"collected 4 items\nt.py ...F [100%]\nFAILED t.py::test_a\n==== 1 failed, 3 passed in 10.31s ====", true},
		{"not ok 1 - a\n duration_ms: 1.5\n# pass 2", "not ok 2 - a\n duration_ms: 12.25\n# pass 3", true},
		{"2027-01-02 10:00:01,5 <A at 0x7f00aa01> /tmp/x1/y", "2027-01-03 09:12:44,81 <A at 0x7f11bb02> /tmp/z2/y", true},
		{"Ran 1 test in 0.001s\n1..1", "# Subtest: b\nok 2 - b\n ---\n type: 'test'\n ...\nRan 2 tests in 0.002s\n1..2", true},
		{"FAIL a\nFAIL b\ntook 12 ms", "FAIL b\nFAIL a\ntook 1.2 s", true},
		{"--- FAIL: TestA", "--- FAIL: TestA\n--- FAIL: TestB", false},
		{"not ok 1 - a\n# suites 1", "not ok 1 - a\nok 2 - b\n type: 'suite'\n# suites 2", true},
		{"10:00:01 ✕ gives the expected sum (5 ms)", "10:00:09 ✕ gives the expected sum (12 ms)", true},
		{"1..2\nnot ok 1\nok 2", "1..2\nnot ok 1\nnot ok 2", false},
		{"timeout: got 5s, want 3s", "timeout: got 0s, want 3s", false},
		{"Received: 2027-01-02", "Received: 2027-01-03", false},
		{"expected 3 items, got 4 items", "expected 3 items, got 0 items", false},
		{"FAILED test_1", "FAILED test_2", false},
		{"FAILED test_wait_1s", "FAILED test_wait_2s", false},
		{"want 3, got 4", "want 3, got 5", false},
		{"a.py:3: E501", "a.py:3: E501\na.py:9: E501", false},
		{"a.py:3: E501", "b.py:3: E501", false},
		{"Tests run: 5, Failures: 1", "Tests run: 5, Failures: 2", false},
	} {
		if same := signatureOf("exited", c.a, "/r") == signatureOf("exited", c.b, "/r"); same != c.same {
			t.Errorf("%q and %q: same is %t", c.a, c.b, same)
		}
	}
}
