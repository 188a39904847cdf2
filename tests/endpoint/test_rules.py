"""The endpoint's rules, one at a time, through Python's I/O-free classes on a virtual clock."""

import os
import random
from collections import Counter

import pytest
import tinlatch
from tinlatch import Config, Endpoint, Event, Link, Options, SecretKey, State

from tests.support import released
from tests.support.password_ends import RIGHT
from tests.support.sites import (
    COOKIE,
    COOKIE_HELLO,
    HELLO,
    KEYS,
    NN,
    NOTICE,
    OWN,
    RECORD,
    XX,
    Phone,
    Site,
    at,
    responder,
)


def until_last_message(site, phone):
    """Gives the phone's m3, which the endpoint has not seen."""
    (hello,) = phone.packets()
    phone.take(*site.give(hello, phone.address))
    return phone.packets()[0]


@pytest.mark.parametrize("link", Link)
def test_three_phones_at_once_with_one_workspace(link):
    site = Site(responder(link=link), mtu=20, sessions=3, handshakes=1, tell_busy=False)
    phones = [site.phone(number) for number in range(3)]
    for _ in range(80):
        try:
            site.run(0.125)
        except tinlatch.BusyError:
            site.now += 0.125
    for number, phone in enumerate(phones):
        phone.channel.send(b"from %d" % number * 5)
    for caller in site.open:
        caller.send(caller.peer.raw)
    site.run()
    assert sorted(site.messages) == [b"from %d" % number * 5 for number in range(3)]
    assert [phone.received for phone in phones] == [[key.public_key.raw] for key in KEYS[:3]]
    assert [caller.outcome(1) for caller in site.open] == [tinlatch.Outcome.CONFIRMED] * 3


def test_a_stranger_and_a_fourth_peer_disturb_no_session():
    site = Site(sessions=3, handshakes=2)
    for number in range(3):
        site.phone(number)
        site.run()
    stranger, fourth = site.phone(4, key=SecretKey.generate()), site.phone(3)
    site.run(30)
    assert (len(site.open), site.endings) == (3, [])
    assert isinstance(stranger.poll.error, tinlatch.AuthenticationError)
    assert isinstance(fourth.poll.error, tinlatch.BusyError)


def test_only_a_session_that_fails_a_ping_gives_way():
    site = Site(sessions=3)
    phones = [site.phone(number) for number in range(3)]
    site.run()
    site.phones.remove(phones[1])
    owner = site.phone(3)
    site.run(7.5)
    assert owner.poll.state is State.HANDSHAKING
    site.run(1)
    assert owner.poll.state is State.OPEN
    assert [caller.peer for caller in site.open] == [KEYS[n].public_key for n in (0, 2, 3)]
    assert site.endings == [tinlatch.PeerTimeoutError]


def test_a_peer_that_calls_again_takes_its_own_place():
    site = Site(sessions=1)
    for port in range(3):
        site.phones.clear()
        site.phone(0, at(1, port))
        site.run()
    assert [caller.address for caller in site.open] == [at(1, 2)]
    assert site.endings == [tinlatch.SessionLostError] * 2


@pytest.mark.parametrize("newer_has_ended", [False, True])
@pytest.mark.parametrize("several", [False, True])
def test_a_handshake_that_was_held_back_is_overtaken(several, newer_has_ended):
    site = Site(responder(early_data=True), several_per_peer=several)
    old, new = (site.phone(0, at(1, port), join=port, early_data=True) for port in range(2))
    old.channel.send(b"first")
    held = until_last_message(site, old)
    new.channel.send(b"second")
    site.run()
    if newer_has_ended:
        site.open[0].drop()
    site.give(held, old.address)
    assert site.messages == [b"second"]
    assert len(site.open) == several + (not newer_has_ended)
    assert site.endpoint.tallies.overtaken == (not several)


def test_a_burst_of_bare_hellos_keeps_no_peer_out():
    site = Site(handshakes=256)
    for number in range(256):
        site.give(bytes([HELLO]) + number.to_bytes(4, "little") + bytes(32), at(1))
    phone = site.phone(0)
    site.run()
    assert (phone.poll.state, site.endpoint.half_open_count) == (State.OPEN, 64)


