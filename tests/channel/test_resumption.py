"""A peer written from docs/protocol.md wakes the C channel, and is woken by it."""

import json
import re
from dataclasses import replace

import pytest

from lab.build import ROOT
from lab.emulators import machine
from tests.models import resumption
from tests.models.peer import HELLO, NOTICE
from tests.models.resumption import FIRST_TICKET, REPLY, RESUMPTION, WAKE, Flag, Ticket
from tests.support import c_wake
from tests.support.c_channel import AGAIN, CONFIRMED, LINKS, OK, PENDING, Count, State
from tests.support.c_wake import Ask, Boot, Outcome, Waking
from tests.support.samples import pair, sample, source

SETTINGS = pair("julia")
STORED = FIRST_TICKET.stored(SETTINGS[0])
READING = b"8 bytes!"
IN_DOUBT, MORE_NONE, MORE_WAITS = 2, 1, 2
ERR_ARGUMENT, ERR_STATE, ERR_RANDOM, ERR_AUTH, ERR_UNKNOWN_PEER = -1, -2, -16, -19, -20
ERR_RESUMPTION = -33


@pytest.fixture(scope="module")
def host():
    return machine.load("host", *c_wake.HARNESS)


def device(core, stored=STORED, message=READING, settings=SETTINGS, **options):
    talk = Waking(
        core, "initiator", settings, stored, **({"link": "datagram", "mtu": 999} | options)
    )
    talk.model.ticket = FIRST_TICKET
    assert not message or talk.send(message) == OK
    return talk


def server(core, stored=STORED, settings=SETTINGS, **options):
    return Waking(core, "responder", settings, stored, **({"link": "packet", "mtu": 999} | options))


def types(talk):
    return [packet[0] for packet in talk.packets]


def wake_of(talk, ticket=FIRST_TICKET, message=READING):
    talk.model.wake(ticket, message)
    return talk.model.output.pop()


def answer_to(talk, packet):
    """All that the C side sends in answer. The model hears none of it."""
    before, talk.deliver = len(talk.packets), lambda _: False
    talk.give(packet)
    talk.settle()
    talk.deliver = lambda _: True
    return talk.packets[before:]


def is_refusal(packets):
    return [(packet[0], packet[5:]) for packet in packets] == [(NOTICE, b"\x01")]


# The vectors.


def test_the_vectors_are_up_to_date_and_the_page_prints_the_first():
    text = (ROOT / "tests/data/resumption.json").read_text(encoding="utf-8")
    assert text == resumption.text()
    page = (ROOT / "docs/protocol.md").read_text(encoding="utf-8")
    block = page.split("#### A wake's vector")[1].split("```")[1]
    rows = re.findall(r"^(\S+) (.*(?:\n .*)*)", block, re.MULTILINE)
    assert len(rows) == 9
    assert all("".join(digits.split()) == json.loads(text)[0][name] for name, digits in rows)


@pytest.mark.parametrize("case", json.loads(resumption.text()), ids=lambda case: case["counter"])
def test_the_c_responder_takes_each_published_wake(host, case):
    talk = server(host)
    assert [packet[0] for packet in answer_to(talk, bytes.fromhex(case["wake"]))] == [REPLY]
    assert b"".join(talk.delivered).hex() == case["message"]
    assert Ticket.of(talk.stored).chain.hex() == case["next"]


# A wake.


def report_both_ways(core, **link):
    talk = device(core, **link)
    talk.settle()
    assert (talk.outcome, talk.call("outcome", 1)) == (Outcome.RESUMED, CONFIRMED)
    assert (types(talk), talk.call("more")) == ([WAKE], MORE_NONE)
    assert talk.model.inbox.delivered == [READING]
    assert talk.writes == [(FIRST_TICKET.after(1).stored(SETTINGS[0]), 0)]
    assert talk.binding() == talk.model.session.binding

    talk = server(core, **link)
    talk.model.wake(FIRST_TICKET, READING)
    talk.settle()
    assert (types(talk), talk.model.flags) == ([REPLY], Flag.CONFIRMED)
    assert (talk.delivered, talk.call("is_resumed")) == ([READING], True)
    assert talk.writes == [(FIRST_TICKET.after(1).stored(SETTINGS[0]), 0)]
    assert talk.binding() == talk.model.session.binding


