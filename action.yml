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
    description: The label that waives the findings of the commit that it is put on. Empty allows no waiver.
    default: gainsay-waive
  post:
    description: Whether to comment on the pull request, which needs gh and the permission to write pull requests.
    default: "false"
  sarif:
    description: A file to write SARIF to.
    default: ""
  token:
    description: The token to comment with, and in a merge queue to read the pull request's labels with.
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
    - id: review
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh"
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_WAIVER_LABEL: ${{ inputs.waiver-label }}
        INPUT_POST: ${{ inputs.post }}
        INPUT_SARIF: ${{ inputs.sarif }}
        GAINSAY_GITHUB_TOKEN: ${{ (inputs.post == 'true' || github.event_name == 'merge_group') && inputs.token || '' }}
