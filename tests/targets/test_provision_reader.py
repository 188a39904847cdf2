"""provision.h, on the frozen sample and on what `tinlatch provision` writes today."""

import struct
import zlib

import pytest
import tinlatch
from tinlatch._identity.provision import binary_record

from tests.compatibility import samples
from tests.support.c_provision import ARGUMENT, KEY, PROTOCOL, SIZE, STORAGE, check, reader

FROZEN = (samples.STORED / "test-device.bin").read_bytes()


@pytest.fixture(scope="module")
def read():
    return reader("host")


@pytest.mark.parametrize("target", ["host", "cortex-m0", "msp430"])
def test_the_frozen_sample_in_its_page(target):
    read, client = reader(target), samples.key("client", "julia").public_key
    check(read(FROZEN.ljust(1024, b"\xff")), samples.key("device", "julia"), None, [client], True)
    for count in (2, 0x1_0001, 0xFFFF_FFFF):  # which would wrap a size_t of 16 or 32 bits
        assert read(sealed(FROZEN[:32] + struct.pack("<I", count) + FROZEN[36:-4])) == STORAGE


@pytest.mark.parametrize("count", [0, 1, 3])
@pytest.mark.parametrize("key_type", tinlatch.KEY_TYPES)
def test_each_type_with_and_without_a_password(read, key_type, count):
    key, *others = (tinlatch.SecretKey.generate(key_type) for _ in range(1 + count))
    peers = {str(number): other.public_key for number, other in enumerate(others)}
    for password, tables in ((None, False), (samples.record(), key_type == "julia")):
        record = binary_record(key, peers, tables, password)
        check(
            read(record, key_type, count), key, password and password._raw, peers.values(), tables
        )


def sealed(body):
    return body + struct.pack("<I", zlib.crc32(body))


def test_any_cut_or_flipped_bit_is_refused(read):
    assert {read(FROZEN[:size]) for size in range(len(FROZEN))} == {STORAGE}
    whole = int.from_bytes(FROZEN, "little")
    for bit in range(8 * len(FROZEN)):
        flipped = (whole ^ 1 << bit).to_bytes(len(FROZEN), "little")
        assert read(flipped) == (PROTOCOL if 4 <= bit // 8 < 8 else STORAGE)


def test_each_refusal_has_its_cause(read):
    assert read(b"\xff" * 1024) == read(bytes(1024)) == STORAGE
    assert read(FROZEN, capacity=0) == read(FROZEN, capacity=0, nulls=2) == SIZE
    assert read(FROZEN, "x25519") == read(FROZEN, "mlkem768") == KEY
    assert read(binary_record(tinlatch.SecretKey.generate("x25519"), {}, False)) == KEY
    assert {read(FROZEN, name) for name in ("", "juli", "julia1", "sp160")} == {ARGUMENT}
    assert {read(FROZEN, nulls=bit) for bit in (1, 2, 4, 8)} == {ARGUMENT}


@pytest.mark.parametrize(
    "sizes", [(0, 32, 0, 0), (32, 31, 0, 0), (32, 32, 1, 0), (32, 32, 32, 767)]
)
def test_a_field_that_a_suite_would_read_past_is_refused(read, sizes):
    header = struct.pack("<4sI16s4HI", b"TNLP", 1, b"julia", *sizes, 1)
    assert read(sealed(header + bytes(sum(sizes) + sizes[1]))) == KEY


def test_billions_of_empty_peers_are_refused(read):
    header = struct.pack("<4sI16s4HI", b"TNLP", 1, b"julia", 0, 0, 0, 0, 0xFFFF_FFFF)
    assert read(sealed(header)) == STORAGE