@pytest.mark.parametrize("link", LINKS)
def test_one_packet_goes_each_way_and_each_side_stores_first(host, link):
    report_both_ways(host, link=link, mtu=20)


@pytest.mark.parametrize("target", ["cortex-m0", "or1k"])
def test_on_cores_of_either_byte_order(target):
    report_both_ways(machine.load(target, *c_wake.HARNESS), link="packet", mtu=20)


@pytest.mark.parametrize("role", ["initiator", "responder"])
def test_a_resumed_session_is_like_any_other(host, role):
    talk = device(host, rekey_after=16) if role == "initiator" else server(host, rekey_after=16)
    if role == "responder":
        talk.model.wake(FIRST_TICKET, READING)
    talk.settle()
    talk.model.send(b"first")
    for number in range(20):
        talk.until(lambda number=number: talk.send(bytes([number])) == OK)
    assert talk.call("refresh") == OK
    talk.until(lambda: talk.model.refreshed and talk.call("count", Count.RENEWED) >= 2)
    assert talk.model.inbox.delivered[-20:] == [bytes([number]) for number in range(20)]
    assert talk.delivered[-1] == b"first"
    assert len(talk.writes) == 1


def test_a_long_prologue_is_bound_whole(host):
    settings = pair("julia", prologue=bytes(200))
    talk = device(host, FIRST_TICKET.stored(settings[0]), boot=Boot(prologue_size=200))
    talk.settle()
    assert talk.outcome == Outcome.RESUMED


@pytest.mark.parametrize(("agreed", "own", "size", "packets"), [
    (64, 64, 45, 1), (64, 64, 46, 2), (200, 255, 181, 1), (200, 255, 182, 2), (200, 64, 46, 2)
])  # fmt: skip
def test_a_message_rides_in_the_wake_if_it_fits_the_stored_limit(host, agreed, own, size, packets):
    message, stored = sample("long", size), FIRST_TICKET.stored(SETTINGS[0], agreed)
    talk = device(host, stored, message, max_message=own, model_limits=(agreed, 1))
    talk.settle()
    assert (talk.model.inbox.delivered, len(talk.packets)) == ([message], packets)


def test_a_message_that_the_responder_leaves_out_follows_at_once(host):
    talk = device(host)
    talk.model.takes_early_data = False
    talk.settle()
    assert (talk.model.inbox.delivered, talk.call("outcome", 1)) == ([READING], CONFIRMED)

    talk = server(host, early_data=0)
    talk.model.wake(FIRST_TICKET, READING)
    talk.settle()
    assert (talk.model.flags, talk.delivered) == (Flag(0), [READING])


def test_a_wake_returns_a_cookie(host):
    talk = device(host)
    talk.model.cookie = sample("cookie", 8)
    talk.settle()
    assert (types(talk), talk.outcome) == ([WAKE, WAKE + 2], Outcome.RESUMED)
    assert talk.packets[1][13:] == talk.packets[0][5:]


def test_a_device_fetches_what_waits_at_once_and_otherwise_shows_itself_if_it_stays(host):
    talk = device(host)
    talk.model.send(b"waiting")
    talk.settle()
    assert talk.delivered == [b"waiting"]

    talk = device(host)
    talk.settle()
    talk.model.send(b"later")
    talk.settle()
    assert talk.delivered == []
    talk.until(lambda: talk.delivered == [b"later"])


