#!/usr/bin/env bash
# usage: alone.sh BIN. Without failover: exits 0 if a transaction at REPEATABLE READ commits over a row that another
# has changed since its snapshot. It needs root.
set -euo pipefail

work=$(mktemp -d)
server=("$1/mysqld" --no-defaults --user nobody --datadir "$work/data")
client="mariadb --no-defaults --socket $work/socket --user root --skip-column-names"
chown nobody "$work"
"${server[@]}" --initialize-insecure 2>"$work/log"
"${server[@]}" --socket "$work/socket" --skip-networking --mysqlx=off 2>"$work/log" &
trap 'kill -KILL $!; wait 2>/dev/null; rm -r "$work"' EXIT
timeout 120 sh -c "until $client -e 'create database d' 2>/dev/null; do sleep 0.5; done"

seen=$(
    $client d <<SQL | xargs
create table t (k int primary key, v text);
insert into t values (1, 'first');
set transaction isolation level repeatable read;
begin;
select v from t;
system $client d -e "update t set v = concat(v, '+other')"
update t set v = concat(v, '+own');
select v from t;
commit;
SQL
)
echo "one transaction read, before and after its own append: $seen"
[[ $seen == 'first first+other+own' ]]
