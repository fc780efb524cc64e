version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - lll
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
        # The layers of docs/architecture.md. Each rule keeps one row from being imported by the rows below it.
        below-cli:
          files: ["!$test", "**/internal/{command,worktree,github,ledger,report,model,gate,rules,config,criteria,caller,finding,code,text,disk,proc,fault}/**"]
          deny:
            - {pkg: gainsay/internal/cli, desc: that package is in a higher layer}
            - {pkg: gainsay/internal/hook, desc: that package is in a higher layer}
            - {pkg: gainsay/internal/mcp, desc: that package is in a higher layer}
        below-command:
          files: ["!$test", "**/internal/{worktree,github,ledger,report,model,gate,rules,config,criteria,caller,finding,code,text,disk,proc,fault}/**"]
          deny:
            - {pkg: gainsay/internal/command, desc: that package is in a higher layer}
        below-worktree:
          files: ["!$test", "**/internal/{ledger,report,model,gate,rules,config,criteria,caller,finding,code,text,disk,proc,fault}/**"]
          deny:
            - {pkg: gainsay/internal/worktree, desc: that package is in a higher layer}
            - {pkg: gainsay/internal/github, desc: that package is in a higher layer}
        below-ledger:
          files: ["!$test", "**/internal/{model,gate,rules,config,criteria,caller,finding,code,text,disk,proc,fault}/**"]
          deny:
            - {pkg: gainsay/internal/ledger, desc: that package is in a higher layer}
            - {pkg: gainsay/internal/report, desc: that package is in a higher layer}
        below-model:
          files: ["!$test", "**/internal/{gate,rules,config,criteria,caller,finding,code,text,disk,proc,fault}/**"]
          deny:
            - {pkg: gainsay/internal/model, desc: that package is in a higher layer}
        below-gate:
          files: ["!$test", "**/internal/{rules,config,criteria,caller,finding,code,text,disk,proc,fault}/**"]
          deny:
            - {pkg: gainsay/internal/gate, desc: that package is in a higher layer}
        below-rules:
          files: ["!$test", "**/internal/{finding,code,text,disk,proc,fault}/**"]
          deny:
            - {pkg: gainsay/internal/rules, desc: that package is in a higher layer}
            - {pkg: gainsay/internal/config, desc: that package is in a higher layer}
            - {pkg: gainsay/internal/criteria, desc: that package is in a higher layer}
            - {pkg: gainsay/internal/caller, desc: that package is in a higher layer}
        below-finding:
          files: ["!$test", "**/internal/{code,text,disk,proc,fault}/**"]
          deny:
            - {pkg: gainsay/internal/finding, desc: that package is in a higher layer}
        below-code:
          files: ["!$test", "**/internal/{text,disk,proc,fault}/**"]
          deny:
            - {pkg: gainsay/internal/code, desc: that package is in a higher layer}
    gocognit:
      min-complexity: 25
    lll:
      line-length: 130
      tab-width: 4
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