def test_downlinks_wait_for_the_first_record(host):
    talk = server(host, boot=Boot(hold=1))
    assert answer_to(talk, wake_of(talk)) == []
    assert (talk.send(b"waiting"), talk.send(b"now", confirmed=False)) == (OK, AGAIN)
    assert talk.call("confirm", 1) == OK
    talk.deliver = lambda _: False
    for talk.now in range(0, 20000, 500):
        talk.settle()
    assert types(talk) == [REPLY]
    talk.deliver = lambda _: True
    talk.model.input(talk.packets[0])
    talk.settle()
    assert talk.model.flags == Flag.CONFIRMED | Flag.MORE
    assert talk.model.inbox.delivered == [b"waiting"]


def test_a_held_message_is_only_called_stored_and_that_reply_never_changes(host):
    talk = server(host, boot=Boot(hold=1))
    wake = wake_of(talk)
    assert (answer_to(talk, wake), talk.call("promise_more")) == ([], OK)
    [reply] = answer_to(talk, wake)
    assert talk.call("confirm", 1) == OK
    assert reply in answer_to(talk, wake)
    talk.model.input(reply)
    assert (talk.model.flags, talk.model.outbox.settled()) == (Flag.STORED | Flag.MORE, False)
    talk.settle()
    assert (talk.model.outbox.settled(), talk.delivered) == (True, [READING])
    assert answer_to(talk, wake) == []  # the device has the reply by now


# What a responder refuses.


def test_no_bit_of_a_wake_can_change_before_it_is_taken_or_after(host):
    wake = wake_of(server(host))
    altered = [wake[:at] + bytes([wake[at] ^ 4]) + wake[at + 1 :] for at in range(1, len(wake))]
    for forgery in (*altered, wake + b"\0", wake[:-1]):
        talk = server(host)
        assert is_refusal(answer_to(talk, forgery))
        assert (talk.writes, talk.delivered) == ([], [])
    talk = server(host)
    [reply] = answer_to(talk, wake)
    for forgery in altered:
        talk.now += 1000
        assert is_refusal(answer_to(talk, forgery))
    assert (answer_to(talk, wake), talk.delivered, len(talk.writes)) == ([reply], [READING], 1)


def test_a_wake_of_no_possible_size_draws_nothing(host):
    talk = server(host)
    wake = wake_of(talk, message=b"")
    assert answer_to(talk, wake[:-1]) == answer_to(talk, wake + bytes(46)) == []
    assert talk.call("count", Count.MALFORMED) == 2
    assert len(answer_to(talk, wake)[0]) <= len(wake)


def test_a_repeat_is_answered_from_ram_alone(host):
    talk = server(host)
    wake = wake_of(talk)
    answer_to(talk, wake)
    talk = server(host, talk.stored)
    assert all(is_refusal(answer_to(talk, wake)) for _ in range(2))
    assert (talk.delivered, talk.error, talk.call("count", Count.FAILED)) == ([], ERR_RESUMPTION, 1)


@pytest.mark.parametrize(("held", "sent", "wakes", "flags"), [
    (0, 255, 0, Flag.CONFIRMED), (0, 256, 0, None), (3, 2, 0, None),
    (0, 12, 16, Flag.CONFIRMED), (0, 13, 16, Flag.CONFIRMED | Flag.RENEW), (0, 16, 16, None),
])  # fmt: skip
def test_the_counters_that_are_taken(host, held, sent, wakes, flags):
    talk = server(host, FIRST_TICKET.after(held).stored(SETTINGS[0]), boot=Boot(wakes=wakes))
    talk.model.wake(FIRST_TICKET.after(sent), READING)
    talk.settle()
    assert talk.model.flags == flags
    assert Ticket.of(talk.stored).counter == (sent + 1 if flags else held)


OTHER = pair("julia", " of another")
NEW_KEY = SETTINGS[0], replace(OTHER[1], peers=SETTINGS[1].peers)


