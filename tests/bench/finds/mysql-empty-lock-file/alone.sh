#!/usr/bin/env bash
# usage: alone.sh BIN. Without failover: kills MySQL at its first write to its socket's lock file, and exits 0 if it
# then refuses to start. It needs root.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
chown nobody "$work"
server=("$1/mysqld" --no-defaults --user nobody --datadir "$work/data" --socket "$work/socket" --skip-networking --mysqlx=off)

"${server[@]}" --initialize-insecure 2>"$work/log"
(timeout 120 strace -f -o /dev/null -P "$work/socket.lock" -e inject=write:signal=KILL "${server[@]}" || true) 2>/dev/null
timeout 60 "${server[@]}" 2>"$work/log" || true
grep -o 'Unix socket lock file is empty' "$work/log"
