"""The recipe of docs/keys/rotation.md, on 1,000 devices and a real gateway over loopback."""

import asyncio
import contextlib
import random
import shlex
import socket
from collections import Counter

import tinlatch
from click.testing import CliRunner
from tinlatch import PublicKey, SecretKey, Voucher
from tinlatch._cli import main, show
from tinlatch._sansio import resumption

from lab.build import ROOT
from tests.support import pages, released
from tests.support.keyrings import Flash
from tests.support.programs import in_event_loop

from .site import confirming

KINDS = {
    "released": 100,  # Its firmware is that of the first release, until it is updated.
    "plain": 150,  # It has no issuer.
    "vouched": 200,
    "resuming": 350,
    "late": 100,  # It resumes too, and sleeps until all the others have moved.
    "spare": 100,  # It sleeps through it all, and has the next key from the factory.
}
AT_ONCE = 40
CUTS = 0.03  # At each packet, and before and after each write.


def follow_the_page(folder):
    """Makes its keys and its voucher, and gives the arguments of its two gateways."""
    gateways = []
    for line in "".join(pages.commands(ROOT / "docs/keys/rotation.md")).splitlines():
        command, _, output = line.partition(" > ")
        if line.startswith(("tinlatch keygen", "tinlatch voucher")):
            done = CliRunner().invoke(main, shlex.split(command)[1:])
            assert done.exit_code == 0
            (folder / (output or "printed")).write_text(done.stdout)
        elif line.startswith("tinlatch gateway"):
            gateways.append(shlex.split(line)[3:-1])
    return gateways


class Device:
    """It loses its RAM after each call."""

    def __init__(self, kind, number, pins):
        self.kind, self.name, self.pins = kind, f"{kind}-{number}", pins
        self.key, self.flash, self.ticket = SecretKey.generate(), Flash(), None
        self.dice, self.cuts = random.Random(self.name), 0
        self.flash.cut = lambda: self.dice.random() < self.cuts

    def _boot(self):
        pins, package = self.pins, released.package() if self.kind == "released" else tinlatch
        # Only the last kind has to wait out a failure.
        options = package.Options(window=1, timeout=100, retry=0.02 if self.kind == "spare" else 2)
        link, self.flash.powered = package.Link.DATAGRAM, True
        if self.kind == "released":
            key, peer = package.SecretKey(self.key._raw), package.PublicKey(pins["old"].raw)
            channel = package.Channel(package.Config.initiator(key, peer, link, options))
        else:
            trust = {} if self.kind == "plain" else {"issuer": pins["issuer"], "audience": "meters"}
            spare = pins["next"] if self.kind == "spare" else None
            keyring = self.flash.boot(self.key, pins["old"], spare=spare, **trust)
            resumes = self.kind in ("resuming", "late")
            config = tinlatch.Config.initiator(keyring, None, link, options, resumption=resumes)
            channel = tinlatch.Channel(config)
        channel.wake(self.ticket) if self.ticket else channel.start()
        return package, channel

    async def call(self, port):
        """Delivers a reading, unless its power is cut."""
        package, channel = self._boot()
        loop, flash, sent = asyncio.get_running_loop(), self.flash, None
        with socket.socket(type=socket.SOCK_DGRAM) as radio:
            radio.setblocking(False)
            radio.connect(("127.0.0.1", port))
            while flash.powered:
                poll = channel.poll(loop.time())
                assert poll.state.name != "FAILED", f"{self.name} is stranded: {poll.error}"
                if package.Want.WORK in poll.wants:
                    channel.work()
                elif package is tinlatch and tinlatch.Want.RESUMPTION in poll.wants:
                    self.ticket = channel.resumption if flash.has_power() else self.ticket
                    channel.resumption_stored(channel.resumption, flash.has_power())
                elif package.Want.OUTPUT in poll.wants:
                    if flash.has_power():
                        radio.send(channel.output(1200, loop.time()))
                elif poll.state.name == "OPEN" and sent is None:
                    sent = channel.send(b"reading")
                elif sent and channel.outcome(sent).name == "CONFIRMED" and _may_sleep(channel):
                    return True
                else:
                    with contextlib.suppress(asyncio.TimeoutError):
                        packet = await asyncio.wait_for(loop.sock_recv(radio, 1200), poll.sleep)
                        channel.input(packet, loop.time())
        return False


