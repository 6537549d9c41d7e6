#!/usr/bin/env bash
# Installs the Debian packages listed in packages/*.txt, where it can. Tests whose program is missing say so.
set -euo pipefail
command -v dpkg-query >/dev/null || exit 0
missing=()
for name in $(cat "$(dirname "$0")"/packages/*.txt | sort -u); do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
done
((${#missing[@]})) || exit 0
if ((EUID != 0)); then
  echo "Some tests will be skipped. To run them all: sudo apt-get install ${missing[*]}" >&2
  exit 0
fi
# The tests start their own servers, so none is started by its package.
policy=/usr/sbin/policy-rc.d
if [[ ! -e $policy ]]; then
  printf '#!/bin/sh\nexit 101\n' >"$policy"
  chmod +x "$policy"
  trap 'rm -f "$policy"' EXIT
fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