@pytest.mark.parametrize(("stored", "options", "error"), [
    (b"", {}, ERR_RESUMPTION),
    (STORED[:30] + b"?" + STORED[31:], {}, ERR_RESUMPTION),
    (replace(FIRST_TICKET, id=bytes(12)).stored(SETTINGS[0]), {}, ERR_RESUMPTION),
    (replace(FIRST_TICKET, chain=bytes(32)).stored(SETTINGS[0]), {}, ERR_AUTH),
    (STORED, {"boot": Boot(prologue_size=1)}, ERR_RESUMPTION),
    (STORED, {"settings": pair("julia1")}, ERR_RESUMPTION),
    (STORED, {"settings": NEW_KEY}, ERR_RESUMPTION),
    (STORED, {"settings": (SETTINGS[0], replace(SETTINGS[1], peers=()))}, ERR_UNKNOWN_PEER),
], ids=["none", "damaged", "id", "chain", "prologue", "suite", "own key", "unpinned"])  # fmt: skip
def test_a_ticket_that_is_not_this_wakes(host, stored, options, error):
    talk = server(host, stored, **options)
    assert is_refusal(answer_to(talk, wake_of(talk)))
    assert (talk.error, talk.writes, talk.delivered) == (error, [], [])


def test_nothing_is_delivered_or_sent_until_the_counter_is_durable(host):
    talk = server(host)
    talk.answers, wake = False, wake_of(talk)
    assert answer_to(talk, wake) == []
    find = talk.request()
    assert (find.kind, find.id) == (Ask.FIND, FIRST_TICKET.id)
    assert talk.call("written", find.serial, 1) == ERR_STATE
    assert talk.call("found", find.serial, STORED, 64, 0) == ERR_ARGUMENT
    assert talk.call("found", find.serial, STORED + talk.peer, 96, 1) == OK
    assert (answer_to(talk, wake), talk.delivered) == ([], [])
    advance = talk.request()
    assert (advance.kind, advance.counter) == (Ask.ADVANCE, 1)
    assert talk.call("written", advance.serial, 1) == OK
    talk.settle()
    assert (talk.delivered, talk.model.flags) == ([READING], Flag.CONFIRMED | Flag.RENEW)


def test_a_late_answer_is_not_taken_for_the_next_wakes(host):
    talk = server(host)
    talk.answers, serials = False, []
    for ticket in (FIRST_TICKET, FIRST_TICKET.after(1)):
        talk.now += 130000  # the last wake has expired
        talk.settle()
        answer_to(talk, wake_of(talk, ticket))
        serials.append(talk.request().serial)
        assert talk.call("found", serials[-1], STORED + talk.peer, 96, 0) == OK
        talk.settle()
    assert talk.call("written", serials[0], 1) == ERR_STATE
    assert talk.call("written", serials[1], 0) == OK
    talk.settle()
    assert (is_refusal(talk.packets), talk.delivered) == (True, [])


@pytest.mark.parametrize("then", ["wake", "handshake"])
def test_the_message_of_a_wake_that_fails_late_does_not_pass_for_the_next_sessions(host, then):
    stale = wake_of(server(host), message=b"stale")
    talk = server(host, boot=Boot(broken_random=1))
    talk.model.random = source("another connection")
    assert is_refusal(answer_to(talk, stale))
    assert (talk.error, talk.call("mend_random")) == (ERR_RANDOM, OK)
    was_called_resumed = talk.call("is_resumed")
    if then == "wake":
        talk.model.wake(FIRST_TICKET.after(1), READING)
    else:
        talk.open(READING)
    talk.settle()
    assert (talk.delivered, was_called_resumed) == ([READING], False)


def test_a_replay_into_a_restored_store_is_delivered_again_but_under_new_keys(host):
    wake, bindings = wake_of(server(host)), set()
    for boot in (1, 2):
        talk = server(host, boot=Boot(boot_counter=boot))
        answer_to(talk, wake)
        assert talk.delivered == [READING]
        bindings.add(bytes(talk.binding()))
    assert len(bindings) == 2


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
