#!/bin/sh
# The heal command is on record only while its fault is in force.
cat "$XDG_STATE_HOME"/failover/heal/*.json >owed.json
