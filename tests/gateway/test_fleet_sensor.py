"""examples/fleet_sensor in QEMU's microbit, calling the command `tinlatch gateway`."""

import contextlib
import itertools
import queue
import re
import struct
import sys
import threading
import time
import zlib

import pytest
import tinlatch
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from examples.image.sign import sign
from lab import build, fleet_sensor
from lab.fleet_sensor import IMAGE_ADDRESS, STORE_ADDRESS, Reading, is_resumed
from tests.support.programs import Background, payload, wait_for

ISSUER = tinlatch.SecretKey.generate("ed25519")
SIGNER = Ed25519PrivateKey.generate()
SEND = (sys.executable, build.ROOT / "examples/image/send.py")
ARRIVING, REFUSED = 1, 3


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    return fleet_sensor.build_firmware(SIGNER, tmp_path_factory.mktemp("firmware"))


class Field:
    """A sensor, its gateway with a state file, and a client of their broker."""

    def __init__(self, site, broker, firmware):
        self.site, self.broker, self.client = site, broker, site.client(broker)
        peers, folder = {"gateway": site.key.public_key}, site.folder / "fleet"
        fleet = {"issuer": ISSUER.public_key, "audience": "sheds", "enroll": site.peers_file}
        tinlatch.provision_devices(folder, ["shed"], peers, format="binary", **fleet)
        self.sensor = site.enter_context(
            fleet_sensor.install(firmware, folder / "shed.bin", self.start_gateway())
        )

    def start_gateway(self, *extra):
        state = ("--state", self.site.folder / "state")
        self.gateway = self.site.connected(self.broker, "--early-data", *state, *extra)
        return int(self.gateway.address.rpartition(":")[2])

    def restart_gateway(self, *extra):
        self.gateway.process.terminate()
        assert self.gateway.exit_code() == 0
        self.sensor.modem.gateway_port = self.start_gateway(*extra)

    def numbers(self, count):
        wait_for(lambda: len(self.client.on("shed/up")) >= count)
        return [Reading.parse(message).number for message in self.client.on("shed/up")]

    def queue(self, *messages):
        """Gives a function that waits for their results."""
        answers, results = (len(self.client.on(f"shed/{t}")) for t in ("queue", "result"))
        for message in messages:
            self.client.publish("shed/down", message)
        self.client.command("shed", list=True)
        wait_for(lambda: len(self.client.on("shed/queue")) > answers)

        def outcomes():
            wait_for(lambda: len(self.client.results("shed")) >= results + len(messages))
            return [result for _, result in self.client.results("shed")[results:]]

        return outcomes

    def deliver(self, *messages):
        """Gives the sensor's report at the wake after."""
        outcomes = self.queue(*messages)
        self.sensor.wake()
        assert outcomes() == ["delivered"] * len(messages)
        self.sensor.wake()
        return self.latest_report()

    def latest_report(self):
        self.queue()  # Its answer comes after all that the gateway has published.
        return self.client.on("shed/up")[-1]

    def wake_until_end(self, program):
        def has_ended():
            self.sensor.wake()
            time.sleep(0.2)  # only to spare the processor
            return program.process.poll() is not None

        wait_for(has_ended)
        return program.exit_code()

    def wake_and_cut_at(self, condition):
        """Cuts the power before the first packet that meets the condition. False if none did."""
        cut, modem = threading.Event(), self.sensor.modem

        def passes(packet):
            if not cut.is_set() and condition(*packet):
                self.sensor.halt()
                cut.set()
            return not cut.is_set()

        modem.passes = passes
        self.sensor.reset()
        wait_for(lambda: cut.is_set() or not modem.wakes.empty())
        modem.passes = lambda _: True
        self.sensor.halt()
        with contextlib.suppress(queue.Empty):
            modem.wakes.get(timeout=0.05 * cut.is_set())  # It may have been about to sleep.
        return cut.is_set()

    def cut_power_at(self, condition):
        wait_for(lambda: self.wake_and_cut_at(condition))


@pytest.fixture
def field(site, mosquitto, firmware):
    return Field(site, mosquitto(), firmware)


def test_three_waiting_downlinks_are_delivered_and_it_then_wakes_by_itself(field):
    for downlinks in ([b"3000", b"no command", b"2000"], [b"86401", b"0", b"1"]):
        outcomes = field.queue(*downlinks)
        field.sensor.wake()
        assert outcomes() == ["delivered"] * 3
    assert field.numbers(4)[:4] == [1, 2, 3, 4]


def test_a_reading_in_doubt_is_sent_again_and_the_backlog_keeps_the_latest_eight(field):
    field.sensor.wake()
    field.cut_power_at(lambda *_: Reading.parse(field.latest_report()).number == 2)
    field.sensor.wake()
    assert field.numbers(4) == [1, 2, 2, 3]
    for _ in range(9):
        field.cut_power_at(lambda from_sensor, _: from_sensor)
    field.sensor.wake()
    assert field.numbers(12)[4:] == [*range(6, 14)]


