"""julia-mlkem768's one long buffer, and its refresh in pieces."""

import random

import pytest
from tinlatch import Channel, Config, Link, Resumptions, State, WakeOutcome, Want

from tests.support.guests import Visit
from tests.support.wires import Wires

HYBRID = "julia-mlkem768"
RECORD = 24  # bytes beside a body


class Trouble(Wires):
    """Also over a stream. With `dice`, packets are lost and repeated."""

    dice = None

    def __init__(self, keys, link=Link.DATAGRAM, mtu=1400, **settings):
        super().__init__(keys, link, mtu, suite=HYBRID, **settings)

    def give(self, channel, *packets):
        for packet in packets:
            for _ in range(self.dice.choice((0, 2, *[1] * 8)) if self.dice else 1):
                rest = packet
                while rest:
                    used = channel.input(rest, self.now)[1]
                    rest = rest[used:] if self.link is Link.STREAM else b""

    def carries_messages(self, seconds=5):
        self.client.send(b"up"), self.server.send(b"down")
        self.wait(seconds)
        return (self.server.recv(), self.client.recv()) == (b"up", b"down")

    def renewals(self):
        return self.client.counters.renewed, self.server.counters.renewed


@pytest.mark.parametrize("link", Link)
@pytest.mark.parametrize("mtu", [20, 244, 1400])
@pytest.mark.parametrize(("max_message", "window"), [(1, 1), (64, 8), (1024, 1)])
def test_it_opens_and_refreshes_with_any_buffers(keys, link, mtu, max_message, window):
    wires = Trouble(keys, link, mtu, max_message=max_message, window=window).open()
    wires.server.refresh()
    assert wires.wait(0.5).renewals() == (1, 1)
    for side in (wires.client, wires.server):
        counters = side.counters
        assert (counters.resent, counters.malformed, counters.checksum) == (0, 0, 0)


def test_no_record_of_a_refresh_is_longer_than_a_default_message(keys):
    wires = Trouble(keys).open()
    wires.log.clear()
    wires.client.refresh()
    sizes = [len(packet) for _, packet in wires.settle().log]
    assert max(sizes) == RECORD + 2 + 64
    assert sizes.count(max(sizes)) == (32 + 1184) // 64 + (32 + 1088) // 64
    assert sizes.count(RECORD + 2) == 18 + 17  # a request for each piece but the first


@pytest.mark.parametrize("link", [Link.PACKET, Link.DATAGRAM])
@pytest.mark.parametrize("seed", range(3))
def test_a_refresh_survives_loss_and_repeats_beside_messages(keys, link, seed):
    wires = Trouble(keys, link, 20).open()
    wires.dice = random.Random(seed)
    wires.client.refresh()
    assert wires.carries_messages(100)
    assert wires.wait(600).renewals() == (1, 1)
    assert wires.poll(wires.client).session == 1


def test_a_needless_resend_is_not_multiplied(keys):
    wires = Trouble(keys).open()
    wires.log.clear()
    wires.client.refresh()
    late = wires.output(wires.client)
    wires.now += 2
    wires.give(wires.server, *late)
    answers = wires.output(wires.server)
    wires.carry(wires.client, wires.server)
    wires.give(wires.client, *answers)
    assert wires.settle().renewals() == (1, 1)
    assert sum(len(packet) == RECORD + 2 + 64 for _, packet in wires.log) == 19 + 17 + 1


def test_a_refresh_outlasts_the_timeout_while_pieces_come(keys):
    wires = Trouble(keys, timeout=10).open()
    wires.client.refresh()
    while wires.carry(wires.client, wires.server) + wires.carry(wires.server, wires.client):
        wires.now += 0.9
    assert wires.now > 30
    assert wires.renewals() == (1, 1)


def test_a_deserted_refresh_ends_both_sessions(keys):
    wires = Trouble(keys).open()
    wires.client.refresh()
    wires.carry(wires.client, wires.server)
    wires.cut = True
    wires.wait(125)
    assert wires.poll(wires.server).state is State.LISTENING
    assert wires.poll(wires.client).state is State.HANDSHAKING


def test_a_rebooted_caller_gets_past_the_pieces_of_its_refresh(keys):
    wires = Trouble(keys).open()
    wires.client.refresh()
    wires.carry(wires.client, wires.server)
    wires.client = wires.new_client()
    assert wires.wait(30).carries_messages()


def test_a_forged_reply_in_part_leaves_the_hello_as_it_was(keys):
    wires, dice = Trouble(keys, Link.PACKET, 20), random.Random(1)
    hello = wires.carry(wires.client, wires.server)
    reply = wires.output(wires.server)
    wires.give(wires.client, *(piece[:2] + dice.randbytes(18) for piece in reply[:-1]))
    wires.log.clear()
    wires.cut = True
    wires.wait(100)
    assert set(hello[1:]) <= {packet for _, packet in wires.log}
    wires.give(wires.client, *reply)
    wires.cut = False
    assert wires.open().carries_messages()


