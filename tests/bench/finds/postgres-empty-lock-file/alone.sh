#!/usr/bin/env bash
# usage: alone.sh BIN. Without failover: kills PostgreSQL at its first write to postmaster.pid, and exits 0 if it then
# refuses to start.
set -euo pipefail

bin=$1 work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
not_root=(unshare --map-user 1)
server=("${not_root[@]}" "$bin/postgres" -D data -c listen_addresses= -k "$work")

"${not_root[@]}" "$bin/initdb" -D data --auth trust --no-sync >/dev/null
(timeout 60 strace -o /dev/null -P "$work/data/postmaster.pid" -e inject=write:signal=KILL "${server[@]}" || true) 2>/dev/null
timeout 10 "${server[@]}" 2>log || true
grep -o 'FATAL:.* is empty' log
