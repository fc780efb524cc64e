package change

import (
	"bytes"
	"testing"
)

func FuzzNotebook(f *testing.F) {
	f.Add([]byte(`{"cells": [{"cell_type": "code", "source": ["a\n", "b"], "outputs": []}, {"source": "c"}]}`))
	f.Add([]byte(`{"cells": [null, {"source": 1}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, isNotebook := notebookSource("a.ipynb", data)
		shown := Readable("a.ipynb", data)
		if !isNotebook && len(data) <= maxLineBytes && !bytes.Equal(shown, data) {
			t.Errorf("a file that is no notebook was shown as %q", shown)
		}
	})
}
