"""Whole sessions on the wire: a handshake, messages of both kinds, a rekey, a refresh and a close.

`python -m tests.compatibility.transcripts` records those that are missing. It replaces none.
"""

import hashlib
import itertools
from pathlib import Path

from tinlatch import PASSWORD_SUITES, Channel, Config, Guard, Link, Options, State, Want

from . import samples

FOLDER = Path(__file__).with_name("wire")
SIDES = ("client", "device")  # the initiator and the responder
READINGS = [bytes([n]) for n in range(16)]  # enough records for a rekey

# The suite, then the link and its MTU.
CASES = {
    "julia": (Link.STREAM, 200),
    "julia1": (Link.PACKET, 20),
    "Noise_XX_25519_ChaChaPoly_SHA256": (Link.DATAGRAM, 1200),
    "Noise_IKpsk2_25519_ChaChaPoly_BLAKE2s": (Link.STREAM, 200),
    "Noise_X1X1_25519_ChaChaPoly_SHA512": (Link.PACKET, 244),
    "Noise_KK_25519_STROBEv1.0.2": (Link.PACKET, 244),
    "Disco_NK_25519_Xoodoo": (Link.DATAGRAM, 20),
    "Disco_KK_sp160_Xoodoo": (Link.PACKET, 244),
    "Noise_XX_x19119_ChaChaPoly_SHA256": (Link.PACKET, 244),
    "Disco_IK_ffdhe2048_Xoodoo": (Link.DATAGRAM, 1200),
    "Disco_XK_rfc5114p1024q160_Xoodoo": (Link.DATAGRAM, 1200),
    "cpace": (Link.DATAGRAM, 1200),
    "pace": (Link.STREAM, 200),
    "cpace-pairing": (Link.PACKET, 244),
    "pace-pairing": (Link.PACKET, 244),
}


def _config(case, side):
    suite, _, pairing = case.partition("-")
    link, calls = CASES[case][0], itertools.count()
    options = Options(
        suite=suite,
        psk=(samples.psk(),) * suite.count("psk"),
        anonymous="_N" in suite,
        legacy=True,
        prologue=b"compatibility",
        max_message=64,
        window=2,
        rekey_after=16,
        random=lambda size: hashlib.shake_128(f"{side} {next(calls)}".encode()).digest(size),
    )
    client, device = (samples.key(name, options.key_type) for name in SIDES)
    if suite in PASSWORD_SUITES:
        if side == "client":
            return Config.password_client(link, options, key=client if pairing else None)
        guard = Guard()
        guard.open_pairing()
        key = device if pairing else None
        return Config.password_device(samples.record(), guard, link, options, key=key)
    if side == "client":
        return Config.initiator(client, device.public_key, link, options)
    peers = {} if options.anonymous else {"client": client.public_key}
    return Config.responder(device, peers, link, options)


class End:
    """A channel and its application. No time passes, and the random source is a fixed sequence."""

    def __init__(self, case, side):
        config = _config(case, side)
        config._core.set(private_first_release=True)  # what a responder offers enters the keys
        self.channel, self._mtu = Channel(config), CASES[case][1]
        self.received, self._ended = [], False
        self._script = self._client() if side == "client" else self._device()
        self.channel.start()

    def _until(self, done):
        while not done():
            yield

    def _client(self):
        channel = self.channel
        yield from self._until(lambda: channel.send(b"open ~}"))
        yield from self._until(lambda: self.received)
        for reading in READINGS:
            yield from self._until(lambda reading=reading: channel.send_unconfirmed(reading))
        yield from self._until(lambda: channel.counters.renewed == 1)
        if channel.config.options.suite not in PASSWORD_SUITES:
            channel.refresh()
            yield from self._until(lambda: channel.counters.renewed == 2)
        yield from self._until(lambda: channel.send(b"bye"))
        channel.close()

    def _device(self):
        yield from self._until(lambda: self.received and self.channel.send(b"opened"))
        yield from self._until(lambda: self._ended)
        self.channel.close()

    def _settle(self):
        channel = self.channel
        while wants := channel.poll(0).wants & ~Want.OUTPUT:
            if Want.WORK in wants:
                channel.work()
            elif Want.PASSWORD in wants:
                channel.enter_password(samples.stretched(channel.stretching))
            elif Want.AUTHORIZE in wants:
                channel.authorize(channel.candidate, True)
            else:
                try:
                    self.received.append(channel.recv())
                except EOFError:
                    self._ended = True
                    break
        next(self._script, None)

    def _piece(self):
        self._settle()
        self.channel.poll(0)
        return self.channel.output(self._mtu, 0)

    def output(self):
        """A packet; or all that is due on a stream, where the cuts mean nothing."""
        stream = self.channel.config.link is Link.STREAM
        return b"".join(iter(self._piece, b"")) if stream else self._piece()

    def input(self, data):
        while data:
            self._settle()
            data = data[self.channel.input(data, 0)[1] :]

    @property
    def closed(self):
        self._settle()
        return self.channel.poll(0).state is State.CLOSED


def _record(case):
    """A turn is what one side sends before the other speaks."""
    ends, lines = {side: End(case, side) for side in SIDES}, []
    for side, other in itertools.islice(itertools.cycle([SIDES, SIDES[::-1]]), 200):
        for packet in iter(ends[side].output, b""):
            lines.append(f"{side} {packet.hex()}\n")
            ends[other].input(packet)
    assert all(end.closed for end in ends.values()), case
    return "".join(lines)


if __name__ == "__main__":
    for name in CASES:
        if not (path := FOLDER / f"{name}.txt").exists():
            path.write_text(_record(name), encoding="ascii")
