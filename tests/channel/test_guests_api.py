"""pass.h and guests.h as firmware calls them, mistakes included."""

import pytest
import tinlatch
from tinlatch import Pass, PublicKey
from tinlatch._core import ffi, lib

from tests.support.c_api import INITIATOR, RESPONDER, SECRETS, Channel, Config, buffer, carry
from tests.support.guests import ISSUER, Visit
from tests.support.password_ends import RIGHT, public_key

HOLDER = PublicKey(public_key(SECRETS[INITIATOR]))
SIGNED = buffer(bytes(Pass(HOLDER, "door", 7).sign(ISSUER)))
ISSUERS = buffer(bytes(32) + ISSUER.public_key.raw)
NAMES = ffi.new("char *[]", [_name := ffi.new("char[]", b"door")])
GUESTS = ffi.new("tnl_guests *", (ISSUERS, 2, NAMES, 1))  # without a clock
TAKING = ffi.new("tnl_feature *", (lib.feature_guests, GUESTS))
SHOWN = ffi.new("tnl_shown_pass *", (SIGNED, len(SIGNED)))
SHOWING = ffi.new("tnl_feature *", (lib.feature_pass, SHOWN))


def settle(guest, lock):
    while carry(guest, lock) + carry(lock, guest):
        pass


def asking(showing=SHOWING, **fields):
    """Up to the first request to authorize."""
    guest = Channel(INITIATOR, send_key=True, features=showing)
    lock = Channel(RESPONDER, **{"authorize": True, "features": TAKING} | fields)
    guest.start(), lock.start()
    settle(guest, lock)
    return guest, lock


def test_the_checked_fields_reach_authorize_and_only_then():
    guest, lock = asking()
    assert (lock.candidate_pass(), lock.terms()) == (ffi.NULL, ffi.NULL)
    assert lock.ask_for_pass() == lib.TNL_OK
    assert lock.refusal("ask_for_pass") == lib.TNL_ERR_STATE
    assert lock.candidate_pass() == ffi.NULL
    settle(guest, lock)
    assert (lock.request(), lock.status().session) == (lib.TNL_REQUEST_AUTHORIZE, 0)
    assert lock.candidate_pass().terms.serial == 7
    assert lock.refusal("ask_for_pass") == lib.TNL_ERR_STATE
    lock.authorize(True)
    settle(guest, lock)
    assert (lock.terms().serial, lock.status().sleep_ms) == (7, 1000)
    assert guest.status().state == lib.TNL_OPEN


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("by_pass", [True, False])
def test_a_pass_earns_no_resumption_even_for_a_pinned_key(by_pass, order):
    def chain(*features):
        first, second = features[::order]
        kept.append(ffi.new("tnl_feature *", second))
        return ffi.new("tnl_feature *", (*first, kept[-1]))

    kept = []
    showing = chain((lib.feature_pass, SHOWN), (lib.feature_resumption_initiator, ffi.NULL))
    taking = chain((lib.feature_guests, GUESTS), (lib.feature_resumption_responder, ffi.NULL))
    guest, lock = asking(showing, features=taking)
    if by_pass:
        lock.ask_for_pass()
        settle(guest, lock)
    lock.authorize(True)
    settle(guest, lock)
    assert guest.status().state == lock.status().state == lib.TNL_OPEN
    issues = lock.request() == lib.TNL_REQUEST_ISSUE_RESUMPTION
    assert (issues, lock.terms() != ffi.NULL) == (not by_pass, by_pass)


def test_a_pass_that_is_revoked_during_the_decision_displaces_nobody():
    guests = ffi.new("tnl_guests *", (ISSUERS, 2, NAMES, 1, _revoked := ffi.new("uint32_t *", 7)))
    owner, lock = asking(ffi.NULL, features=ffi.new("tnl_feature *", (lib.feature_guests, guests)))
    lock.authorize(True)
    settle(owner, lock)
    guest = Channel(INITIATOR, send_key=True, features=SHOWING, boot_counter=1)
    guest.start()
    settle(guest, lock)
    lock.ask_for_pass()
    settle(guest, lock)
    guests.revoked_count = 1
    lock.authorize(True)
    settle(guest, lock)
    assert (guest.status().error, guest.status().session) == (lib.TNL_ERR_PASS_REVOKED, 0)
    assert (lock.status().state, lock.status().session) == (lib.TNL_OPEN, 1)


def test_without_the_feature_nobody_can_be_asked():
    _, lock = asking(features=ffi.NULL)
    assert lock.refusal("ask_for_pass") == lib.TNL_ERR_STATE
    assert lock.candidate_pass() == ffi.NULL


def test_a_candidate_that_cannot_be_asked_is_refused():
    guest, lock = asking(private_first_release=True)
    assert lock.ask_for_pass() == lib.TNL_OK
    settle(guest, lock)
    assert (lock.status().error, lock.status().session) == (lib.TNL_ERR_REFUSED, 0)


