"""A wake that fails leads to a full handshake, and that issues the next resumption."""

from dataclasses import replace

import pytest

from lab.emulators import machine
from tests.models import resumption
from tests.models.peer import HELLO, NOTICE
from tests.models.resumption import FIRST_TICKET, RESUMPTION, WAKE, Ticket
from tests.support import c_wake
from tests.support.c_channel import CONFIRMED, OK, PENDING, State
from tests.support.c_wake import Ask, Boot, Outcome, Waking
from tests.support.waking import (
    ERR_ARGUMENT,
    ERR_RANDOM,
    ERR_STATE,
    IN_DOUBT,
    MORE_NONE,
    MORE_WAITS,
    OTHER,
    READING,
    SETTINGS,
    STORED,
    answer_to,
    device,
    is_refusal,
    server,
    types,
)


@pytest.fixture(scope="module")
def host():
    return machine.load("host", *c_wake.HARNESS)


# Falling back.


def comes_back(talk, outcome, first=IN_DOUBT):
    """By a full handshake, which leaves it a new ticket."""
    talk.model.ticket = None
    talk.until(lambda: talk.model.ticket and talk.call("more") != MORE_WAITS)
    assert (talk.outcome, talk.call("is_resumed"), talk.error) == (outcome, False, OK)
    assert talk.call("outcome", 1) == first
    assert talk.model.inbox.delivered == [READING] * (first == CONFIRMED)
    assert talk.stored == talk.model.ticket.stored(SETTINGS[0])


@pytest.mark.parametrize(("stored", "outcome"), [
    (b"", Outcome.NONE),
    (bytes(64), Outcome.NONE),
    (b"\xff" * 64, Outcome.DAMAGED),
    (FIRST_TICKET.stored(SETTINGS[0], version=2), Outcome.DAMAGED),
    (FIRST_TICKET.stored(replace(SETTINGS[0], suite="julia1")), Outcome.FOREIGN),
    (FIRST_TICKET.stored(replace(SETTINGS[0], prologue=b"\0")), Outcome.FOREIGN),
    (FIRST_TICKET.stored(replace(SETTINGS[0], peers=OTHER[0].peers)), Outcome.FOREIGN),
    (FIRST_TICKET.stored(replace(SETTINGS[0], secret=OTHER[0].secret)), Outcome.FOREIGN),
    (replace(FIRST_TICKET, counter=10000).stored(SETTINGS[0]), Outcome.REFUSED),
], ids=[
    "null", "zeros", "erased", "version", "suite", "prologue", "peer", "key", "old",
])  # fmt: skip
def test_a_useless_ticket_costs_no_packet_and_no_message(host, stored, outcome):
    talk = device(host, stored)
    comes_back(talk, outcome, CONFIRMED)
    assert types(talk)[0] == HELLO


def test_every_torn_write_and_every_wrong_bit_shows(host):
    following = FIRST_TICKET.after(1).stored(SETTINGS[0])
    torn = {
        new[:size] + old[size:]
        for old in (STORED, bytes(64), b"\xff" * 64)
        for new in (following, bytes(64))
        for size in range(64)
    }
    flipped = {(int.from_bytes(STORED) ^ 1 << bit).to_bytes(64) for bit in range(512)}
    whole = {STORED, following}
    assert {
        x for x in torn | flipped | whole if host.call("tnl_resumption_is_intact", x) & 1
    } == whole


def test_no_wake_leaves_unless_the_next_ticket_is_stored(host):
    for fails in (True, False):
        talk = device(host)
        talk.answers = False
        talk.settle()
        assert (talk.packets, talk.outcome) == ([], Outcome.PENDING)
        if fails:
            assert talk.call("stored", 0) == OK
        else:
            talk.now += 130000
            talk.poll()
        assert talk.call("stored", 1) == ERR_STATE
        talk.answers = True
        comes_back(talk, Outcome.UNSTORED, CONFIRMED)
        assert WAKE not in types(talk)


