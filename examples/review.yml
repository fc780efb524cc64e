# Copy this to .github/workflows/review.yml, and make its job a required check.
name: Review

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled] # edited: another base has another diff and policy

permissions:
  contents: read
  pull-requests: write # only for `post`

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  gainsay:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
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