@pytest.mark.parametrize("ports", [1, 60_000])
def test_a_flood_from_the_devices_own_host_keeps_none_of_them_out(ports):
    site, dice = Site(handshakes=64), random.Random(ports)

    def flood(count=1):
        for _ in range(count):
            site.hello(at(1, 100 + dice.randrange(ports)), dice.getrandbits(32))

    flood(100)
    for number in range(20):
        site.phone(number, at(1, number))
        site.run(each_step=flood)
    assert len(site.open) == 20


def test_a_stalled_handshake_gives_way_only_after_its_grace():
    site = Site(handshakes=1)
    site.hello(at(9), 1)
    site.now = 4.9
    assert site.hello(at(1), 2) == [bytes([NOTICE, 2, 0, 0, 0, 2])]
    site.now = 5
    assert site.hello(at(1), 2)[0][0] == HELLO + 1
    assert site.endpoint.tallies.evicted == 1


def test_handshakes_are_taken_on_at_a_bounded_rate():
    site = Site(handshakes_per_second=3)
    assert [bool(site.hello(at(1), number)) for number in range(5)] == [True] * 3 + [False] * 2
    site.now = 1
    assert site.hello(at(1), 4)


@pytest.mark.parametrize(("age", "kind"), [(128, HELLO + 1), (255, HELLO + 1), (256, COOKIE)])
def test_a_cookie_lasts_for_two_to_four_minutes(age, kind):
    site = Site(without_cookie=0)
    (cookie,) = site.give(bytes([HELLO]) + b"name" + bytes(32), at(1))
    site.now = age
    assert site.give(bytes([COOKIE_HELLO]) + cookie[1:] + bytes(32), at(1, 7))[0][0] == kind


def speak_first(caller):
    for _ in range(32):
        caller.send(bytes(1000))


@pytest.mark.parametrize("forged", ["the last message", "a record"])
def test_an_anonymous_caller_cannot_aim_a_session_at_another_host(forged):
    options = {"suite": NN, "anonymous": True}
    site = Site(responder(None, peers={}, **options))
    phone = Phone(site, at(1), Config.initiator(None, None, Link.DATAGRAM, Options(**options)))
    packet = until_last_message(site, phone)
    if forged == "a record":
        phone.take(*site.give(packet, at(1)))
        phone.channel.work()
        phone.channel.send_unconfirmed(b"")
        (packet,) = phone.packets()
    site.give(packet, at(66))
    speak_first(*site.open)
    site.run(40)
    assert sum(map(len, site.sent[at(66)])) <= len(packet)
    assert (site.endpoint.tallies.unpaid_reply, site.endings) == (1, [tinlatch.SessionLostError])


def test_a_pinned_peer_that_moves_during_its_handshake_proves_its_address():
    site = Site()
    site.on_open, phone = speak_first, site.phone(0, join=False)
    last = until_last_message(site, phone)
    assert sum(map(len, site.give(last, at(66)))) <= len(last)
    phone.address = at(66)
    site.phones.append(phone)
    site.run(20)
    assert len(phone.received) == 32


def test_a_hello_replayed_from_elsewhere_does_not_limit_a_caller_with_a_cookie():
    site = Site(without_cookie=0)
    site.on_open, phone = speak_first, site.phone(0, join=False)
    for _ in range(2):
        (hello,) = phone.packets()
        phone.take(*site.give(hello, phone.address))
    site.give(hello, at(66))
    site.give(*phone.packets(), phone.address)
    assert (site.endpoint.tallies.unpaid_reply, len(site.sent[phone.address]) > 3) == (0, True)


def test_a_device_whose_forgotten_id_is_drawn_again_is_told():
    def twin(site, number):
        draws = random.Random(number)
        return site.phone(number, random=lambda n: b"same" if n == 4 else draws.randbytes(n))

    before, site = Site(), Site()
    forgotten = twin(before, 0)
    before.run()
    twin(site, 1)
    site.run()
    forgotten.channel.send_unconfirmed(b"reading")
    assert site.give(*forgotten.packets(), forgotten.address) == [b"\x1asame\x00"]
    assert site.open[0].counters == tinlatch.Counters(*[0] * 9)


