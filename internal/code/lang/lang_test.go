package lang

import "testing"

func TestOf(t *testing.T) {
	for file, want := range map[string]Language{
		"out/b.cxx": C, "A.PY": Python, "x/Makefile": Make, "Dockerfile.dev": Docker, "dockerfile.go": Go,
		"Gemfile.lock": "", "bin/go": "", "profile": "", "a.d.ts": TypeScript, ".env": "", "": "",
	} {
		if got := Of(file); got != want {
			t.Errorf("%s is %q, want %q", file, got, want)
		}
	}
	if Named("Python") != Python || Named("py") != Python || Named("") != "" {
		t.Error("a fence's name is misread")
	}
}

func TestRoleOf(t *testing.T) {
	for want, files := range map[Role][]string{
		{}: {
			"PodSpec.py", "AUDIT.py", "AUDIT.java", "KeySpec.java", "pod_spec.py", "api.spec.yaml", "api-spec/server.go",
			"faker.py", "mockup.ts", "contest.go", "latest/a.go", "AbTest.tsx", "src/ab-testing/assign.ts",
		},
		{Test: true}: {
			"a_test.go", "test_a.py", "a.spec.ts", "a_spec.rb", "a_spec.js", "CartSpec.scala", "OrderIT.java", "CartTests.cs",
			"src/commonTest/A.kt", "__tests__/a.js", "mock_store.go", "FakeClock.java", "mocks.ts", "tests/data/load.py",
		},
		{Test: true, Fixture: true}: {"testdata/a.go", "tests/data/a.json", "a.snap"},
		{Sample: true}:              {"README.md", "examples/a.go", ".env.example"},
	} {
		for _, file := range files {
			if got := RoleOf(file); got != want {
				t.Errorf("%s is %+v, want %+v", file, got, want)
			}
		}
	}
}

func TestTestedName(t *testing.T) {
	for _, file := range []string{"a/cart_test.go", "test_cart.py", "cart.spec.ts", "cart.go"} {
		if got := TestedName(file); got != "cart" {
			t.Errorf("%s tests %q", file, got)
		}
	}
}
