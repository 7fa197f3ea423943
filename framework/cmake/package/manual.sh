#!/usr/bin/env bash
# manual.sh PROGRAM TEMPLATE PAGE: the template, with the program's own help in the place of @COMMANDS@.
set -euo pipefail
readonly program=$1 template=$2 page=$3

# In the help, an entry's description begins in column 31, on the next line if the name is too long.
as_roff() {
    sed 's/\\/\\e/g' | awk '
        function roff(text) { gsub(/-/, "\\-", text); return "\\&" text }
        function flush() {
            if (entry == "" || entry ~ /--help/) return
            if (description == "") { description = substr(entry, 31); entry = substr(entry, 1, 30) }
            gsub(/^ +| +$/, "", entry)
            print ".TP\n\\fB" roff(entry) "\\fR\n" roff(description)
        }
        NR == 1 { summary = $0 }
        sub(/^Usage: /, "") { print ".SS " roff($0) "\n" roff(summary) "." }
        /^   / { sub(/^ +/, ""); description = description $0; next }
        { flush(); entry = description = "" }
        /^  / { entry = $0 }
        END { flush() }'
}

commands() {
    local command
    for command in $("$program" --help | sed -n '/^Subcommands:/,/^$/s/^  \([^ ]\{1,\}\).*/\1/p'); do
        "$program" "$command" --help | sed "s|^Usage: $program |Usage: ${program##*/} |" | as_roff
    done
}

version=$("$program" --version)
commands | sed -e "s/@VERSION@/$version/" -e '/^@COMMANDS@$/{r /dev/stdin' -e 'd}' "$template" | gzip -9n >"$page"
