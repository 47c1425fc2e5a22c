#!/usr/bin/env bash
# The console's tests need Chromium, and the manual's nightly job needs jq and unzip.
# A test that lacks its tool is skipped with a reason, except in CI, where it fails.
cd "$(dirname "$0")/.."
have() { for name in "$@"; do command -v "$name" > /dev/null && return; done; return 1; }
have_chromium() { have "${CHROMIUM:-}" chromium chromium-browser google-chrome; }

missing=()
have_chromium || missing+=(chromium fonts-dejavu-core)
have jq || missing+=(jq)
have unzip || missing+=(unzip)
if [ ${#missing[@]} -gt 0 ] && [ "$(id -u)" = 0 ] && have apt-get; then
    echo "Installing ${missing[*]} for the tests."
    export DEBIAN_FRONTEND=noninteractive
    apt-get update -qq && apt-get install -qq --no-install-recommends "${missing[@]}" > /dev/null
fi
have_chromium || .venv/bin/playwright install --no-shell chromium || echo "There is no Chromium for the browser tests."
