"""Reads a provisioned record with provision.h, as firmware does."""

import struct

from lab import build
from lab.emulators import machine

OK, ARGUMENT, SIZE, KEY, PROTOCOL, STORAGE = 0, -1, -3, -17, -22, -28


def reader(target):
    library = machine.load(target, build.ROOT / "tests/harness/provision.c")

    def read(record, key_type="julia", capacity=3, nulls=0):
        """An error; or the record from each field on, and None for a field that is absent."""
        out, name = bytearray(24), key_type.encode() + b"\0"
        status = library.call("test_read", out, capacity, name, record + b"?", len(record), nulls)
        assert status == OK or not any(out)
        return status or [record[at:] if at else None for at in struct.unpack("<12H", out)]

    return read


def check(found, key, password, peers, tables):
    wanted = [key._raw, key.public_key.raw, password]
    for peer in peers:
        wanted += [peer.raw, *peer._prepare(tables)]
    for field, value in zip(found, wanted + [None] * (12 - len(wanted)), strict=True):
        assert field.startswith(value) if value else field is None
