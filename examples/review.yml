# Copy this to .github/workflows/review.yml, and make its job a required check.
name: Review

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled] # edited: another base has another diff and policy
  merge_group:

permissions:
  contents: read
  pull-requests: write # for `post`; without it, `read` is enough

concurrency:
  group: review-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  gainsay:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false
          # To review forks, use pull_request_target above, with no step that runs their code, and:
          # allow-unsafe-pr-checkout: true
      # Name the repository that holds your copy of gainsay, and pin a commit of it.
      - uses: OWNER/gainsay@COMMIT
        env:
          MODEL_KEY: ${{ secrets.MODEL_KEY }}
        with:
          post: true
          config: |
            {
              "backend": "team",
              "backends": {
                "team": {"url": ${{ toJSON(vars.MODEL_URL) }}, "model": ${{ toJSON(vars.MODEL_NAME) }}, "apiKeyEnv": "MODEL_KEY"}
              }
            }
