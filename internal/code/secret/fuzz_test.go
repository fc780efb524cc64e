package secret

import (
	"slices"
	"strings"
	"testing"
)

func FuzzMaskFile(f *testing.F) {
	value := "Xk9" + "vTq2!mWz7"
	f.Add("a.yml", "password: "+value+"\nsecret: |\n  "+value)
	f.Add("a.go", `token := []byte("`+value+`")`)
	f.Add("a.sh", "curl -u me:"+value+" https://me:"+value+"@host/\necho ${DB_PASSWORD:-"+value+"}")
	f.Add("a.tf", "variable \"password\" {\n  default = \""+value+"\"\n}")
	f.Fuzz(func(t *testing.T, path, source string) {
		lines := strings.Split(source, "\n")
		masked := MaskFile(path, lines)
		if len(masked) != len(lines) || strings.Join(lines, "\n") != source {
			t.Fatalf("masking gave %q, and left its input as %q", masked, lines)
		}
		for _, match := range Find(path, lines) {
			from, to := match.Lines.Start, match.Lines.End
			if from < 0 || to > len(lines) {
				t.Fatalf("%+v is not in the file", match)
			}
			if slices.Equal(lines[from:to], masked[from:to]) {
				t.Errorf("%+v was found, but not masked", match)
			}
		}
	})
}
