#!/usr/bin/env bash
# usage: make.sh ARCHIVE OUTPUT. Makes the image localhost/failover:dev from the controller's portable archive.
set -euo pipefail
umask 022

kubectl=${KUBECTL:-${FAILOVER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/failover}/kubectl/bin/kubectl}
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT

mkdir -p "$tree/opt/failover"
tar --extract --file "$1" --strip-components 1 --directory "$tree/opt/failover"
cp /usr/share/common-licenses/Apache-2.0 "$tree/opt/failover/licenses/kubectl"
for package in busybox-static ca-certificates tzdata; do
    cp "/usr/share/doc/$package/copyright" "$tree/opt/failover/licenses/$package" 2>/dev/null ||
        echo "image: there is no licence of $package in /usr/share/doc" >&2
done
# Alerts need the authorities, and schedule.hours the time zones.
cp -r --parents /etc/ssl/certs/ca-certificates.crt /usr/share/zoneinfo "$tree"
bash "$(dirname "${BASH_SOURCE[0]}")/pack.sh" "$tree" localhost/failover:dev "$2" "$kubectl"