def test_a_late_copy_of_a_devices_own_hello_is_ignored():
    site = Site()
    phone = site.phone(0, join=False)
    (hello,) = phone.packets()
    phone.take(*site.give(hello, phone.address))
    assert site.give(*phone.packets(), phone.address)  # and it is lost
    assert site.give(hello, phone.address) == []
    assert site.give(hello, at(66)) == [bytes([NOTICE, *hello[1:5], 2])]
    site.phones.append(phone)
    site.run(3)
    assert (phone.poll.state, phone.channel.counters.failed) == (State.OPEN, 0)


@pytest.mark.parametrize("link", Link)
def test_a_caller_reaches_any_suite_under_any_key(link):
    own = {kind: [SecretKey.generate(kind) for _ in range(2)] for kind in ("julia", "x25519")}
    keys = {"julia": KEYS[0], "x25519": SecretKey.generate("x25519")}
    peers = {kind: key.public_key for kind, key in keys.items()}
    offers = [(s, key) for s in (XX, "julia1", "julia") for key in own[Options(suite=s).key_type]]
    configs = [responder(key, link, peers, suite=suite) for suite, key in offers]
    for config, (suite, key) in zip(configs, offers, strict=True):
        site = Site(*configs, mtu=20, without_cookie=0)
        phone = site.phone(0, key=keys[key.type], peer=key.public_key, suite=suite)
        site.run(3)
        assert [caller.config for caller in site.open] == [config]
        assert phone.channel.counters.failed == (config is not configs[-1])


def test_a_released_caller_gets_the_last_offer(tmp_path):
    old = released.package()
    site = Site(responder(suite="julia1"), responder(SecretKey.generate()), responder())
    KEYS[0].save(tmp_path / "key")
    key, peer = old.SecretKey.load(tmp_path / "key"), old.PublicKey.parse(str(OWN.public_key))
    channel = old.Channel(old.Config.initiator(key, peer, old.Link.DATAGRAM))
    channel.start()
    for _ in range(2):
        channel.work()
        for answer in site.give(channel.output(1200, 0), at(1)):
            channel.input(answer, 0)
    assert [caller.config for caller in site.open] == [site.configs[-1]]


@pytest.mark.parametrize("suite", ["cpace", "pace"])
@pytest.mark.parametrize("pairing", [False, True])
def test_a_password_hello_finds_its_suite_beside_the_default(suite, pairing):
    guard = tinlatch.Guard()
    guard.open_pairing()
    configs = {
        (name, bool(key)): Config.password_device(
            RECORD, guard, Link.DATAGRAM, Options(suite=name), key=key
        )
        for name in ("cpace", "pace")
        for key in (None, OWN)
    }
    site = Site(responder(), *configs.values(), mtu=20)
    key = KEYS[1] if pairing else None
    client = Config.password_client(Link.DATAGRAM, Options(suite=suite), key=key)
    site.phone(0)
    site.phones.append(Phone(site, at(7), client))
    site.phones[-1].stretch = lambda _: RIGHT
    site.run()
    assert {caller.config for caller in site.open} == {site.configs[0], configs[suite, pairing]}


def test_a_pairing_ends_no_session_of_the_key_that_it_names():
    guard = tinlatch.Guard()
    guard.open_pairing()
    site = Site(Config.password_device(RECORD, guard, Link.DATAGRAM, key=OWN), responder())
    site.phone(0)
    site.run()
    site.phones.append(Phone(site, at(7), Config.password_client(Link.DATAGRAM, key=KEYS[0])))
    site.phones[-1].stretch = lambda _: RIGHT
    site.run()
    assert (len(site.open), site.endings) == (2, [])


def test_what_was_meant_for_a_session_never_reaches_the_next_on_its_connection():
    site = Site(responder(link=Link.STREAM))
    site.phone(0, at(1))
    site.run()
    (first,) = site.open
    site.phones.clear()
    ticket = first.send(b"for the first")
    second = site.phone(1, at(1))
    site.run(3)
    with pytest.raises(tinlatch.SessionLostError):
        first.send(b"late")
    assert (first.outcome(ticket), second.received) == (tinlatch.Outcome.IN_DOUBT, [])
    assert [caller.peer for caller in site.open] == [KEYS[1].public_key]