@pytest.mark.parametrize("link", [Link.PACKET, Link.STREAM])
def test_a_strangers_hello_and_records_pass_each_other(keys, link):
    wires = Trouble(keys, link, 20).open()
    hello = wires.output(wires.new_client())
    wires.give(wires.server, *hello)
    wires.server.work(40)  # The KEM is now at work in the room.
    wires.client.send(bytes(range(64)))
    record = wires.output(wires.client)
    mingled = [*record[:2], *hello, *record[2:]] if link is Link.PACKET else [*hello, *record]
    wires.give(wires.server, *mingled)
    assert wires.server.recv() == bytes(range(64))


def test_a_long_message_stops_when_its_answer_takes_its_place(keys):
    wires = Trouble(keys, Link.STREAM, 20)
    wires.carry(wires.client, wires.server)
    reply = wires.output(wires.server)
    wires.now += 2
    assert Want.OUTPUT in wires.poll(wires.client).wants
    wires.give(wires.server, *(wires.client.output(20, wires.now) for _ in range(9)))
    wires.give(wires.client, *reply)
    assert Want.OUTPUT not in wires.poll(wires.client).wants
    assert wires.open().carries_messages()


def test_early_data_may_make_the_third_message_long(keys):
    wires = Trouble(keys, Link.PACKET, 20, early_data=True, max_message=300, peer_max_message=300)
    wires.client.send(bytes(range(250)))
    assert wires.open().server.recv() == bytes(range(250))


@pytest.mark.parametrize("mtu", [20, 1400])
def test_only_a_handshake_message_may_be_long(keys, mtu):
    wires = Trouble(keys, Link.PACKET, mtu)
    first, *rest = wires.output(wires.client)
    at = 2 if rest else 0
    wires.give(wires.server, first[:at] + b"\x41" + first[at + 1 :], *rest)
    assert wires.server.counters.malformed == 1


class Sleeper(Trouble):
    """Both sides resume. The device keeps nothing but `stored`."""

    stored = None

    def __init__(self, keys, link):
        self.store = Resumptions()
        super().__init__(keys, link, 20, early_data=True)

    def new_client(self):
        arguments = self.keys.client, self.keys.server.public_key, self.link, self.options
        device = Channel(Config.initiator(*arguments, resumption=True))
        device.wake(self.stored)
        return device

    def new_server(self):
        arguments = self.keys.server, self.keys.peers, self.link, self.options
        return self._started(Config.responder(*arguments, resumption=True))

    def poll(self, channel):
        while Want.RESUMPTION in (result := super().poll(channel)).wants:
            if channel is self.server:
                self.store.answer(channel, self.now)
            else:
                self.stored = channel.resumption
                channel.resumption_stored(self.stored, True)
        return result

    def report(self, reading):
        """Gives the bytes that it took."""
        self.client = self.new_client()
        self.client.send(reading)
        self.log.clear()
        assert self.wait(0.5).server.recv() == reading
        return sum(len(packet) for _, packet in self.settle().log)


@pytest.mark.parametrize("link", Link)
def test_a_sleeper_pays_for_the_kem_once_and_can_still_refresh(keys, link):
    sleeper = Sleeper(keys, link)
    assert sleeper.report(b"first") > 1184 + 1088
    for reading in (b"second", bytes(64)):
        assert sleeper.report(reading) < 400
        assert sleeper.client.wake_outcome is WakeOutcome.RESUMED
    sleeper.client.refresh()
    assert sleeper.carries_messages()
    assert sleeper.renewals() == (1, 1)


@pytest.mark.parametrize("link", Link)
def test_a_refused_wake_leads_to_a_whole_handshake(keys, link):
    sleeper = Sleeper(keys, link)
    sleeper.report(b"first")
    sleeper.store.void()
    sleeper.client = sleeper.new_client()
    assert sleeper.wait(10).client.wake_outcome is WakeOutcome.REFUSED
    assert sleeper.carries_messages()


@pytest.mark.parametrize("link", Link)
def test_a_guest_comes_in_and_refreshes(link):
    visit = Visit(link, 20, suite=HYBRID).open()
    visit.server.refresh()
    assert visit.wait(5).carries_messages()
    assert (visit.server.counters.renewed, visit.server.terms.serial) == (1, 7)


def test_a_request_for_a_piece_never_cuts_into_a_features_record(keys):
    sleeper = Sleeper(keys, Link.PACKET)
    for _ in range(2):
        sleeper.carry(sleeper.client, sleeper.server)
        sleeper.carry(sleeper.server, sleeper.client)
    asks_for_ticket = sleeper.output(sleeper.client)
    sleeper.give(sleeper.server, *asks_for_ticket)
    sleeper.output(sleeper.server)  # The ticket is lost.
    sleeper.now += 2
    asks_again = sleeper.output(sleeper.client)

    hello = sleeper.output(Trouble(keys, Link.PACKET, 20).client)
    sleeper.give(sleeper.server, *hello)
    reply = sleeper.output(sleeper.server)
    request = b"\x1f" + hello[0][3:7] + bytes([reply[0][0] % 64, 60]) + bytes(13)
    sleeper.give(sleeper.server, request)
    assert sleeper.output(sleeper.server) == [reply[60]]

    sleeper.give(sleeper.server, *asks_again, request)
    answers = sleeper.carry(sleeper.server, sleeper.client)
    assert {piece[1] % 128 for piece in answers} == {0, 1, 2, 3}
    sleeper.poll(sleeper.client)
    assert any(sleeper.stored)
