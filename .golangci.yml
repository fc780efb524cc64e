version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        one-place-starts-processes:
          files: ["$all", "!$test", "!**/internal/proc/**", "!**/bench/**", "!**/test/**"]
          deny:
            - pkg: os/exec
              desc: start processes through internal/proc
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
