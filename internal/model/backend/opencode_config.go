package backend

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// openCodeLock, beside an entry named node_modules, tells opencode that a config folder needs no download.
const openCodeLock = `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`

// openCodeFolder returns the files that make the work folder opencode's config folder. One of its two plugin loaders
// ignores --pure, and reads the config folder and, unless that is the work folder, each .opencode above the work folder.
// The global settings apply wherever the config folder is. Those of a folder that the user named are carried over.
func openCodeFolder() ([]scratchFile, error) {
	files := []scratchFile{{workFolder + "/node_modules", ""}, {workFolder + "/package-lock.json", openCodeLock}}
	folder := os.Getenv("OPENCODE_CONFIG_DIR")
	if !filepath.IsAbs(folder) {
		return files, nil // a relative one would name a folder of the repository
	}
	for _, name := range []string{"opencode.json", "opencode.jsonc"} {
		path := filepath.Join(folder, name)
		settings := readText(path)
		if strings.Contains(settings, `"plugin`) {
			var members map[string]json.RawMessage
			if !decodeLoosely([]byte(settings), &members) {
				return nil, &Error{Cause: Misconfigured, Detail: "a file that names plugins is not JSON", Cure: "correct " + path}
			}
			delete(members, "plugin")
			delete(members, "plugins")
			settings = encode(members)
		}
		files = append(files, scratchFile{workFolder + "/" + name, anchorFiles(settings, folder)})
	}
	return files, nil
}

// anchorFiles makes each {file:PATH} in opencode's settings name the file that it names from folder.
func anchorFiles(settings, folder string) string {
	const opening = "{file:"
	return regexp.MustCompile(opening+`[^{}~][^}]*`).ReplaceAllStringFunc(settings, func(reference string) string {
		if path := reference[len(opening):]; !filepath.IsAbs(path) {
			return opening + filepath.ToSlash(filepath.Join(folder, path))
		}
		return reference
	})
}
