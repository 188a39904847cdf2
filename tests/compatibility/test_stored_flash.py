"""What the examples keep in flash opens whole, and what a later version keeps is left alone."""

import asyncio
import sqlite3
import struct
import time
import zlib
from contextlib import closing

import pytest
import tinlatch
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from examples.image.sign import sign
from lab import build, fleet_sensor
from lab.bench import lock as example
from lab.bench.cores.host import HOST
from lab.emulators import machine, qemu
from tests.gateway.site import confirming
from tests.support.guests import OPENING_TIME, reason_of
from tests.support.programs import in_event_loop

from .samples import STORED, named_key, secret_of

PAGE = 1024
LOCK = (STORED / "passes/test-lock-with-phones.flash").read_bytes()
SENSOR = (STORED / "fleet/test-sensor.flash").read_bytes()  # its record, and then its store
IMAGE = (STORED / "fleet/test.image").read_bytes()
SIGNER = Ed25519PrivateKey.from_private_bytes(secret_of("signer", 32))
ARRIVING, ACCEPTED, REFUSED = 1, 2, 3


def seal(key, size):
    return bytes([key, size, key ^ 0xFF, size ^ 0xFF])


def with_later_store(flash):
    return flash.replace(b"TKV\1", b"TKV\2")


def with_later_layout(flash):
    """Each page of the store gets a first record, and gives up blank words for it."""
    pages = (flash[at : at + PAGE] for at in range(0, len(flash), PAGE))
    record = seal(252, 1) + b"\2\xff\xff\xff"
    return b"".join(p[:8] + record + p[8:-8] if p.startswith(b"TKV") else p for p in pages)


def lock_with(flash):
    lock = example.Lock(example.load(HOST))
    lock.call("write_flash", flash)
    lock.key = tinlatch.PublicKey.load(STORED / "passes/lock.pub")
    return lock


def flash_of(lock):
    lock.call("read_flash", flash := bytearray(len(LOCK)))
    return flash


def test_the_lock_keeps_its_phones_and_its_count_of_wrong_codes():
    lock, keys = lock_with(LOCK), [named_key(name) for name in ("device", "second", "third")]
    lock.boot()
    owner, *others = map(lock.connect, keys)
    assert lock.ask(owner, "pins").split()[1:] == [key.public_key.raw[:4].hex() for key in keys]
    assert [lock.unlock(phone) for phone in others] == ["open", "open"]
    assert lock.call("failures") == 10


@pytest.mark.parametrize("later", [with_later_store, with_later_layout])
@pytest.mark.parametrize("button", [False, True])
def test_the_lock_halts_at_flash_of_a_later_version(later, button):
    lock = lock_with(later(LOCK))
    assert not lock.call("boot", button)
    assert flash_of(lock) == later(LOCK)


def test_the_lock_neither_follows_nor_replaces_rules_of_a_later_version():
    version_issuers_revoked_name = b"\1\1\2door"
    later = LOCK.replace(version_issuers_revoked_name, b"\2" + version_issuers_revoked_name[1:])
    lock = lock_with(later)
    lock.boot()
    owner = lock.connect(named_key("device"))
    lock.set_time(owner, OPENING_TIME)
    signed = tinlatch.SignedPass.load(STORED / "passes/neighbour.pass")
    assert reason_of(lock.connect(named_key("client"), signed)) == "issuer"
    assert lock.ask(owner, f"issuer {'A' * 43}") == "failed"
    assert flash_of(lock) == later


def test_the_image_is_accepted_and_one_of_a_later_format_is_not():
    sources = ("tests/harness/image.c", "examples/image/image.c", "examples/store/store.c")
    library = machine.load("host", *(build.ROOT / source for source in sources))
    key, flash = SIGNER.public_key().public_bytes_raw(), bytearray(4 * PAGE)

    def take(image):
        progress = bytearray(12)
        for at in range(0, len(image), 512):
            message = struct.pack("<cIH", b"P", zlib.crc32(image), at // 512) + image[at : at + 512]
            library.call("test_take", flash, progress, key, message, len(message), example.MAINS)
        return struct.unpack("<4xHHI", progress)

    later = b"TIM\2" + IMAGE[68:]
    assert take(SIGNER.sign(later) + later) == (REFUSED, 1, 0)
    assert take(IMAGE) == (ACCEPTED, 2, 7)
    assert flash[76 : len(IMAGE)] == bytes(range(256)) * 3


@in_event_loop
async def test_the_sensor_goes_on_from_its_flash_unless_that_is_of_a_later_version(tmp_path):
    """It has followed its gateway to a next key, has two readings to send, sleeps for a second, has
    accepted version 7, and holds two pieces of version 8."""
    firmware, state = fleet_sensor.build_firmware(SIGNER, tmp_path), tmp_path / "state"
    with closing(sqlite3.connect(state)) as connection, connection:
        connection.executescript((STORED / "fleet/state.sql").read_text(encoding="utf-8"))
        connection.execute("UPDATE tinlatch_resumptions SET issued = ?", [time.time()])
    progress = (zlib.crc32(sign(SIGNER, 8, bytes(2000))), ARRIVING, 2)
    reports = [("shed", struct.pack("<IhHIHH", number, 0, 7, *progress)) for number in (8, 9, 10)]
    keys = named_key("next hub"), {"shed": named_key("device").public_key}
    options = tinlatch.Options(early_data=True)

    def installed(flash, gateway):
        (tmp_path / "sample").write_bytes(flash)
        port = int(gateway.addresses[0].rpartition(":")[2])
        return fleet_sensor.install(firmware, tmp_path / "sample", port)

    async with confirming(*keys, options=options, state=state) as gateway:
        with installed(SENSOR, gateway) as sensor:
            assert fleet_sensor.is_resumed(await asyncio.to_thread(sensor.wake))
            assert gateway.heard[:3] == reports
            await asyncio.to_thread(sensor.modem.wakes.get, timeout=qemu.PATIENCE)  # by itself

    async with confirming(*keys, options=options) as gateway:  # which takes a full handshake
        for later in (with_later_store(SENSOR), with_later_layout(SENSOR)):
            with installed(later, gateway) as sensor:
                assert await asyncio.to_thread(sensor.wake) == []
                assert sensor.flash(fleet_sensor.RECORD_ADDRESS, len(later)) == later
        with installed(SENSOR, gateway) as sensor:
            assert not fleet_sensor.is_resumed(await asyncio.to_thread(sensor.wake))
            assert gateway.heard[:3] == reports
