"""A peer written from docs/protocol.md wakes the C channel, and is woken by it."""

import json
import re
from dataclasses import replace

import pytest

from lab.build import ROOT
from lab.emulators import machine
from tests.models import resumption
from tests.models.resumption import FIRST_TICKET, REPLY, WAKE, Flag, Ticket
from tests.support import c_wake
from tests.support.c_channel import AGAIN, CONFIRMED, LINKS, OK, Count
from tests.support.c_wake import Ask, Boot, Outcome
from tests.support.samples import pair, sample, source
from tests.support.waking import (
    ERR_ARGUMENT,
    ERR_AUTH,
    ERR_RANDOM,
    ERR_RESUMPTION,
    ERR_STATE,
    ERR_UNKNOWN_PEER,
    MORE_NONE,
    OTHER,
    READING,
    SETTINGS,
    STORED,
    answer_to,
    device,
    is_refusal,
    server,
    types,
    wake_of,
)


@pytest.fixture(scope="module")
def host():
    return machine.load("host", *c_wake.HARNESS)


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
