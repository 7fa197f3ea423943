#!/bin/sh
# gather.sh OUTPUT FOLDER...: writes a C++ file that lists the words in the folders' string literals.
set -eu
export LC_ALL=C
output=$1
shift
{
  echo 'namespace failover { const char* words_of_messages() { return ""'
  grep -rhoE --include='*.?pp' '"([^"\]|\\.)*"' "$@" | sed 's/\\./ /g' |
    grep -oE '[A-Za-z0-9]+([._-][A-Za-z0-9]+)*' | grep -E '.{4}' | sort -u | sed 's/.*/"& "/'
  echo '; } }'
} >"$output.new"
# An unchanged file keeps its time, so that the program is not linked again.
cmp -s "$output.new" "$output" || mv "$output.new" "$output"