def test_it_resumes_across_a_restart_and_keeps_no_spent_resumption(field):
    """The store's record of a resumption is the seal of key 0 and size 64, and then its bytes."""
    assert not is_resumed(field.sensor.wake())
    field.restart_gateway()
    seen = set()
    for _ in range(45):  # which takes the store through all of its pages
        packets = field.sensor.wake()
        assert is_resumed(packets)
        assert sum(map(len, {packet for _, packet in packets})) <= 96
        flash = field.sensor.flash(STORE_ADDRESS, 4096)
        (stored,) = set(re.findall(rb"(?s)\x00\x40\xff\xbf(.{64})", flash)) - {bytes(64)}
        words = {stored[at : at + 8] for at in range(0, 64, 8)}
        assert words - seen
        assert not any(word in flash for word in seen - words)
        seen |= words
    assert field.numbers(46) == [*range(1, 47)]

    for lost in field.site.folder.glob("state*"):
        lost.unlink()
    field.restart_gateway()
    assert [is_resumed(field.sensor.wake()) for _ in range(2)] == [False, True]
    assert field.numbers(48)[46:] == [47, 48]


def test_it_follows_the_gateway_to_its_next_key_with_power_cuts_on_the_way(field):
    folder, key = field.site.folder, tinlatch.SecretKey.generate()
    key.save(folder / "next.key")
    tinlatch.Voucher.issue(ISSUER, key.public_key, "sheds", 1).save(folder / "voucher")
    field.sensor.wake()
    field.restart_gateway("-i", folder / "next.key", "--next-key", folder / "voucher")
    for _ in range(8):  # after which the gateway asks for a full handshake
        field.sensor.wake()
    for turn in range(12):
        passed = itertools.count()
        field.wake_and_cut_at(lambda *_, passed=passed, turn=turn: next(passed) > turn)
    for _ in range(3):
        field.sensor.wake()

    (folder / "next.key").replace(folder / "gateway.key")
    field.restart_gateway()
    outcomes = field.queue(b"60")
    field.sensor.wake()
    assert outcomes() == ["delivered"]
    assert is_resumed(field.sensor.wake())
    assert Reading.parse(field.latest_report()).number == 26


def test_an_image_of_64_kb_arrives_across_wakes_and_a_power_cut(field):
    image, path = sign(SIGNER, 2, payload(65536)), field.site.folder / "image"
    path.write_bytes(image)
    arguments, arriving = (field.site.folder, field.broker.url, "shed", path), itertools.count()
    with Background(*arguments, program=SEND) as sender:
        wait_for(lambda: b"waiting" in sender.output)
        field.cut_power_at(lambda _, packet: len(packet) > 512 and next(arriving) == 20)
    with Background(*arguments, program=SEND) as sender:  # It too starts afresh.
        wait_for(lambda: b"waiting" in sender.output)
        assert field.wake_until_end(sender) == 0
        assert sender.output.endswith(b"the sensor has accepted version 2\n")
        assert b"has 0 of" not in sender.output
    assert field.sensor.flash(IMAGE_ADDRESS, len(image)) == image


def pieces(image):
    head = struct.pack("<cI", b"P", zlib.crc32(image))
    starts = range(0, len(image), 512)
    return [head + struct.pack("<H", at // 512) + image[at : at + 512] for at in starts]


def test_only_a_whole_newer_image_from_the_signer_is_accepted(field):
    def progress(report):
        return Reading.parse(report).version, *struct.unpack("<HH", report[12:] or bytes(4))

    good = sign(SIGNER, 5, payload(1101))
    first, second, third = pieces(good)
    assert progress(field.deliver(second, first, third, first, b"P", second[:7])) == (
        0,
        ARRIVING,
        1,
    )
    assert progress(field.deliver(second, third, first)) == (5, 0, 0)
    later = sign(SIGNER, 6, payload(600))
    for bad, taken in [
        (later[:-1] + bytes([later[-1] ^ 1]), 2),
        (later[:68] + b"\x07" + later[69:], 2),  # its version
        (later[:-1], 2),
        (sign(Ed25519PrivateKey.generate(), 6, payload(600)), 2),
        (sign(SIGNER, 5, payload(600)), 1),
        (sign(SIGNER, 6, bytes(120 * 1024 - 75))[:1024], 1),
        (later[:75], 1),
    ]:
        assert progress(field.deliver(*pieces(bad))) == (5, REFUSED, taken)
    assert progress(field.deliver(*pieces(later))) == (6, 0, 0)


def test_the_sender_reports_an_altered_image(field):
    image, path = sign(SIGNER, 2, b"firmware"), field.site.folder / "image"
    path.write_bytes(image.replace(b"firm", b"soft"))
    with Background(field.site.folder, field.broker.url, "shed", path, program=SEND) as sender:
        wait_for(lambda: b"waiting" in sender.output)
        assert field.wake_until_end(sender) == 1
        assert "the sensor has refused the image" in sender.said
