"""A device changes its own key, at a responder that also takes guests or resumes."""

from dataclasses import replace

import pytest
from tinlatch import Channel, Guests, Pass, SecretKey, WakeOutcome

from tests.support.keyrings import OPTIONS, Call, Flash, Hub
from tests.support.rotating import DEVICE, ISSUER, OLD, SUCCESSOR, hub, replacing, wake

SENDS_KEY = replace(OPTIONS, send_key=True)


def pass_for(key, audience="door"):
    return Pass(key.public_key, audience, 1).sign(ISSUER)


def forgetful_door(knows_device=True):
    """It has accepted the device's next key, and has restarted since. Also gives the keyring."""
    wake(flash := replacing(), hub(OLD, replace_keys=True))
    door = hub(OLD, replace_keys=True, guests=Guests(ISSUER.public_key, "door"))
    for config in door._keys if knows_device else ():  # Whoever is not among these needs a pass.
        config.peers.add("device", DEVICE.public_key)
    return door, flash.boot(DEVICE, OLD.public_key)


@pytest.mark.parametrize("shown", [None, pass_for(DEVICE), pass_for(SUCCESSOR, "gate")])
def test_a_refused_pass_is_no_reason_to_leave_the_other_key_untried(shown):
    door, keyring = forgetful_door()
    assert Call(keyring, door, SENDS_KEY, guest_pass=shown).run()
    assert door.called == [(DEVICE.public_key, OLD)]
    assert door.announced == {SUCCESSOR.public_key: DEVICE.public_key}


def test_with_neither_key_known_the_cause_is_still_the_pass():
    door, keyring = forgetful_door(knows_device=False)
    call = Call(keyring, door, SENDS_KEY)
    assert not call.run()
    assert call.channel.poll(call.now).error.reason == "missing"


def test_a_visit_as_a_guest_erases_no_key():
    door, keyring = forgetful_door()
    assert Call(keyring, door, guest_pass=pass_for(SUCCESSOR)).run()
    assert door.called == [(SUCCESSOR.public_key, OLD)]
    assert keyring.state.public_key == DEVICE.public_key


def test_a_question_that_is_asked_only_once_waits_for_a_slow_store():
    options = replace(OPTIONS, suite="Noise_IK_25519_ChaChaPoly_SHA256")
    own, device, successor = (SecretKey.generate("x25519") for _ in range(3))
    responder = Hub([own], [device.public_key], None, True, options, resumption=True)
    responder.is_slow = True
    (keyring := Flash().boot(device, own.public_key)).replace_key(successor)
    assert Call(keyring, responder, options).run()
    assert responder.announced == {}
    responder.is_slow = False
    responder.exchange([], responder.now)
    assert responder.announced == {successor.public_key: device.public_key}


def test_a_keyring_that_serves_another_channel_does_not_wake_under_a_refused_key():
    responder = hub(OLD, replace_keys=True, resumption=True)
    wake(flash := replacing(), responder)
    responder.accepts = False
    keyring = flash.boot(DEVICE, OLD.public_key)
    call = Call(keyring, responder, resumption=True)
    assert call.run()
    assert (responder.called[-1][0], any(call.resumption)) == (SUCCESSOR.public_key, True)

    config = call.channel.config
    config._for_a_channel = lambda: keyring._latest  # As firmware may; Python makes a new one.
    call.channel = Channel(config)
    call.channel.wake(call.resumption)
    assert call.run()
    assert call.channel.wake_outcome is not WakeOutcome.RESUMED
    assert responder.called[-1][0] == DEVICE.public_key
