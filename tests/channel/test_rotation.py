"""A keyring against the core's responder, and each of them against the model."""

import itertools
import random
from dataclasses import replace

import pytest
import tinlatch
from tinlatch import Options, Pass, SecretKey, Voucher

from tests.models import rotation as model
from tests.support.keyrings import OPTIONS, Call, Flash, Hub
from tests.support.rotating import (
    DEVICE,
    FLEET,
    IMPOSTOR,
    ISSUER,
    NEW,
    OLD,
    SUCCESSOR,
    THIRD,
    Modelled,
    flipped,
    handing,
    hub,
    pins,
    replacing,
    voucher,
    wake,
)
from tests.support.samples import source

# The responder's key.


@pytest.mark.parametrize(
    "suite",
    [
        *tinlatch.SUITES,
        "Noise_XX_25519_ChaChaPoly_SHA256",
        "Noise_KK_25519_ChaChaPoly_SHA256",  # It has no room for an offer.
        "Disco_IK_25519_Xoodoo",
    ],
)
def test_both_keys_change_in_two_calls_and_the_session_can_be_refreshed(suite):
    options = Options(suite=suite, max_message=1, window=1)
    old, new, device, successor = (SecretKey.generate(options.key_type) for _ in range(4))
    responder = Hub([new, old], [device.public_key], voucher(new), True, options)
    flash = Flash()
    flash.boot(device, old.public_key, **FLEET).replace_key(successor)
    for own, peer, writes in ((device, old, 3), (successor, new, 5)):
        call = Call(keyring := flash.boot(device, old.public_key, **FLEET), responder, options)
        assert call.run()
        assert responder.called.pop() == (own.public_key, peer)
        assert (keyring.state.public_key, keyring.state.peer) == (own.public_key, peer.public_key)
        assert (keyring.state.call_again, flash.writes) == (own is device, writes)
        call.channel.refresh()
        assert call.run(until=lambda call=call: call.channel.counters.renewed)
        assert call.channel.counters.failed == 0
    assert responder.listed == [successor.public_key]
    assert (device._raw in flash.data, old.public_key.raw in flash.data) == (False, False)


def test_a_spare_is_called_when_the_pin_fails_and_then_replaces_it():
    flash, spare = Flash(), {"spare": NEW.public_key}
    assert pins(wake(flash, hub(NEW, OLD), **spare)) == (OLD.public_key, NEW.public_key)
    assert flash.writes == 0
    assert wake(flash, hub(THIRD), **spare) is None
    assert pins(wake(flash, hub(NEW), **spare)) == (NEW.public_key, None)
    assert wake(flash, hub(OLD), **spare) is None


def test_without_a_store_a_spare_works_and_nothing_is_taken():
    keyring = tinlatch.Keyring(None, DEVICE, OLD.public_key, spare=NEW.public_key)
    for responder in (hub(NEW), hub(THIRD, OLD, next_key=THIRD.public_key)):
        assert Call(keyring, responder).run()
        assert pins(keyring.state) == (OLD.public_key, NEW.public_key)
    with pytest.raises(tinlatch.StateError):
        keyring.replace_key(SUCCESSOR)


def test_an_initiator_without_a_key_follows_its_responder():
    options = Options(suite="Disco_NK_25519_Xoodoo", anonymous=True)
    old, new = (SecretKey.generate("x25519") for _ in range(2))
    responder, flash = Hub([new, old], [], new.public_key, options=options), Flash()
    for _ in range(2):
        keyring = flash.boot(None, old.public_key)
        assert Call(keyring, responder, options).run()
    assert keyring.state[:4] == (None, None, new.public_key, None)
    with pytest.raises(tinlatch.StateError):
        keyring.replace_key(old)


@pytest.mark.parametrize("key", [NEW.public_key.raw, bytes(32), b"\x02" + bytes(31)])
def test_a_notice_alone_never_drops_the_pin_even_if_its_key_is_invalid(key):
    flash = Flash()
    assert wake(flash, Modelled(OLD, handover=key)).call_again
    for writes in (2, 2):
        state = wake(flash, hub(OLD))
        assert (state.peer, state.spare.raw, state.call_again) == (OLD.public_key, key, False)
        assert flash.writes == writes


def test_a_channel_that_reconnects_moves_by_itself():
    keyring = Flash().boot(DEVICE, OLD.public_key)
    call = Call(keyring, hub(NEW, OLD, next_key=NEW.public_key))
    assert call.run()
    call.channel.work()  # It precomputes, for the wrong key.
    call.responder = hub(NEW)
    call.channel.send(b"is anyone there?")
    assert call.run(until=lambda: call.responder.called)
    assert (pins(keyring.state), call.channel.counters.failed) == ((NEW.public_key, None), 0)


def test_a_device_that_slept_through_a_rotation_catches_up_in_one():
    flash = Flash()
    wake(flash, hub(NEW, OLD, next_key=voucher()), **FLEET)
    for _ in range(2):
        state = wake(flash, hub(THIRD, OLD, next_key=voucher(THIRD, 2)), **FLEET)
    assert (pins(state), state.serial) == ((THIRD.public_key, None), 2)


