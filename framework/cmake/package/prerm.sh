#!/bin/sh
# An agent heals when it stops, and needs its own program to do so.
set -e
if [ "$1" = remove ] && [ -d /run/systemd/system ]; then
    systemctl disable --now machine-failover.service
fi
