# `goreleaser release --snapshot --clean` builds the archives into dist/, and publishes nothing.
# On a tag, `goreleaser release --clean` makes the release, whose `gainsay --version` is that tag.
# Each archive has the program, the docs, the shell completions and the plugin.
version: 2
project_name: gainsay

before:
  hooks:
    - sh packaging/completions.sh

builds:
  - main: ./cmd/gainsay
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X gainsay/internal/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - LICENSE
      - README*
      - CHANGELOG.md
      - docs/*.md
      - examples
      - completions/*gainsay*
      - .claude-plugin
      - plugin

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "0.1.0-snapshot.{{ .ShortCommit }}" # as in internal/cli/version.go

changelog:
  disable: true
