#!/usr/bin/env bash
# usage: unshare --net bash alone.sh BIN. Without failover: adds zeros to an append-only file, as ext4 may after a
# power loss, and exits 0 if the server then refuses to start.
set -euo pipefail

bin=$1 work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
ip link set lo up
server=("$bin/redis-server" --dir "$work" --save '' --appendonly yes --aof-load-truncated yes)

"${server[@]}" >/dev/null &
timeout 60 sh -c "until $bin/redis-cli set k v >/dev/null 2>&1; do sleep 0.2; done"
"$bin/redis-cli" shutdown
wait
truncate --size +100 "$work"/appendonlydir/*.incr.aof
timeout 10 "${server[@]}" >"$work/log" || true
grep -o 'Bad file format[^:]*' "$work/log"