X25519_TWIN = tinlatch.PublicKey(NEW.public_key.raw, "x25519")
BAD_VOUCHERS = {
    "no voucher": b"",
    "has no voucher": Pass(NEW.public_key, "meters", 9).sign(ISSUER),
    "another issuer": voucher(serial=9, issuer=IMPOSTOR),
    "altered or forged": flipped(voucher(serial=9)),
    "another key": voucher(OLD, 9),
    "for another key": Voucher.issue(ISSUER, X25519_TWIN, "meters", 9),
    "another fleet": voucher(serial=9, audience="meter"),
    "not above": voucher(serial=5),
    "is not above": voucher(serial=4),
}


@pytest.mark.parametrize("cause", BAD_VOUCHERS)
def test_with_an_issuer_a_key_needs_a_good_voucher(cause):
    flash = Flash()
    wake(flash, handing(THIRD, voucher(THIRD, 5)), **FLEET)
    wake(flash, hub(OLD), **FLEET)
    before = flash.data
    state = wake(flash, handing(NEW, BAD_VOUCHERS[cause]), **FLEET)
    assert cause in str(state.error)
    assert (flash.data, state.spare, state.serial) == (before, THIRD.public_key, 5)
    assert wake(flash, handing(NEW, voucher(serial=6)), **FLEET)[3:5] == (NEW.public_key, 6)


def test_the_factory_spare_needs_no_voucher_but_a_good_one_counts():
    for statement, serial in ((b"", 0), (flipped(voucher(serial=3)), 0), (voucher(serial=3), 3)):
        state = wake(Flash(), handing(NEW, statement), spare=NEW.public_key, **FLEET)
        assert state[3:] == (NEW.public_key, serial, True, None)


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        b"\x00\x00",
        b"\x00\x00\x20",
        b"\x00\x00\x1f" + NEW.public_key.raw[:31],
        b"\x00\x00\x21" + NEW.public_key.raw + b"?",
        b"\x00\x01\x20" + NEW.public_key.raw,
        b"\x00\x00\x20" + OLD.public_key.raw,
        b"\x01\x01",
        b"\x07\x00\x20" + NEW.public_key.raw,
    ],
)
def test_a_senseless_answer_changes_nothing_and_lets_the_device_sleep(answer):
    flash, responder = Flash(), Modelled(OLD, answers=lambda _: [answer])
    assert pins(wake(flash, responder)) == (OLD.public_key, None)
    assert flash.writes == 0
    assert len(responder.model.questions) in (1, 8)


# The device's own key.


def own_keys(state):
    return state.public_key, state.next_public_key


@pytest.mark.parametrize("settings", [{}, {"next_key": NEW.public_key}, {"replace_keys": True}])
def test_a_refused_key_is_kept_and_works_once_the_owner_lists_it(settings):
    flash, responder = replacing(), hub(OLD, **settings)
    responder.accepts = False
    state = wake(flash, responder)
    assert own_keys(state) == (DEVICE.public_key, SUCCESSOR.public_key)
    assert isinstance(state.error, tinlatch.RefusedError)
    responder.listed[:], responder.accepts = [SUCCESSOR.public_key], True
    assert own_keys(wake(flash, responder)) == (SUCCESSOR.public_key, None)


def test_the_old_secret_stays_until_the_responder_says_that_it_has_stored_the_new():
    flash, responder = replacing(), hub(OLD, replace_keys=True)
    wake(flash, responder)
    responder.accepts = None  # It never answers.
    assert own_keys(wake(flash, responder)) == (DEVICE.public_key, SUCCESSOR.public_key)
    assert responder.called[-1][0] == SUCCESSOR.public_key


@pytest.mark.parametrize("features", [0, model.FEATURE])
def test_a_responder_that_gives_no_verdict_is_no_reason_to_call_again(features):
    """As one of the first release. A device that never sleeps would call it without end."""
    state = wake(replacing(), Modelled(OLD, answers=lambda _: [], features=features))
    assert (state.next_public_key, state.call_again) == (SUCCESSOR.public_key, False)


def test_one_change_that_is_refused_does_not_hold_up_the_other():
    state = wake(replacing(), hub(NEW, OLD, next_key=NEW.public_key))
    assert isinstance(state.error, tinlatch.RefusedError)
    assert (state.spare, state.call_again) == (NEW.public_key, True)
    state = wake(replacing(), hub(NEW, OLD, next_key=NEW.public_key, replace_keys=True), **FLEET)
    assert "no voucher" in str(state.error)
    assert state.call_again


def test_one_next_key_at_a_time_and_never_the_present_one():
    with pytest.raises(tinlatch.StateError):
        replacing().boot(DEVICE, OLD.public_key).replace_key(THIRD)
    with pytest.raises(tinlatch.ArgumentError):
        Flash().boot(DEVICE, OLD.public_key).replace_key(DEVICE)


# Faults.


