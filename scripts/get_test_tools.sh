#!/usr/bin/env bash
# The console's tests need Chromium and axe-core, and the manual's nightly job needs jq and unzip.
# A test that lacks its tool is skipped with a reason, except in CI, where it fails.
cd "$(dirname "$0")/.."
have() { for name in "$@"; do command -v "$name" > /dev/null && return; done; return 1; }
have_chromium() { have "${CHROMIUM:-}" chromium chromium-browser google-chrome; }

missing=()
have_chromium || missing+=(chromium fonts-dejavu-core)
have jq || missing+=(jq)
have unzip || missing+=(unzip)
AXE=axe-core@4.14.1
AXE_INTEGRITY=sha512-FHfa+lmNjQZfJz1q8wKqIDwC6DExcHt/pkjNQb09a3NPjCKg2rhu5qb2S4r76ASyFNNtuFooJpZe37OgudVGtQ==
AXE_FILE=.venv/tools/axe.min.js
have_axe() { [ -s "$AXE_FILE" ] && [ "$(cat "$AXE_FILE.version" 2> /dev/null)" = "$AXE" ]; }
have_axe || have npm || missing+=(npm)
if [ ${#missing[@]} -gt 0 ] && [ "$(id -u)" = 0 ] && have apt-get; then
    echo "Installing ${missing[*]} for the tests."
    export DEBIAN_FRONTEND=noninteractive
    apt-get update -qq && apt-get install -qq --no-install-recommends "${missing[@]}" > /dev/null
fi
have_chromium || .venv/bin/playwright install --no-shell chromium || echo "There is no Chromium for the browser tests."

get_axe() {
    local folder=$(dirname "$AXE_FILE") packed
    mkdir -p "$folder" && packed=$(cd "$folder" && npm pack --json --ignore-scripts "$AXE") || return
    grep -qF "\"$AXE_INTEGRITY\"" <<< "$packed" || return
    tar -xzf "$folder/${AXE/@/-}.tgz" -C "$folder" --strip-components 1 package/axe.min.js || return
    rm "$folder/${AXE/@/-}.tgz"
    echo "$AXE" > "$AXE_FILE.version"
}
have_axe || get_axe || echo "There is no axe-core for the accessibility test."