def _may_sleep(channel):
    return not getattr(channel, "more_waits", False)


def serving(arguments):
    def values(flag):
        return [arguments[at + 1] for at, word in enumerate(arguments) if word == flag]

    keys = [SecretKey.load(path) for path in values("-i")]
    voucher = Voucher.load(*values("--next-key")) if values("--next-key") else None
    files = {"peers": values("--peers")[0], "state": values("--state")[0]}
    return confirming(keys, next_key=voucher, **files)


async def wake(gateway, devices, cuts=0.0):
    """Gives how many have lost their power."""
    port, waiting, delivered = int(gateway.addresses[0].rpartition(":")[2]), list(devices), []

    async def one_after_another():
        while waiting:
            (device := waiting.pop()).cuts = cuts
            delivered.append(await device.call(port))

    await asyncio.gather(*(one_after_another() for _ in range(AT_ONCE)))
    return delivered.count(False)


def listed(gateway):
    """What `tinlatch show --old-key` does."""
    described = gateway.summary() | {"peers": list(gateway.devices())}
    return {peer["name"] for peer in show._yet_to_move(described)}


@in_event_loop
async def test_no_device_is_stranded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(resumption, "_OLD_KEY_SECONDS", 0)  # The devices sleep for over an hour.
    both_keys, next_key_alone = follow_the_page(tmp_path)
    pins = {name: PublicKey.load(f"{name}.pub") for name in ("old", "next", "issuer")}
    fleet = [Device(kind, n, pins) for kind, count in KINDS.items() for n in range(count)]
    tinlatch.Peers({device.name: device.key.public_key for device in fleet}).save("peers.txt")

    def of(*kinds):
        return [device for device in fleet if device.kind in kinds]

    async def until_moved(gateway, devices):
        cut = 0
        for _ in range(40):
            names = listed(gateway)
            if not (devices := [device for device in devices if device.name in names]):
                return cut
            cut += await wake(gateway, devices, CUTS)
        raise AssertionError(f"these never move: {[device.name for device in devices]}")

    async with serving(["-i", "old.key", *next_key_alone[2:]]) as gateway:
        await wake(gateway, of("released", "resuming", "late"))
    assert all(device.ticket for device in of("resuming", "late"))

    async with serving(both_keys) as gateway:
        assert len(listed(gateway)) == len(fleet) == 1000
        await wake(gateway, of("released", "resuming"))
        assert gateway.summary()["totals"]["wakes"] > KINDS["resuming"] / 2
        assert not any(any(device.ticket) for device in of("resuming"))  # They are to shake hands.
        assert await until_moved(gateway, of("plain", "vouched", "resuming")) > 200
        left = Counter(name.partition("-")[0] for name in listed(gateway))
        assert left == {kind: KINDS[kind] for kind in ("released", "late", "spare")}

    async with serving(both_keys) as gateway:  # A restart forgets nothing of that.
        assert len(listed(gateway)) == left.total()
        await wake(gateway, of("released"))
        for device in of("released"):
            device.kind = "vouched"
        await until_moved(gateway, of("vouched", "late"))
        assert listed(gateway) == {device.name for device in of("spare")}

    async with serving(next_key_alone) as gateway:
        await wake(gateway, of("spare"), CUTS)
        assert await wake(gateway, fleet) == 0
        assert {peer["gateway_key"] for peer in gateway.devices()} == {str(pins["next"])}
        assert gateway.summary()["totals"]["wakes"] > 0
    assert not any(pins["old"].raw in device.flash.data for device in fleet)
