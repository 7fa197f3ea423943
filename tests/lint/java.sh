#!/usr/bin/env bash
# Checkstyle, and the compiler's warnings against the jars of the hbase example. Run from the project root.
set -euo pipefail

bash conf/examples/hbase/setup.sh
jars="${FAILOVER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/failover}/hbase/lib"
mapfile -t sources < <(find validators -name '*.java')
checkstyle -c tests/lint/checkstyle.xml "${sources[@]}" >build/checkstyle.log || { cat build/checkstyle.log; exit 1; }
javac --release 11 -Xlint:all,-path,-classfile -Werror -proc:none -cp "$jars/*" -d build/java "${sources[@]}"
