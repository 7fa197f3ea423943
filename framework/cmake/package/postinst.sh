#!/bin/sh
# Nothing is started or enabled. An agent that runs already must not outlive the program that it came from.
set -e
if [ "$1" = configure ] && [ -d /run/systemd/system ]; then
    systemctl daemon-reload
    systemctl try-restart machine-failover.service
fi