@pytest.mark.parametrize("tries", [0, 1, 9])
@pytest.mark.parametrize("busy", [False, True])
def test_silence_is_bounded_and_a_busy_responder_is_tried_again(host, tries, busy):
    talk = device(host, boot=Boot(tries=tries))

    def lose_wakes(packet):
        if packet[0] == WAKE and busy:
            talk.model.output.append(bytes([NOTICE]) + packet[1:5] + b"\x02")
        return packet[0] != WAKE

    talk.deliver = lose_wakes
    comes_back(talk, Outcome.SILENCE)
    assert talk.packets[: types(talk).index(HELLO)] == talk.packets[:1] * (tries or 4)


@pytest.mark.parametrize("forgery", [
    lambda reply: bytes([NOTICE]) + reply[1:5] + b"\x01",
    lambda reply: bytes([NOTICE]) + reply[1:5] + b"\x00",
    lambda reply: reply[:5] + b"?" + reply[6:],
    lambda reply: reply[:13] + bytes([reply[13] ^ 2]) + reply[14:],
    lambda reply: reply[:29],
])  # fmt: skip
def test_a_refusal_or_a_false_reply_erases_nothing_and_confirms_nothing(host, forgery):
    talk = device(host)
    talk.deliver = lambda packet: packet[0] == WAKE
    talk.poll()
    talk._drain()
    talk.give(forgery(talk.model.output.pop()))
    assert (talk.outcome, talk.call("outcome", 1)) == (Outcome.REFUSED, IN_DOUBT)
    assert Ticket.of(talk.stored) == FIRST_TICKET.after(1)


def test_a_reply_for_another_connection_or_longer_than_the_wake_is_ignored(host):
    talk = device(host)
    talk._drain()
    reply = talk.model.output.pop()
    talk.give(reply[:1] + b"else" + reply[5:])
    talk.give(reply + bytes(21))
    assert (talk.outcome, talk.call("outcome", 1)) == (Outcome.PENDING, PENDING)
    talk.give(reply)
    assert talk.outcome == Outcome.RESUMED


def test_a_failed_random_source_sends_nothing(host):
    talk = device(host, boot=Boot(broken_random=1))
    talk.until(lambda: talk.state == State.FAILED)
    assert (talk.packets, talk.outcome, talk.error) == ([], Outcome.UNSTORED, ERR_RANDOM)


def test_a_store_that_is_rolled_back_repeats_no_key_even_if_the_random_source_repeats(host):
    nonces = []
    for boot, message in ((1, READING), (1, READING), (2, READING), (1, b"another!")):
        talk = device(host, message=message, boot=Boot(boot_counter=boot))
        talk.settle()
        nonces.append(talk.packets[0][19:27])
    assert [nonces.index(nonce) for nonce in nonces] == [0, 0, 2, 3]


def test_a_device_that_is_asked_for_a_full_handshake_erases_its_ticket(host):
    talk = device(host)
    talk.model.renew = True
    talk.settle()
    assert (talk.outcome, talk.call("outcome", 1)) == (Outcome.RESUMED, CONFIRMED)
    assert (talk.stored, talk.call("more")) == (bytes(64), MORE_NONE)


# Issuing.


def asks(talk):
    return [kind % 16 for kind in types(talk) if kind >= 0x40].count(RESUMPTION)


def test_a_device_stays_awake_until_its_ticket_is_stored(host):
    talk = device(host, b"")
    talk.model.ticket, talk.answers = None, False
    talk.deliver = lambda packet: packet[0] != 0x40 + RESUMPTION or asks(talk) > 2
    talk.until(lambda: talk.call("resumption", bytearray(64)))
    assert (asks(talk), talk.call("more")) == (3, MORE_WAITS)
    assert talk.call("stored", 0) == OK
    assert talk.call("more") != MORE_WAITS


@pytest.mark.parametrize(("lost", "times"), [(False, 1), (True, 6)])
def test_a_device_that_gets_no_ticket_stops_asking(host, lost, times):
    talk = device(host, b"")
    talk.model.grants = False
    talk.deliver = lambda packet: not lost or packet[0] != 0x40 + RESUMPTION
    talk.until(lambda: talk.now > 100000)
    assert (asks(talk), talk.writes, talk.state) == (times, [], State.OPEN)
    assert talk.call("more") != MORE_WAITS


