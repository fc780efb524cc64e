- id: gainsay
  name: gainsay
  description: Have a second model review what is staged. pre-commit builds gainsay.
  entry: gainsay review --staged
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: gainsay-system
  name: gainsay
  description: Have a second model review what is staged, with the gainsay that is on PATH.
  entry: gainsay review --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