def test_a_wake_cannot_be_asked():
    visit, store = Visit(), tinlatch.Resumptions()
    keys, settings = visit.keys, (visit.link, visit.options)
    peers = {"owner": keys.client.public_key}
    calling = tinlatch.Config.initiator(
        keys.client, keys.server.public_key, *settings, resumption=True
    )
    taking = tinlatch.Config.responder(
        keys.server, peers, *settings, guests=visit.guests, authorize=True, resumption=True
    )
    visit.client, visit.server = visit._started(calling), visit._started(taking)
    assert visit.settle().server.authorize(keys.client.public_key, True)
    store.answer(visit.settle().server, 0)
    stored = visit.settle().client.resumption
    visit.client = tinlatch.Channel(calling)
    visit.client.wake(stored)
    visit.output(visit.client)
    assert visit.client.resumption_stored(visit.client.resumption, True)
    store.answer(visit.settle().server, 0)
    assert visit.settle().server._calls.ask_for_pass()
    visit.output(visit.server)
    lock = visit.poll(visit.server)
    assert (type(lock.error), lock.session) == (tinlatch.RefusedError, 1)


def test_a_pairing_proves_no_key_and_so_cannot_be_asked():
    phone = Channel(INITIATOR, "cpace_pairing")
    lock = Channel(RESPONDER, "cpace_pairing", features=TAKING)
    lib.tnl_guard_open_pairing(lock.config.pointer.guard, 60_000)
    phone.start(), lock.start()
    while lock.request() != lib.TNL_REQUEST_AUTHORIZE:
        settle(phone, lock)
        assert lock.request() or lib.TNL_OK in (phone.password(RIGHT), phone.authorize(True))
    assert lock.ask_for_pass() == lib.TNL_OK
    settle(phone, lock)
    assert (lock.status().error, lock.status().session) == (lib.TNL_ERR_REFUSED, 0)


def test_a_visit_that_has_expired_leaves_nothing_to_the_next_caller():
    guest, lock = asking()
    lock.ask_for_pass()
    settle(guest, lock)
    lock.status(), lock.status(200_000), lock.status(200_001)
    guest = Channel(INITIATOR, send_key=True)
    guest.start()
    while carry(guest, lock, 200_001) + carry(lock, guest, 200_001):
        pass
    assert (lock.request(), lock.candidate_pass()) == (lib.TNL_REQUEST_AUTHORIZE, ffi.NULL)


@pytest.mark.parametrize(
    ("role", "kind", "settings", "fields"),
    [
        (RESPONDER, "pass", (SIGNED, len(SIGNED)), {"send_key": True}),
        (INITIATOR, "pass", (SIGNED, len(SIGNED)), {}),
        (INITIATOR, "pass", (SIGNED, 216), {"send_key": True}),
        (INITIATOR, "pass", (ffi.NULL, 1), {"send_key": True}),
        (INITIATOR, "pass", None, {}),
        (INITIATOR, "guests", GUESTS, {}),
        (RESPONDER, "guests", None, {}),
    ],
    ids=range(7),
)
def test_an_unsound_configuration_is_refused(role, kind, settings, fields):
    kept = ffi.new("tnl_shown_pass *", settings) if type(settings) is tuple else settings
    feature = ffi.new("tnl_feature *", (getattr(lib, f"feature_{kind}"), kept or ffi.NULL))
    assert lib.tnl_channel_size(Config(role, **fields).pointer) > 0
    assert lib.tnl_channel_size(Config(role, features=feature, **fields).pointer) == 0


def test_a_pass_by_itself():
    found, job = ffi.new("tnl_pass *"), ffi.new("tnl_ed25519_job **")
    memory = ffi.new("uint8_t[]", lib.TNL_ED25519_JOB_SIZE)

    def check(size=lib.TNL_ED25519_JOB_SIZE):
        status = lib.tnl_pass_check_init(job, memory, size, found, ISSUERS, 2)
        return status or lib.tnl_pass_check_work(job[0], 10_000)

    assert lib.tnl_pass_read(ffi.NULL, SIGNED, len(SIGNED), 1) == lib.TNL_ERR_ARGUMENT
    assert lib.tnl_pass_read(found, ffi.NULL, 0, 1) == lib.TNL_ERR_ARGUMENT
    assert lib.tnl_pass_read(found, SIGNED, len(SIGNED), 2) == lib.TNL_ERR_PASS_FORM
    assert not any(bytes(ffi.buffer(found)))
    assert (check(), lib.tnl_pass_is_for(found, b"")) == (lib.TNL_ERR_PASS_FORM, False)
    assert lib.tnl_pass_read(found, SIGNED, len(SIGNED), 1) == lib.TNL_OK
    assert (check(), check(10)) == (lib.TNL_OK, lib.TNL_ERR_SIZE)
    found.terms.rights = 1
    assert check() == lib.TNL_ERR_PASS_SIGNATURE
    found.key = ffi.NULL
    assert check() == lib.TNL_ERR_PASS_FORM
