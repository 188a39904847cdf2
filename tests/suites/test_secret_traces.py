"""Different secrets run the same instructions and touch the same addresses, on both Arm cores.

From one run to the next every key, ephemeral, payload and message changes, and so does all that is
derived from them. Only what is public by its shape stays: sizes, the peer's place in the list,
and a link that escapes nothing.
"""

from dataclasses import replace

import pytest

from lab.build import ROOT
from lab.emulators import machine
from tests.models import julia
from tests.models.edwards import to_int
from tests.support import c_channel, c_handshake
from tests.support.c_channel import OK, Conversation, State
from tests.support.samples import pair, sample
from tests.support.traces import difference, load

LEAKS = ROOT / "tests" / "harness" / "leaks.c"


@pytest.fixture(params=machine.ARM_CORES)
def arm(request):
    return request.param


@pytest.fixture
def seeds(request):
    """Each test has its own two, since one pair misses a leak of one bit half of the time."""
    return [to_int(sample((request.node.name, run), 4)) for run in range(2)]


@pytest.mark.parametrize(
    ("function", "finding"),
    [
        ("leaky_branch", "a branch in leaky_branch"),
        ("leaky_address", "an address in leaky_address"),
        ("leaky_after_an_excused_call", "an address in leaky_after_an_excused_call"),
        ("excused", "None"),
    ],
)
def test_planted_leaks(arm, function, finding):
    core = load(arm, LEAKS)
    assert str(difference(core, lambda n: core.call(function, n), 0, 1)).startswith(finding)


def test_the_low_bits_of_a_misaligned_read_are_seen():
    core = load("cortex-m4", LEAKS)
    found = difference(core, lambda n: core.call("leaky_misalignment", n), 1, 2)
    assert str(found).startswith("an address in leaky_misalignment")


def test_an_access_in_an_it_block_is_seen_and_changes_nothing():
    core, meter = load("cortex-m4", LEAKS), machine.load("cortex-m4", LEAKS).meter
    assert difference(core, lambda n: core.call("leaky_it_block", n), 1, 0)
    assert core.call("leaky_it_block", 1) == 3
    assert meter.call("leaky_it_block", 1, trace_memory=True).value == 3


@pytest.mark.parametrize("form", ["stranger", "table"])
@pytest.mark.parametrize("role", ["initiator", "responder"])
@pytest.mark.parametrize("suite", julia.SUITES)
def test_handshakes(arm, suite, role, form, seeds):
    core = load(arm, c_handshake.HARNESS)
    options = dict.fromkeys(("prepared", "table", "combs"), form == "table")

    def handshake(number):
        first, second = pair(suite, number, sample(number, 20))
        if form == "stranger":
            first = replace(first, peers=(), send_key=True, admit_strangers=True)
            second = replace(second, peers=(), admit_strangers=True)
        ephemeral = sample(f"e{number}")
        if role == "initiator":
            ours = c_handshake.Initiator(core, first, None, seed=number, **options)
            parties = ours, julia.Responder(second, ephemeral)
        else:
            ours = c_handshake.Responder(core, second, None, seed=number, **options)
            parties = julia.Initiator(first, ephemeral), ours
        julia.run(*parties, sample(f"request{number}", 20), sample(f"reply{number}", 20))
        assert parties[0].binding == parties[1].binding

    assert difference(core, handshake, *seeds) is None


@pytest.mark.parametrize(("suite", "role"), [("julia", "responder"), ("julia1", "initiator")])
def test_a_channel_with_its_records_and_new_keys(arm, suite, role, seeds):
    core = load(arm, c_channel.HARNESS)

    def session(number):
        talk = Conversation(core, role, pair(suite, number), "packet", 200)
        talk.open()
        for ask in (talk.model.rekey, talk.model.refresh, talk.model.close):
            message = sample(f"message{number}", 45)
            assert talk.send(message) == OK
            talk.model.send(message)
            # A forgery, wrong in another byte of its tag each time.
            forged = bytearray(talk.model.output[0])
            forged[-1 - 15 * seeds.index(number)] ^= 1
            talk.model.output.insert(0, bytes(forged))
            talk.settle()
            assert talk.delivered[-1] == talk.model.inbox.delivered[-1] == message
            ask()
            talk.settle()
        assert (talk.model.renewals, talk.state, talk.delivered[-1]) == (2, State.OPEN, None)

    assert difference(core, session, *seeds) is None
