#!/usr/bin/env bash
# The step of action.yml: builds gainsay from the action's own checkout, and runs `gainsay ci`.
set -euo pipefail

work=$(mktemp -d "$RUNNER_TEMP/gainsay.XXXXXX")
CGO_ENABLED=0 GOWORK=off go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$work/" ./cmd/gainsay

export GAINSAY_CONFIG=$work/config.json
printf '%s\n' "$INPUT_CONFIG" >"$GAINSAY_CONFIG"
unset INPUT_CONFIG
exec "$work/gainsay" ci --waiver-label="$INPUT_WAIVER_LABEL" --post="$INPUT_POST" --sarif="$INPUT_SARIF" \
  --memory="$RUNNER_TEMP/gainsay-memory"
