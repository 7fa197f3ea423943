# shellcheck shell=bash
# What the benches `bugs`, `hunt`, `newest` and `finds` share. Each folder of `bugs`, by default beside this
# file, is one real bug:
#   cluster.xml   the system and its lab, which is all that a hunt is given. var.home is the release's folder
#   Failover.xml  that cluster, with a workload and the smallest task known to show the bug
#   bug.txt       "kind", a pattern for the kind of the failure; and "broken" and "twin", each a release as
#                 release.sh names it, followed by any KEY=VALUE that sets it apart. A bug that needs a fault also
#                 has "random", the keys under which the random policy looks for it

readonly bugs=${bugs:-tests/bench/bugs}
# shellcheck disable=SC2034 # the scripts that source this one use it
readonly failover=${FAILOVER_BUILD:-build}/bin/failover
scratch=$(mktemp -d)
chmod a+rx "$scratch"

all_bugs() {
    (cd "$bugs" && dirname ./*/bug.txt | cut -c3-)
}

# chosen_bugs [NAME...]: those names, or all.
chosen_bugs() {
    local name
    (($# > 0)) || all_bugs
    for name in "$@"; do
        if [[ ! -e $bugs/$name/bug.txt ]]; then
            echo "there is no bug $name; choose from: $(all_bugs | xargs)" >&2
            return 3
        fi
        echo "$name"
    done
}

# fact_of BUG kind|broken|twin|random|release
fact_of() {
    sed -n "s/^$2  *//p" "$bugs/$1/bug.txt"
}

# prepare 'RELEASE [KEY=VALUE...]': installs it, and sets `home` to its folder and `definitions` to the arguments
# that choose it.
prepare() {
    local words setting
    read -ra words <<<"$1"
    home=$(bash tests/bench/bugs/release.sh "${words[0]}")
    # A lab's services run as another user, who may not be able to read the cache.
    if [[ $home != /usr ]]; then
        [[ -e $scratch/${words[0]} ]] || cp -a "$home" "$scratch"
        home=$scratch/${words[0]}
        chmod -R a+rX "$home"
    fi
    definitions=(-D "var.home=$home")
    for setting in "${words[@]:1}"; do
        definitions+=(-D "$setting")
    done
}

# finish STATUS: keeps the runs only if something went wrong, or KEEP is set.
finish() {
    if (($1 == 0)) && [[ -z ${KEEP:-} ]]; then rm -rf "$scratch"; else echo "the runs are in $scratch"; fi
    exit "$1"
}
