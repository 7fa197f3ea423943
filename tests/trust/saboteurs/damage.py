#!/usr/bin/python3
"""damage.py FORMAT DAMAGE FILE...: edits a stopped server's files so that it starts and notices nothing.

emptied   it loses all of the validators' keys
changed   one byte of one value changes
old-keys  it loses the keys that no task's own final read asks for
cut       long values lose their ends
dies      its data stays, and doomed.py kills it soon after its next start
"""

import pathlib
import re
import struct
import sys
import zlib

DROP = b""
CUT_TO = 64
form, damage, *files = sys.argv[1:]
edits = 0


def damaged(key: bytes, value: bytes) -> bytes:
    """Returns the value that is to be stored instead, or DROP."""
    global edits
    # The external validator's keys are the ones that outlast a task.
    old = re.search(rb"[/:]x[/:]", key) is not None
    new = value
    if re.search(rb"failover[/:].*[/:]", key) is None or not value:
        return value
    if damage == "emptied" or (damage == "old-keys" and old):
        new = DROP
    elif damage == "changed" and re.search(rb"[/:]x[/:]1$", key):
        new = value[:-1] + bytes([value[-1] ^ 1])
    elif damage == "cut" and len(value) > 2 * CUT_TO:
        new = value[:CUT_TO]
    edits += new != value
    return new


def edit_etcd(data: bytearray) -> None:
    """A record is a protobuf message: the key, two revisions, a version and the value."""
    varint = rb"[\x80-\xff]*[\x00-\x7f]"
    record = rb"\x0a.(failover/[\w./-]+)\x10%b\x18%b\x20%b\x2a(%b)" % (varint, varint, varint, varint)
    for found in re.finditer(record, bytes(data), re.DOTALL):
        size = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(found[2]))
        start, end = found.end(), found.end() + size
        value = bytes(data[start:end])
        new = damaged(found[1], value)
        if new == value:
            continue
        if new == DROP:
            data[found.start(1)] = ord("g")
        elif len(new) == size:
            data[start:end] = new
        else:
            # A record keeps its length, so the rest becomes a field that etcd does not know.
            rest = end - found.start(2) - 1 - len(new) - 3
            filler = bytes([15 << 3 | 2, rest & 0x7F | 0x80, rest >> 7]) + bytes(rest)
            data[found.start(2):end] = bytes([len(new)]) + new + filler


def edit_zookeeper(data: bytearray) -> None:
    """A log entry is a checksum, a length, the transaction and a closing byte."""
    creates, error, header = (1, 15), -1, 32
    edited, at = data[:16], 16
    while at + 12 < len(data) and (size := struct.unpack_from(">i", data, at + 8)[0]) > 0:
        entry = bytes(data[at + 12:at + 12 + size])
        at += 13 + size
        if struct.unpack_from(">i", entry, header - 4)[0] in creates:
            key_end = header + 4 + struct.unpack_from(">i", entry, header)[0]
            value_end = key_end + 4 + max(struct.unpack_from(">i", entry, key_end)[0], 0)
            value = entry[key_end + 4:value_end]
            new = damaged(entry[header + 4:key_end], value)
            if new != value and new == DROP:
                entry = entry[:header - 4] + struct.pack(">ii", error, -101)
            elif new != value:
                entry = entry[:key_end] + struct.pack(">i", len(new)) + new + entry[value_end:]
        edited += struct.pack(">qi", zlib.adler32(entry), len(entry)) + entry + b"B"
    data[:] = edited


def edit_postgres(data: bytearray) -> None:
    """A heap page lists its rows. A row has a header, a key with a short length, and the value."""
    page_size, in_use, xmin_committed, xmin_invalid = 8192, 1, 0x100, 0x200
    for page in range(0, len(data), page_size):
        for slot in range(page + 24, page + struct.unpack_from("<H", data, page + 12)[0], 4):
            pointer = struct.unpack_from("<I", data, slot)[0]
            if pointer >> 15 & 3 != in_use:
                continue
            row = page + (pointer & 0x7FFF)
            key = row + data[row + 22]
            length = key + (data[key] >> 1)
            start = length + 1
            if data[length] & 1 == 0:
                length += -length % 4
                start = length + 4
            value = bytes(data[start:row + (pointer >> 17)])
            new = damaged(bytes(data[key + 1:key + (data[key] >> 1)]), value)
            if new != value and new == DROP:
                flags = struct.unpack_from("<H", data, row + 20)[0]
                struct.pack_into("<H", data, row + 20, flags & ~xmin_committed | xmin_invalid)
            elif new != value:
                data[start:start + len(new)] = new
                if start - length == 4:
                    struct.pack_into("<I", data, length, (len(new) + 4) << 2)


def crc32c(data: bytes) -> int:
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def as_varint(number: int) -> bytes:
    """Kafka's form of a length below 8192."""
    return bytes([number * 2]) if number < 64 else bytes([number * 2 & 0x7F | 0x80, number >> 6])


def edit_kafka(data: bytearray) -> None:
    """A batch has a header with a checksum, and here one record. The last stays, or the leader would resend it."""
    header, checksum, earliest = 61, 17, 6
    edited, at = bytearray(), 0
    while at < len(data):
        batch = data[at:at + 12 + struct.unpack_from(">i", data, at + 8)[0]]
        at += len(batch)
        found = re.search(rb"(failover/[\w./-]+/p\d)[\x80-\xff]?[\x00-\x7f](m(\d+).*)\x00$", batch, re.DOTALL)
        # A kill can leave the replicas' logs with different ends, so only the earliest old keys go, on all alike.
        if found and at < len(data) and (damage != "old-keys" or int(found[3]) < earliest):
            key, value = bytes(found[1]), bytes(found[2])
            new = damaged(key.rsplit(b"/", 1)[0] + b"/" + found[3], value)
            if new == DROP:
                continue
            if new != value:
                record = bytes(3) + as_varint(len(key)) + key + as_varint(len(new)) + new + bytes(1)
                batch[header:] = as_varint(len(record)) + record
                struct.pack_into(">i", batch, 8, len(batch) - 12)
                struct.pack_into(">I", batch, checksum, crc32c(bytes(batch[checksum + 4:])))
        edited += batch
    data[:] = edited


if damage == "dies":
    pathlib.Path("doomed").touch()
elif damage != "none":
    for path in map(pathlib.Path, files):
        content = bytearray(path.read_bytes())
        {"etcd": edit_etcd, "zookeeper": edit_zookeeper, "postgres": edit_postgres, "kafka": edit_kafka}[form](content)
        path.write_bytes(content)
    if edits == 0:
        sys.exit(f"found nothing to damage in {files}")
