#!/usr/bin/env bash
# Installs what the tests need, builds, and runs them. Arguments go to vitest.
set -euo pipefail
cd "$(dirname "$0")/.."
bash test/support/install-packages.sh
npm run -s build
[[ -t 1 ]] || export NO_COLOR=1
exec node_modules/.bin/vitest run "$@"
