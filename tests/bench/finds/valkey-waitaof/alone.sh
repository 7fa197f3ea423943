#!/usr/bin/env bash
# usage: unshare --net bash alone.sh BIN. Without failover: one client makes ten writes, and has WAITAOF confirm each
# before the next. That takes ten syncs, so it exits 0 if the server made fewer. BIN may also be Redis's.
set -euo pipefail

bin=$1 work=$(mktemp -d)
trap '"$bin/redis-cli" shutdown nosave; wait; rm -r "$work"' EXIT
ip link set lo up
strace -f -y -e trace=fsync,fdatasync -o "$work/calls" \
    "$bin/redis-server" --dir "$work" --save '' --appendonly yes --appendfsync everysec >"$work/log" &
timeout 60 sh -c "until $bin/redis-cli ping >/dev/null 2>&1; do sleep 0.2; done"

confirmed=$(printf 'set k %d\nwaitaof 1 0 0\n' {1..10} | "$bin/redis-cli" | grep -cx 1)
syncs=$(grep -c 'incr\.aof>' "$work/calls" || true)
echo "WAITAOF confirmed $confirmed writes, one after another, after $syncs syncs of the file"
((syncs < confirmed))
