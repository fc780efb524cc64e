#!/bin/sh
# Writes the shell completions that go into the release archives.
set -eu

mkdir -p completions
echo '*' >completions/.gitignore
for pair in bash:gainsay.bash zsh:_gainsay fish:gainsay.fish powershell:gainsay.ps1; do
	CGO_ENABLED=0 go run -trimpath ./cmd/gainsay completion "${pair%:*}" >"completions/${pair#*:}"
done
