package cli

import (
	"runtime/debug"
	"strings"

	"gainsay/internal/text"
)

// sourceVersion is the version of this source tree. The plugin's manifests have the same one.
const sourceVersion = "0.1.0"

// release is set by the linker in a packaged build.
var release string

func version() string {
	if release != "" {
		return release
	}
	info, _ := debug.ReadBuildInfo()
	return versionOf(info)
}

// versionOf names a build from source. Unless that is the release's own commit, it adds what Go recorded of the commit.
func versionOf(info *debug.BuildInfo) string {
	if info == nil || info.Main.Version == "v"+sourceVersion {
		return sourceVersion
	}
	var build []string
	for _, s := range info.Settings {
		if s.Key == "vcs.revision" {
			build = append(build, text.Short(s.Value))
		} else if s.Key == "vcs.modified" && s.Value == "true" {
			build = append(build, "dirty")
		}
	}
	return strings.TrimSuffix(sourceVersion+"+"+strings.Join(build, "."), "+")
}
