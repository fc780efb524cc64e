package backend

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkReady has each CLI signed in by file, and gives Codex a catalog of the usual 1 MB.
func BenchmarkReady(b *testing.B) {
	m := newMachine(b)
	model := fmt.Sprintf(`{"slug":"m","visibility":"list","base_instructions":%q}`, strings.Repeat("words\n", 9000))
	m.write(m.home, ".codex/models_cache.json", `{"models":[`+strings.Repeat(model+",", 15)+model+"]}")
	m.write(m.home, ".codex/auth.json", "{}")
	m.write(m.home, ".claude/.credentials.json", `{"claudeAiOauth":{}}`)
	m.write(m.home, ".gemini/.env", "GEMINI_API_KEY=x")
	for _, cli := range []string{Codex, Claude, Gemini} {
		m.install(cli)
		b.Run(cli, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := m.get(cli).Ready(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
