#!/bin/sh
# Run as: faults.sh inject|prove|heal NAME
set -eu

# In a lab, node N has the address 10.77.0.N, and its cable ends in the interface vN.
cable=v${FAILOVER_TARGET_ADDRESSES##*.}

case "$1 $2" in
"inject step-down") ./jetstream.py step-down ;;
"prove step-down") ./jetstream.py roles | grep ' leader' | grep -v "^$FAILOVER_TARGETS " ;;
"heal step-down") ;;

"inject unplug") ip link set "$cable" nomaster ;;
"prove unplug") ./jetstream.py roles | grep -x "$FAILOVER_TARGETS down" ;;
"heal unplug") ip link set "$cable" master br0 ;;

*)
    echo "there is no step '$*'" >&2
    exit 2
    ;;
esac
