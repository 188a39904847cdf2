"""Guests at an endpoint that has one place."""

import pytest
import tinlatch
from tinlatch import Config, Endpoint, Event, SecretKey, State

from tests.support.guests import Visit, reason_of

VERDICT = 0x2F


class Lobby(Visit):
    """The endpoint pins an owner and takes guests. `drops` are types of packet, each lost once."""

    def __init__(self, **settings):
        super().__init__(**settings)
        self.owner_key, self.callers, self.drops = SecretKey.generate(), [], []
        peers = {"owner": self.owner_key.public_key}
        config = Config.responder(
            self.keys.server, peers, self.link, self.options, guests=self.guests
        )
        self.endpoint = Endpoint([config], now=0, address_size=1, sessions=1, handshakes=8)

    def call_as_owner(self):
        peer = self.keys.server.public_key
        return self.run(
            self._started(Config.initiator(self.owner_key, peer, self.link, self.options))
        )

    def run(self, caller, seconds=20):
        self.callers.append(caller)
        for _ in range(4 * seconds):
            self.now += 0.25
            for address, channel in enumerate(self.callers):
                for packet in self.output(channel):
                    self.endpoint.input(packet, self.now, bytes([address]))
                    self._serve()
            self._serve()
        return self.poll(caller)

    def _serve(self):
        while (event := self.endpoint.poll(self.now)[0]) is not Event.NONE:
            if event is Event.WORK:
                self.endpoint.work()
            elif event is Event.OUTPUT:
                address = self.endpoint.destination[0]
                packet = self.endpoint.output(self.mtu)
                if packet and packet[0] in self.drops:
                    self.drops.remove(packet[0])
                else:
                    self.give(self.callers[address[0]], packet)


def test_a_parked_guest_gets_its_lost_verdict_and_ends_with_its_pass():
    lobby = Lobby()
    lobby.drops = [VERDICT]
    assert (lobby.run(lobby.client).state, lobby.drops) == (State.OPEN, [])
    assert lobby.endpoint.half_open_count == lobby.client.counters.failed == 0
    lobby.guests.revoked = [7]
    lobby.callers.clear()
    assert reason_of(lobby.run(lobby.client, seconds=2)) == "revoked"
    assert lobby.call_as_owner().state is State.OPEN


@pytest.mark.parametrize("good", [True, False])
def test_only_a_good_pass_has_the_owner_pinged_and_neither_takes_its_place(good):
    lobby = Lobby()
    assert lobby.call_as_owner().state is State.OPEN
    owner = lobby.callers[0]
    lobby.guests.revoked = [] if good else [7]
    lobby.log.clear()
    guest = lobby.run(lobby.client)
    assert isinstance(guest.error, tinlatch.BusyError if good else tinlatch.PassRefusedError)
    assert any(sender is owner for sender, _ in lobby.log) == good
    assert (lobby.poll(owner).state, lobby.poll(owner).session) == (State.OPEN, 1)
