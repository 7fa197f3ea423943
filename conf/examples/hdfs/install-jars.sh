#!/usr/bin/env bash
# usage: install-jars.sh POM NAME. Copies the jars that POM names from Maven Central to $FAILOVER_CACHE/NAME.
set -euo pipefail

readonly pom=$1
readonly home="${FAILOVER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/failover}/$2"

! cmp --silent "$pom" "$home/pom.xml" || exit 0
echo "installing the jars of $2 into $home"
rm -rf "$home"
mvn --batch-mode --quiet --file "$pom" org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies \
    -DincludeScope=runtime -DoutputDirectory="$home/lib"
cp "$pom" "$home/pom.xml"
