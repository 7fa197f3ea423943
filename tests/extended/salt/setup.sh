#!/usr/bin/env bash
# Installs Salt, which Debian 12 does not package, into a virtual environment at $FAILOVER_CACHE/salt.
set -euo pipefail

readonly version=3008.2
readonly environment="${FAILOVER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/failover}/salt"

[[ ! -e $environment/installed-$version ]] || exit 0
echo "installing Salt $version into $environment"
/usr/bin/python3 -m venv --clear "$environment"
# Optimising the one dependency that is compiled takes minutes.
CFLAGS="-O0 -g0" "$environment/bin/pip" install --quiet --disable-pip-version-check "salt==$version"
touch "$environment/installed-$version"
