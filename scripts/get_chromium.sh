#!/usr/bin/env bash
# The console's tests need a real Chromium. Without one they skip, except in CI, where they fail.
cd "$(dirname "$0")/.."
for name in "${HOUSEBOOK_CHROMIUM:-}" chromium chromium-browser google-chrome; do
    command -v "$name" > /dev/null && exit 0
done
if [ "$(id -u)" = 0 ] && command -v apt-get > /dev/null; then
    echo "Installing Chromium for the console's tests."
    export DEBIAN_FRONTEND=noninteractive
    apt-get update -qq && apt-get install -qq --no-install-recommends chromium fonts-dejavu-core > /dev/null && exit 0
fi
.venv/bin/playwright install chromium || echo "There is no Chromium, so the console's browser tests cannot run."
