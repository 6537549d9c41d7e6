#!/usr/bin/env bash
# Fetches moto and Google's API schemas from conda-forge, where micromamba is there. Without them, their tests say so and skip.
set -uo pipefail
command -v micromamba >/dev/null || exit 0
cache=$(cd "$(dirname "$0")/../.." && pwd)/node_modules/.cache/saltern
install() {
  local folder=$cache/$1
  shift
  [[ -e $folder/.complete ]] && return
  rm -rf "$folder"
  timeout 300 micromamba create -y -q -p "$folder" --override-channels -c conda-forge "$@" >/dev/null &&
    touch "$folder/.complete" || echo "Could not install $*. The tests that need it will be skipped." >&2
}
mkdir -p "$cache"
install moto moto=5.1.22 flask flask-cors
install google-schemas --no-deps google-api-python-client=2.193.0
