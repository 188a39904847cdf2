"""Each end of today's core can take the place of that end in a recorded session."""

import hashlib

import pytest
from tinlatch import PASSWORD_SUITES

from lab.build import ROOT

from .transcripts import CASES, FOLDER, READINGS, SIDES, End

RECEIVED = {"client": [b"opened"], "device": [b"open ~}", *READINGS, b"bye"]}


def packets(case):
    lines = (FOLDER / f"{case}.txt").read_text(encoding="ascii").splitlines()
    return [(sender, bytes.fromhex(digits)) for sender, digits in map(str.split, lines)]


def replay(case, side, recorded):
    end = End(case, side)
    for number, (sender, packet) in enumerate(recorded, 1):
        if sender == side:
            assert end.output().hex() == packet.hex(), f"line {number}"
        else:
            end.input(packet)
    assert end.closed
    return end


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("case", CASES)
def test_a_recorded_session_replays(case, side):
    end = replay(case, side, packets(case))
    assert end.received == RECEIVED[side]
    assert end.channel.counters.renewed == (1 if case.split("-")[0] in PASSWORD_SUITES else 2)


@pytest.mark.parametrize("side", SIDES)
def test_a_changed_bit_is_noticed(side):
    (sender, first), *rest = packets("cpace")
    with pytest.raises(AssertionError):
        replay("cpace", side, [(sender, first[:-1] + bytes([first[-1] ^ 1])), *rest])


def test_no_recording_is_left_out():
    assert {path.stem for path in FOLDER.iterdir()} == set(CASES)


def test_the_published_vectors_keep_their_bytes():
    """They are generated, so a change to both the model and the core would otherwise pass."""
    digest = hashlib.sha256((ROOT / "tests" / "data" / "protocol.json").read_bytes()).hexdigest()
    assert digest == "34828c946c2a82e81ee5218f95238e8f12cb4fad8e8e368508533724cd510cde"
