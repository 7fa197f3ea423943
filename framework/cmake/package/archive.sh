#!/usr/bin/env bash
# usage: archive.sh LAUNCHER ARCHIVE FILL [MODULE...]. Makes a portable archive. FILL is a command that installs
# into the folder $tree. Each program in its bin/ gets a loader and libraries, and so does each MODULE that it opens.
set -euo pipefail
umask 022

launcher=$1 archive=$2 fill=$3
shift 3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export tree
tree=$work/$(basename "$archive" .tar.gz)
mkdir -p "$tree"/{bin,libexec,lib/portable,licenses}
bash -ec "$fill" >/dev/null

programs=("$tree"/bin/*)
loader=$(ldd "${programs[0]}" | awk '$1 ~ /^\// { print $1 }')
mapfile -t libraries < <(ldd "${programs[@]}" "$@" | awk '$2 == "=>" { print $3 }' | sort -u)
cp --dereference "${libraries[@]}" "$tree/lib/portable"
for program in "${programs[@]}"; do
    strip -o "$tree/lib/portable/${program##*/}" "$program"
    strip -o "$program" "$launcher"
    cp --dereference "$loader" "$tree/libexec/${program##*/}"
done

# Debian knows a library by its path below either /lib or /usr/lib.
packages() {
    local library
    for library in "${libraries[@]}"; do
        library=$(realpath "$library")
        printf '%s\n' "$library" "${library#/usr}"
    done | { xargs dpkg-query --search 2>/dev/null || true; } | grep -v '^diversion' | cut -d: -f1
    # These are compiled into the programs.
    printf '%s\n' libcli11-dev nlohmann-json3-dev
    [[ ! -e $tree/bin/failover ]] || printf '%s\n' libboost-dev libjs-chart.js
}

if command -v dpkg-query >/dev/null; then
    cp -r --dereference /usr/share/common-licenses "$tree/licenses"
    for package in $(packages | sort -u); do
        # An image may have been stripped of /usr/share/doc, or have the library from elsewhere.
        cp "/usr/share/doc/$package/copyright" "$tree/licenses/$package" 2>/dev/null ||
            echo "archive: there is no licence of $package in /usr/share/doc" >&2
        dpkg-query --show --showformat '${Package}: source package ${source:Package} ${source:Version}\n' \
            "$package" 2>/dev/null | sort -u || true
    done >"$tree/licenses/SOURCES"
else
    printf '%s\n' "${libraries[@]}" >"$tree/licenses/SOURCES"
    echo "archive: without dpkg the licences of the libraries are only listed; add them before you pass it on" >&2
fi

# The same content gives the same digest, by which a host tells whether it has this agent already.
mkdir -p "$(dirname "$archive")"
tar --create --sort=name --mtime=2026-01-01Z --owner=0 --group=0 --numeric-owner --mode=a+rX,go-w \
    --directory "$work" "${tree##*/}" | gzip --no-name >"$archive.part"
mv "$archive.part" "$archive"
