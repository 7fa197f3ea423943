#!/usr/bin/python3
"""Stands in for `salt --args-stdin`, with this machine as the minion n1."""

import json
import subprocess
import sys

errands = next(line for line in sys.stdin if line.startswith("stdin=")).removeprefix("stdin=")
reply = subprocess.check_output(["machine-failover", "relay", "salt", "n1"], input=errands, encoding="utf-8")
print(json.dumps({"n1": {"retcode": 0, "stdout": reply}}))
