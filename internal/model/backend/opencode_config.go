package backend

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gainsay/internal/proc"
)

// openCodeLock, beside an entry named node_modules, tells opencode that a config folder needs no download.
const openCodeLock = `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`

// openCodeCustom stands in for the file that OPENCODE_CONFIG names.
const openCodeCustom = "custom.json"

// openCodeExtras are the members of opencode's settings that add code or instructions.
var openCodeExtras = []string{"plugin", "plugins", "instructions"}

func xdgConfigHome() string { return cmp.Or(os.Getenv("XDG_CONFIG_HOME"), inHome(".config")) }

// openCodeFiles returns stand-ins for opencode's three config folders, as files by their names in a scratch folder.
// Whatever --pure says, opencode runs the plugins and tools that it finds in those. A stand-in has only the settings.
func openCodeFiles() (map[string]string, error) {
	files := map[string]string{}
	sources := map[string]string{openCodeCustom: os.Getenv("OPENCODE_CONFIG")}
	for standIn, own := range map[string]string{
		homeFolder + "/opencode":  userFile(xdgConfigHome(), "opencode"),
		homeFolder + "/.opencode": inHome(".opencode"),
		workFolder:                os.Getenv("OPENCODE_CONFIG_DIR"),
	} {
		files[standIn+"/node_modules"], files[standIn+"/package-lock.json"] = "", openCodeLock
		for _, name := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
			sources[standIn+"/"+name] = filepath.Join(own, name)
		}
	}
	for name, path := range sources {
		if !filepath.IsAbs(path) || !exists(path) { // a relative one would name a file of the repository
			continue
		}
		settings := readText(path)
		if containsAny(settings, openCodeExtras...) {
			members, err := openCodeMembers(settings, path)
			if err != nil {
				return nil, err
			}
			settings = encode(members)
		}
		files[name] = anchorFiles(settings, filepath.Dir(path))
	}
	return files, nil
}

// openCodeMembers returns settings without their extras.
func openCodeMembers(settings, source string) (map[string]json.RawMessage, error) {
	var members map[string]json.RawMessage
	if !decodeLoosely([]byte(cmp.Or(strings.TrimSpace(settings), "{}")), &members) || members == nil {
		// Going on without them could send the code to a provider that the user has replaced.
		cure := "correct " + source + ", and write any {env:NAME} inside quotes"
		return nil, &Error{Cause: Misconfigured, Detail: "its settings are not JSON", Cure: cure}
	}
	for _, extra := range openCodeExtras {
		delete(members, extra)
	}
	return members, nil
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

// isolated runs opencode with the stand-ins for its config folders.
func (o *openCode) isolated(dir *scratch, args ...string) proc.Cmd {
	for name, content := range o.files {
		dir.put(name, content)
	}
	// A program that a provider calls for its key may keep its own settings beside opencode's.
	others, _ := os.ReadDir(xdgConfigHome())
	for _, other := range others {
		_ = os.Symlink(filepath.Join(xdgConfigHome(), other.Name()), dir.path(homeFolder+"/"+other.Name())) // a stand-in stays
	}
	cmd := o.command(append(args, "--pure")...)
	cmd.Env = []string{
		"XDG_CONFIG_HOME=" + dir.path(homeFolder), "OPENCODE_TEST_HOME=" + dir.path(homeFolder),
		// Unless the work folder is the config folder, the plugins in each .opencode above it are loaded.
		"OPENCODE_CONFIG_DIR=" + dir.path(workFolder),
		"OPENCODE_CONFIG=" + dir.path(openCodeCustom), openCodeInline + "=" + encode(o.inline),
		"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_AUTO_SHARE=0",
	}
	return cmd
}