@pytest.mark.parametrize("why", ["not offered", "not granted", "unanswered"])
def test_a_failed_ticket_that_no_other_replaces_is_erased_after_the_handshake(host, why):
    """Or each later wake would fail too, and leave its message in doubt."""
    talk = device(host)
    talk.model.grants = False
    if why == "not offered":
        talk.model.limits = lambda: b"\x3f\x00"
    lost = (WAKE, 0x40 + RESUMPTION) if why == "unanswered" else (WAKE,)
    talk.deliver = lambda packet: packet[0] not in lost
    talk.until(lambda: talk.state == State.OPEN and talk.call("more") != MORE_WAITS)
    assert (talk.outcome, talk.stored, len(talk.writes)) == (Outcome.SILENCE, bytes(64), 2)


def test_a_device_asks_for_nothing_that_is_not_offered(host):
    talk = device(host, b"")
    talk.model.limits = lambda: b"\x3f\x00"  # as a responder of the first release
    talk.until(lambda: talk.now > 5000)
    assert (asks(talk), talk.state) == (0, State.OPEN)


@pytest.mark.parametrize("on_demand", [0, 1])
def test_a_full_handshake_replaces_the_ticket_and_it_leaves_only_once_it_is_durable(
    host, on_demand
):
    talk = server(host, boot=Boot(on_demand=on_demand))
    talk.answers = False
    talk.open()
    assert talk.model.features & resumption.RESUMPTION_OFFER
    assert bool(talk.request()) != on_demand
    talk.model.ask()
    talk.model.send(READING)
    talk.settle()
    assert (talk.request().kind, talk.model.answered, talk.delivered) == (Ask.ISSUE, 0, [READING])
    assert talk.call("written", talk.request().serial + 2, 1) == ERR_STATE
    talk.answers = True
    talk.settle()
    assert talk.stored == talk.model.ticket.stored(SETTINGS[0]) != STORED


def test_a_grant_is_repeated_for_one_timeout_and_then_erased(host):
    talk, grants = server(host), []
    talk.open()
    for talk.now in (500000, 600000, 730000):
        talk.poll()
        talk.model.ask()
        talk.settle()
        grants.append(talk.model.ticket)
    assert grants == [Ticket.of(talk.stored), Ticket.of(talk.stored), None]


@pytest.mark.parametrize("why", ["stranger", "resumed", "unwritten"])
def test_who_gets_no_ticket(host, why):
    strangers = replace(SETTINGS[0], send_key=True), replace(SETTINGS[1], peers=())
    talk = server(host, settings=strangers if why == "stranger" else SETTINGS)
    talk.succeeds = why != "unwritten"
    if why == "resumed":
        talk.model.wake(FIRST_TICKET)
    else:
        talk.open()
    talk.settle()
    talk.model.ask()
    talk.settle()
    assert (talk.model.answered, talk.model.ticket) == (True, None)
    assert Ticket.of(talk.stored).id == FIRST_TICKET.id
    assert bool(talk.model.features & resumption.RESUMPTION_OFFER) == (why == "unwritten")


def test_a_wake_under_the_id_of_another_session_is_refused_and_disturbs_nothing(host):
    talk = server(host)
    talk.open()
    assert is_refusal(answer_to(talk, bytes([WAKE]) + talk.model.connection + bytes(48)))
    talk.model.send(READING)
    talk.until(lambda: talk.delivered == [READING])


def test_a_configuration_that_cannot_resume(host):
    unpinned = replace(SETTINGS[0], peers=()), SETTINGS[1]
    Waking(host, "initiator", unpinned, status=ERR_ARGUMENT, early_data=0)
    Waking(host, "initiator", SETTINGS, boot=Boot(feature=2), status=ERR_ARGUMENT)
    Waking(host, "responder", SETTINGS, boot=Boot(feature=2), status=ERR_ARGUMENT)
    Waking(host, "responder", SETTINGS, boot=Boot(private_first_release=1), status=ERR_ARGUMENT)
    talk = Waking(host, "initiator", SETTINGS, boot=Boot(feature=0), status=ERR_STATE)
    assert (talk.outcome, talk.call("stored", 1)) == (Outcome.NONE, ERR_STATE)