def test_parked_sessions_refresh_through_one_workspace():
    site = Site(handshakes=1)
    phones = []
    for number in range(3):
        phones.append(site.phone(number))
        site.run()
    for phone in phones:
        phone.channel.refresh()
    site.run(10)
    assert [caller.counters.renewed for caller in site.open] == [1] * 3
    assert (site.endpoint.half_open_count, site.endpoint.poll(site.now)[0]) == (0, Event.NONE)
    assert site.endpoint.sleep is None


def test_an_idle_session_ends_even_after_the_clock_has_wrapped():
    site = Site(idle=60 * 86400)
    site.phone(0)
    site.run()
    site.phones.clear()
    while site.open:
        site.now += site.endpoint.sleep
        site.serve()
    assert site.now == pytest.approx(60 * 86400, abs=1.1)
    assert Counter(site.endings) == {tinlatch.PeerTimeoutError: 1}


def test_a_forks_copy_is_wiped():
    site = Site()
    if not (child := os.fork()):
        try:
            site.serve()
        except tinlatch.StateError:
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize(
    ("ports", "settings", "cause"),
    [
        ([], {}, "needs a port"),
        ([[Config.initiator(OWN, KEYS[0].public_key, Link.STREAM)]], {}, "responders"),
        ([[responder(), responder(window=2)]], {}, "same link, window"),
        ([[responder()]], {"sessions": 0}, "above zero"),
        ([[responder()]], {"grace": 0}, "grace"),
    ],
)
def test_settings_that_cannot_work_are_refused(ports, settings, cause):
    with pytest.raises(tinlatch.ArgumentError, match=cause):
        Endpoint(*ports, now=0, **settings)


@pytest.mark.parametrize("seed", range(4))
def test_a_post_quantum_handshake_is_mended_within_the_callers_credit(seed):
    suite, generator, offered = "julia-mlkem768", random.Random(seed), []
    site = Site(responder(suite=suite), mtu=40)
    phone = site.phone(0, suite=suite)
    given = site.give

    def give(packet, address):
        offered.append(packet)
        replies = given(packet, address)
        assert sum(map(len, site.sent[address])) <= sum(map(len, offered))
        return replies

    site.give, phone.lose = give, lambda _packet: generator.random() < 0.15
    site.run(28)
    assert (phone.poll.state, site.failures) == (State.OPEN, [])
    assert sum(map(len, offered)) < 2500


@pytest.mark.parametrize("stalls", [False, True])
def test_a_refresh_in_pieces_keeps_its_workspace_while_they_come_or_starts_again(stalls):
    suite = "julia-mlkem768"
    site = Site(responder(suite=suite), handshakes=1)
    phone = site.phone(0, suite=suite)
    site.run()
    site.phones.clear()
    phone.channel.refresh()
    for _ in range(3 if stalls else 30):
        phone.take(*site.give(*phone.packets(), phone.address))
        site.run(0.75)
    site.run(11 * stalls)
    site.phone(1, suite=suite)
    site.run(0.5)
    assert len(site.open) == 1 + stalls
    site.phones.append(phone)
    site.run(60)
    assert (site.open[0].counters.renewed, len(site.open), site.endings) == (1, 2, [])


def test_other_records_keep_no_workspace_for_a_refresh_that_has_stalled():
    suite = "julia-mlkem768"
    site = Site(responder(suite=suite), handshakes=1)
    phone = site.phone(0, suite=suite)
    site.run()
    phone.channel.refresh()
    site.give(*phone.packets(), phone.address)
    phone.lose = lambda packet: packet[0] % 16 == 5  # Every further record of the refresh.
    for second in range(12):
        if second == 11:
            site.phone(1, suite=suite)
        assert phone.channel.send_unconfirmed(b"busy") or phone.packets()
        site.run(1)
    assert len(site.open) == 2


def test_a_hello_that_is_lost_whole_draws_an_empty_report_and_no_notice():
    query = b"\x1dname\x05" + bytes(9)
    assert Site().give(query, at(1)) == [b"\x1ename\x05\x00"]
