name: gainsay
description: Have a model review a pull request under its base branch's policy, and fail the job on blocking findings.
branding:
  icon: check-square
  color: gray-dark

inputs:
  config:
    description: >-
      The job's own settings, as the JSON of a user's config file. Only here can `url`, `command`, `apiKeyEnv` and
      `checks` be set. The base branch's .gainsay.json gives the rest.
    default: "{}"
  waiver-label:
    description: The label that waives what blocks when it is put on, while that code is the same. Empty allows no waiver.
    default: gainsay-waive
  post:
    description: Whether to comment on the pull request, which needs gh and the permission to write pull requests.
    default: "false"
  sarif:
    description: A file to write SARIF to.
    default: ""
  token:
    description: The token to comment with, and in a merge queue to read the pull request's labels and waivers with.
    default: ${{ github.token }}

outputs:
  outcome:
    description: pass, nothing_to_review, waived, fix or incomplete.
    value: ${{ steps.review.outputs.outcome }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
      with:
        go-version: "1.26"
        cache: false
    # A fork's pull_request jobs have no key to seal a memory with.
    - id: memory
      if: >-
        github.event.pull_request && (github.event_name != 'pull_request' ||
        github.event.pull_request.head.repo.full_name == github.repository)
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/gainsay-memory
        key: gainsay-${{ github.event.pull_request.number }}-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: gainsay-${{ github.event.pull_request.number }}-${{ github.job }}-
    # With exec, no shell stays behind in whose environment a check could read the secrets.
    - id: review
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/packaging/action.sh"
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_WAIVER_LABEL: ${{ inputs.waiver-label }}
        INPUT_POST: ${{ inputs.post }}
        INPUT_SARIF: ${{ inputs.sarif }}
        GAINSAY_GITHUB_TOKEN: ${{ (inputs.post == 'true' || github.event_name == 'merge_group') && inputs.token || '' }}
    # A job that fails has findings to remember.
    - if: always() && steps.memory.outcome == 'success'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/gainsay-memory
        key: ${{ steps.memory.outputs.cache-primary-key }}
