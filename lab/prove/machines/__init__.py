"""Spin searches the runs of renewal, pairing and wakes: see docs/proofs/machines.md.

The models are the link, the storage and the applications. The channels in them are the real core,
which `node.c` loads for each step. `spin` builds and runs a model, and `tables` ties it to the
core's tables of transitions.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lab.prove._claim import Claim, planted
from lab.prove.machines import tables
from lab.prove.machines.spin import search
from tests.support.planted import REPEATED_NONCE, Fault

# The VARIANT of renewal.pml is its number of changes. These are those of wakes.pml.
RESTORING_IS_NO_EXCUSE, STORE_DOES_NOT_COMPARE = 1, 2

# The model, the number of faults in a run, and the variant.
QUICK_SEARCHES = {
    "renewal/one_change/one_fault": ("renewal", 1, 1),
    "pairing/one_fault": ("pairing", 1, 0),
    "wakes/one_fault": ("wakes", 1, 0),
}
LONG_SEARCHES = {
    "renewal/two_changes/one_fault": ("renewal", 1, 2),
    "renewal/one_change/two_faults": ("renewal", 2, 1),
    "pairing/two_faults": ("pairing", 2, 0),
    "wakes/two_faults": ("wakes", 2, 0),
}

# Each with the search that must find it, and the rule that it breaks.
FAULTS = {
    "renewal/counter_repeats": (("renewal", 0, 1), "no nonce twice", REPEATED_NONCE),
    "renewal/keeps_old_key": (
        ("renewal", 0, 1),
        "no nonce twice",
        Fault(
            "record/record.c",
            "move_key(&records->send, &records->next_send);\n        records->send_phase",
            "records->send_phase",
        ),
    ),
    "renewal/takes_duplicates": (
        ("renewal", 1, 1),
        "no message twice",
        Fault("link/window.c", "(uint16_t)(sequence - window->base);", "0 * sequence;"),
    ),
    "renewal/asks_only_once": (
        ("renewal", 1, 1),
        "the sides meet in time",
        Fault("channel/renew.c", "session->signals |= session->wanted;", ""),
    ),
    "renewal/rekey_never_ends": (
        ("renewal", 0, 1),
        "no cycle",
        Fault("channel/renew.c", "sending ? TNL_REKEY_RECEIVE", "sending ? TNL_REKEY_SEND"),
    ),
    "renewal/next_keys_differ": (
        ("renewal", 0, 1),
        "the session gets new keys",
        Fault(
            "channel/renew.c",
            "&records->send : &records->receive",
            "&records->send : &records->send",
        ),
    ),
    "renewal/table_lacks_hello": (
        ("renewal", 0, 1),
        "the sides meet in time",
        Fault("channel/stages.c", "{TNL_STAGES_TAKING_HELLO,", "{TNL_STAGE_REFUSED,"),
    ),
    "pairing/guess_is_free": (
        ("pairing", 0, 0),
        "each guess is counted first",
        Fault("suites/password/password.c", "status = tnl_guard_store(config->guard);", ""),
    ),
    "pairing/client_does_not_pin": (
        ("pairing", 0, 0),
        "the client pins first",
        Fault(
            "suites/password/password.c",
            "handshake->next = TNL_NEXT_AUTHORIZE;",
            "if (!tnl_is_initiator(config)) handshake->next = TNL_NEXT_AUTHORIZE;",
        ),
    ),
    "pairing/window_stays_open": (
        ("pairing", 1, 0),
        "the device pins once",
        Fault("suites/password/password.c", "tnl_guard_open_pairing(config->guard, 0);", ""),
    ),
    "pairing/refusal_closes_window": (
        ("pairing", 1, 0),
        "pairing ends only with both pins",
        Fault("suites/password/password.c", "stood && accept", "stood"),
    ),
    "wakes/ignores_the_store": (
        ("wakes", 1, 0),
        "no message twice",
        Fault("resumption/store.c", "waking != NULL && written", "waking != NULL"),
    ),
    "wakes/wake_is_not_fresh": (
        ("wakes", 1, 0),
        "no nonce twice",
        Fault(
            "resumption/wake.c", "PRF, waking->nonce, sizeof waking->nonce", "PRF, waking->nonce, 0"
        ),
    ),
    "wakes/table_lacks_fallback": (
        ("wakes", 1, 0),
        "the device resumes again",
        Fault("resumption/progress.c", "AT(STORING) | AT(WAKING)", "AT(STORING)"),
    ),
}


def holds(model: str, faults: int, variant: int) -> str:
    found = search(model, faults, variant)
    return f"{found.states:,} states, {len(found.transitions)} transitions of the core"


def holds_and_follows_tables(model: str, faults: int, variant: int) -> str:
    found = search(model, faults, variant)
    return f"{found.states:,} states, and the {tables.check_taken(model, found)} listed transitions"


def claims() -> Iterator[Claim]:
    yield Claim("tables", tables.compare)
    for name, bounds in QUICK_SEARCHES.items():
        yield Claim(name, partial(holds_and_follows_tables, *bounds))
    for name, bounds in LONG_SEARCHES.items():
        yield Claim(name, partial(holds, *bounds))
    for name, (bounds, rule, fault) in FAULTS.items():
        yield planted(name, partial(search, *bounds, fault), rule)
    # These two are faults of the application's store, and not of the core.
    careless = partial(search, "wakes", 1, STORE_DOES_NOT_COMPARE)
    yield planted("wakes/store_does_not_compare", careless, "no message twice")
    restored = partial(search, "wakes", 2, RESTORING_IS_NO_EXCUSE)
    yield planted("wakes/store_goes_back", restored, "no message twice")
