#!/usr/bin/python3
"""zero-znode.py HOST PATH: sets a znode to eight zero bytes, in ZooKeeper's own protocol."""

import socket
import struct
import sys

SET_DATA, ANY_VERSION = 5, -1
stream = socket.create_connection((sys.argv[1], 2181), 10).makefile("rwb")


def sized(data: bytes) -> bytes:
    return struct.pack(">i", len(data)) + data


def exchange(request: bytes) -> bytes:
    stream.write(sized(request))
    stream.flush()
    return stream.read(struct.unpack(">i", stream.read(4))[0])


exchange(struct.pack(">iqiq", 0, 0, 4000, 0) + sized(bytes(16)))
answer = exchange(struct.pack(">ii", 1, SET_DATA) + sized(sys.argv[2].encode()) + sized(bytes(8))
                  + struct.pack(">i", ANY_VERSION))
sys.exit(struct.unpack_from(">i", answer, 12)[0] != 0)
