"""Each kind of suite that proves both keys resumes, and binds its resumption to all it should."""

from dataclasses import replace

import pytest
from tinlatch import (
    Channel,
    Config,
    Link,
    Options,
    Peers,
    PresharedKey,
    Resumptions,
    SecretKey,
    WakeOutcome,
    Want,
)

PATTERNS = ("KK", "KX", "XK", "XX", "IK", "IX")
SUITES = [
    "julia",
    "julia1",
    "julia-mlkem768",
    *(f"Noise_{each}_25519_ChaChaPoly_SHA256" for each in (*PATTERNS, "K1K1", "X1X1", "I1K")),
    *(f"Noise_pq{each}_MLKEM768_ChaChaPoly_SHA256" for each in PATTERNS),
    "Disco_pqXX_MLKEM768_Xoodoo",
]


class Calls:
    """A device, and a responder's store that outlasts its channels."""

    def __init__(self, suite, **options):
        self.options = Options(suite=suite, early_data=True, max_message=64, **options)
        self.own, self.theirs = (SecretKey.generate(self.options.key_type) for _ in range(2))
        self.peers = Peers({"device": self.own.public_key})
        self.store, self.stored = Resumptions(), None

    def call(self, message=b"reading", device=None, hub=None, authorize=False):
        """Gives the wake's outcome, and what was delivered. The sides' options may differ."""
        link, key = Link.DATAGRAM, self.theirs.public_key
        device = Config.initiator(self.own, key, link, device or self.options, resumption=True)
        hub = Config.responder(
            self.theirs, self.peers, link, hub or self.options, authorize=authorize, resumption=True
        )
        device, hub, delivered = Channel(device), Channel(hub), []
        device.wake(self.stored)
        device.send(message)
        hub.start()
        while any(channel.poll(0).wants for channel in (device, hub)):
            for channel, other in ((device, hub), (hub, device)):
                channel.work()
                while packet := channel.output(1200, 0):
                    other.input(packet, 0)
            self.store.answer(hub, 0)
            if Want.AUTHORIZE in hub.poll(0).wants:
                hub.authorize(hub.candidate, True)
            if device.resumption is not None:
                self.stored = device.resumption
                device.resumption_stored(self.stored, True)
            delivered += iter(hub.recv, None)
        assert hub.binding == device.binding
        return device.wake_outcome, delivered


@pytest.mark.parametrize("suite", SUITES)
def test_it_resumes_with_a_message_of_any_size(suite):
    calls = Calls(suite)
    assert calls.call() == (WakeOutcome.NONE, [b"reading"])
    for size in (0, 1, 45, 46, 64):
        assert calls.call(bytes(size)) == (WakeOutcome.RESUMED, [bytes(size)])


@pytest.mark.parametrize("suite", [each for each in SUITES if "_K" not in each.replace("pq", "")])
def test_a_stranger_gets_none_where_one_other_peer_is_pinned(suite):
    calls = Calls(suite, send_key=suite.startswith("julia"))
    calls.own = SecretKey.generate(calls.options.key_type)
    assert calls.call(authorize=True) == (WakeOutcome.NONE, [b"reading"])
    assert (calls.stored, len(calls.store)) == (None, 0)


def test_each_side_binds_it_to_every_psk():
    first, second, other = (PresharedKey(bytes([number]) * 32) for number in (1, 2, 3))
    calls = Calls("Noise_XXpsk0+psk3_25519_ChaChaPoly_SHA256", psk=(first, second))
    calls.call()
    assert calls.call() == (WakeOutcome.RESUMED, [b"reading"])
    changed = replace(calls.options, psk=(first, other))
    assert calls.call(hub=changed) == (WakeOutcome.REFUSED, [])
    assert calls.call(device=changed, hub=changed) == (WakeOutcome.FOREIGN, [b"reading"])
