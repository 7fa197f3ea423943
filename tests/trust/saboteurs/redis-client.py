#!/usr/bin/python3
"""A script.validator for Redis. It uses the first node unless it is pinned, and a final read always does.

With --fingerprint it gives its server's number of keys. With --careless it acknowledges the delete of an absent key.
"""

import io
import json
import os
import re
import socket
import sys
from typing import Any

MASTER = os.environ["FAILOVER_ADDRESSES"].split()[0]
CAS = "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end redis.call('SET', KEYS[1], ARGV[2]) return 1"
streams: dict[str, io.BufferedRWPair] = {}


def command_for(request: dict[str, Any]) -> list[str]:
    key = request.get("key", "")
    match request["f"]:
        case "fingerprint":
            return ["INFO"]
        case "write":
            return ["SET", key, request["value"]]
        case "delete":
            return ["DEL", key]
        case "cas":
            return ["EVAL", CAS, "1", key, *request["value"]]
    return ["GET", key]


def perform(host: str, request: dict[str, Any]) -> dict[str, Any]:
    if host not in streams:
        timeout = int(os.environ["FAILOVER_TIMEOUT_MS"]) / 1000
        streams[host] = socket.create_connection((host, int(os.environ["FAILOVER_PORT"])), timeout).makefile("rwb")
    stream, words = streams[host], command_for(request)
    stream.write((f"*{len(words)}\r\n" + "".join(f"${len(word)}\r\n{word}\r\n" for word in words)).encode())
    stream.flush()
    line = stream.readline().decode().strip()
    if not line:
        raise OSError("connection closed")
    if line[0] == "-":
        return {"type": "fail", "error": line[1:].split()[0]}
    if request["f"] == "fingerprint":
        info = dict(re.findall(r"(master_repl_offset:|db0:keys=)(\d+)", stream.read(int(line[1:]) + 2).decode()))
        return {"type": "ok", "value": {"position": info["master_repl_offset:"], "digest": info.get("db0:keys=", "0")}}
    if line == ":0" and not (request["f"] == "delete" and "--careless" in sys.argv):
        return {"type": "fail", "error": "no such key, or another value"}
    return {"type": "ok", "value": stream.readline().decode().strip() if line[0] == "$" and line != "$-1" else None}


greeting = {"model": "register", "operations": ["read", "write", "delete", "cas"], "promise": "durable"}
print(json.dumps({**greeting, "fingerprint": True} if "--fingerprint" in sys.argv else greeting), flush=True)
for text in sys.stdin:
    operation = json.loads(text)
    address = MASTER if operation.get("final") else os.environ["FAILOVER_ADDRESS"] or MASTER
    try:
        answer = perform(address, operation)
    except OSError as error:
        answer = {"type": "info" if streams.pop(address, None) else "fail", "error": str(error)}
    print(json.dumps({"id": operation["id"], **answer}), flush=True)
