# shellcheck shell=bash
# Completion for failover and machine-failover. It asks the program itself, so it fits any version.

# Prints the names in one section of `PROGRAM [COMMAND] --help`.
_failover_help_section() {
    local section=$1
    shift
    "$@" --help 2>/dev/null | sed -n "/^$section:/,/^\$/s/^  \([^ =]\{1,\}\).*/\1/p" | tr , ' '
}

# Prints the names of `failover list KIND`.
_failover_list() {
    "$1" list "$2" 2>/dev/null | sed -n 's/^  \([^ *]\{1,\}\).*/\1/p'
}

_failover() {
    local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} words=
    if ((COMP_CWORD == 1)) && [[ $current == -* ]]; then
        words=$(_failover_help_section Options "$program")
    elif ((COMP_CWORD == 1)); then
        words=$(_failover_help_section Subcommands "$program")
    elif [[ $previous == -D ]]; then
        words=$(_failover_list "$program" keys | sed 's/[^.]$/&=/')
        compopt -o nospace 2>/dev/null
    elif [[ $previous == --system ]]; then
        words=$(_failover_list "$program" systems)
    elif [[ $previous == --model ]]; then
        words='register set monotonic'
    elif [[ $current == -* ]]; then
        words=$(_failover_help_section Options "$program" "$command")
    elif [[ $previous == list ]]; then
        words=$("$program" list | sed -n 's/^\([a-z]*\):$/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _failover failover machine-failover
