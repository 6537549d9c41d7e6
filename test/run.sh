#!/usr/bin/env bash
# Installs what the tests need, builds, and runs them. Arguments go to vitest.
set -euo pipefail
cd "$(dirname "$0")/.."
bash test/support/install-packages.sh
bash test/support/install-cloud-tools.sh
# Status 3: the commands are built, but this Node cannot become a single file. The tests that need one say so.
npm run -s package >/dev/null || (($? == 3))
[[ -t 1 ]] || export NO_COLOR=1
exec node_modules/.bin/vitest run "$@"