def both_changes(flash, listed, loses=lambda _: False):
    """Yields whether each call has opened a session, unless its power was cut."""
    keys = [NEW, OLD]
    responder = Hub(keys, listed, voucher(), True)
    for _ in range(8):
        keyring = flash.boot(DEVICE, OLD.public_key, **FLEET)
        if own_keys(keyring.state) == (DEVICE.public_key, None):
            try:
                keyring.replace_key(SUCCESSOR)
            except tinlatch.FileError:
                continue
        call = Call(keyring, responder, carries=lambda packet: not loses(packet))
        opened = call.run(alive=lambda: flash.powered)
        yield opened or not flash.powered
        if (
            keyring.state[:4] == (SUCCESSOR.public_key, None, NEW.public_key, None)
            and flash.powered
        ):
            return
        if not flash.powered:
            keys = [NEW] if any(key is NEW for _, key in responder.called) else keys
            responder = Hub(keys, listed, voucher(), True)
    raise AssertionError("the device has not come through")


def test_a_power_cut_at_any_write_or_packet_strands_nothing():
    """After the cut the hub forgets what it may, and drops its old key if the new has been used."""
    for moment in itertools.count():
        flash, listed, clock = Flash(), [DEVICE.public_key], itertools.count()
        flash.cut = lambda clock=clock, moment=moment: next(clock) == moment
        assert all(both_changes(flash, listed, lambda _, flash=flash: not flash.has_power()))
        assert wake(Flash(flash.data), Hub([NEW], listed), **FLEET)
        assert listed == [SUCCESSOR.public_key]
        if next(clock) <= moment:
            break
    assert moment >= 2 * 5 + 2 * 4 + 2 * 5  # The writes, the handshakes and the questions.


@pytest.mark.parametrize("seed", range(10))
def test_a_lossy_link_only_delays_it(seed):
    dice, listed = random.Random(seed), [DEVICE.public_key]
    list(both_changes(Flash(), listed, lambda _: dice.random() < 0.25))
    assert listed == [SUCCESSOR.public_key]


def test_a_key_that_could_not_be_stored_is_never_used():
    flash, responder = Flash(), hub(NEW, OLD, next_key=NEW.public_key)
    flash.fails = True
    call = Call(keyring := flash.boot(DEVICE, OLD.public_key), responder)
    assert call.run()
    assert keyring.state[3:6] == (None, 0, False)
    assert "flash has failed" in str(keyring.state.error)
    with pytest.raises(tinlatch.FileError):
        keyring.replace_key(SUCCESSOR)
    assert keyring.state.next_public_key is None
    flash.fails = False
    keyring.replace_key(SUCCESSOR)
    assert keyring.state[5:] == (True, None)


def test_a_spare_that_could_not_become_the_pin_is_not_replaced():
    flash = Flash()
    wake(flash, hub(NEW, OLD, next_key=NEW.public_key))
    flash.fails, responder = True, hub(THIRD, NEW, next_key=THIRD.public_key)

    def mends_the_flash(packet):
        flash.fails &= packet[0] % 16 != model.KIND
        return True

    keyring = flash.boot(DEVICE, OLD.public_key)
    assert Call(keyring, responder, carries=mends_the_flash).run()
    assert not flash.fails
    assert responder.called == [(DEVICE.public_key, NEW)]
    assert pins(keyring.state) == (OLD.public_key, NEW.public_key)


def test_a_busy_responder_is_no_reason_to_call_the_spare():
    class Busy:
        def exchange(self, packets, _):
            return [b"\x1a" + hello[1:5] + b"\x02" for hello in packets]

    call = Call(Flash().boot(DEVICE, OLD.public_key, spare=NEW.public_key), Busy())
    assert not call.run()
    assert [hello[0] for hello in call.sent] == [0x10] * 3


def test_a_failing_random_source_is_no_reason_to_call_the_spare():
    fresh, responder = source(b"late"), hub(NEW, OLD)
    outputs = [bytes(32)]
    options = replace(OPTIONS, random=lambda size: outputs.pop() if outputs else fresh(size))
    call = Call(Flash().boot(DEVICE, OLD.public_key, spare=NEW.public_key), responder, options)
    assert call.run()
    assert (call.channel.counters.failed, responder.called) == (1, [(DEVICE.public_key, OLD)])


def test_an_invalid_spare_does_not_keep_a_refused_device_calling():
    flash = Flash()
    wake(flash, Modelled(OLD, handover=bytes(32)))
    wake(flash, hub(OLD))
    call = Call(flash.boot(DEVICE, OLD.public_key), hub(THIRD))
    assert not call.run()
    assert call.channel.counters.failed == 3


def test_all_four_combinations_are_tried():
    for own, peer in itertools.product((DEVICE, SUCCESSOR), (OLD, NEW)):
        responder = Hub([peer, THIRD], [own.public_key])  # Even the first key needs its name.
        assert wake(replacing(), responder, spare=NEW.public_key)
        assert responder.called == [(own.public_key, peer)]
    call = Call(replacing().boot(DEVICE, OLD.public_key, spare=NEW.public_key), hub(THIRD))
    assert not call.run()
    assert call.channel.counters.failed == 8
