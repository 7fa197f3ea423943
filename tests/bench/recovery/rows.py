#!/usr/bin/python3
"""rows.py HOST: inserts numbered rows into PostgreSQL, notes when each was acknowledged, and looks for them afterwards.

It shares no code with failover. Twice a second it prints the RTO and RPO so far, in milliseconds.
"""

import contextlib
import itertools
import socket
import struct
import sys
import time
from io import BufferedRWPair


def await_ready(stream: BufferedRWPair) -> list[bytes]:
    """Returns the first column of each row. Raises OSError unless the server has reported success."""
    stream.flush()
    rows = []
    while len(header := stream.read(5)) == 5 and header[:1] != b"E":
        body = stream.read(struct.unpack(">i", header[1:])[0] - 4)
        if header[:1] == b"D":
            rows.append(body[6:])
        elif header[:1] == b"Z":
            return rows
    raise OSError("refused")


def ask(stream: BufferedRWPair, statement: str) -> list[bytes]:
    stream.write(b"Q" + struct.pack(">i", len(statement) + 5) + statement.encode() + b"\0")
    return await_ready(stream)


def print_figures(acknowledged: dict[int, float], present: set[int]) -> None:
    lasting = [moment for row, moment in acknowledged.items() if row in present]
    lost = [moment for row, moment in acknowledged.items() if row not in present] or [0]
    rto = max((later - earlier for earlier, later in itertools.pairwise(lasting)), default=0)
    print(round(1000 * rto), round(1000 * (lost[-1] - lost[0])), flush=True)


def main() -> None:
    acknowledged: dict[int, float] = {}
    numbers = itertools.count()
    while True:
        time.sleep(0.02)
        with contextlib.suppress(OSError), socket.create_connection((sys.argv[1], 5432), 0.5) as connection:
            stream = connection.makefile("rwb")
            login = struct.pack(">i", 3 << 16) + b"user\0postgres\0\0"
            stream.write(struct.pack(">i", len(login) + 4) + login)
            await_ready(stream)
            if not acknowledged:
                ask(stream, "CREATE TABLE IF NOT EXISTS numbered (id int)")
            for row in numbers:
                ask(stream, f"INSERT INTO numbered VALUES ({row})")
                acknowledged[row] = time.monotonic()
                if row % 25 == 0:
                    print_figures(acknowledged, set(map(int, ask(stream, "SELECT id FROM numbered"))))
                time.sleep(0.02)


main()
