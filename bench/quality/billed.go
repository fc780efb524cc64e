package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// tappedName is what gainsay calls the reviewer of -command.
const tappedName = "command"

// tap is a shell script that saves a request in the folder $1, and hands it to the shell line $2.
const tap = `file=$(mktemp "$1/XXXXXX") && cat >"$file" && exec sh -c "$2" <"$file"`

// writeTapConfig writes default settings with one reviewer, whose requests are saved, and returns the file's name.
// There is no verifier, since it would be another model.
func writeTapConfig(j job, command string) (string, error) {
	if err := os.MkdirAll(j.requests(), 0o700); err != nil {
		return "", err
	}
	argv, err := json.Marshal([]string{"sh", "-c", tap, "tap", j.requests(), cmp.Or(command, "false")})
	if err != nil {
		return "", err
	}
	name := filepath.Join(j.folder, "config.json")
	config := fmt.Appendf(nil, `{"verifier": "none", "backends": {%q: {"command": %s}}}`, tappedName, argv)
	return name, os.WriteFile(name, config, 0o600)
}

// readRequests returns every request that the tap saved for a job.
func readRequests(j job) (requests []string, err error) {
	files, err := os.ReadDir(j.requests())
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(j.requests(), file.Name()))
		if err != nil {
			return nil, err
		}
		requests = append(requests, string(data))
	}
	return requests, nil
}

// billedBytes counts the bytes that repeat the start of an earlier request at a tenth, as a provider's cache does.
// The total is the same in any order, and in sorted order a request shares the most with the one before it.
func billedBytes(requests []string) int {
	fresh, repeated, previous := 0, 0, ""
	for _, request := range slices.Sorted(slices.Values(requests)) {
		shared := 0
		for shared < min(len(previous), len(request)) && previous[shared] == request[shared] {
			shared++
		}
		fresh += len(request) - shared
		repeated += shared
		previous = request
	}
	return fresh + repeated/10
}
