"""On each emulated core, two runs with different secrets have one trace, and leave the same stack
after every call and the same memory at every stage."""

import pytest

from lab.emulators import machine
from tests.secrets import builds, runs
from tests.secrets.builds import Build

QUICK = {
    "cortex-m0": (
        "symmetric pace",
        "life julia",
        "cancel julia",
        "mlkem512 pace",
        "endpoint_cancel julia",
    ),
    "cortex-m4": (
        "life noise_blake2s",
        "life cpace",
        "failure disco_nk",
        "bare_cancel julia",
        "endpoint julia",
        "guest julia",
        "rotation julia",
        "wake julia",
    ),
    "msp430": ("life julia_combs", "voucher julia", "wake julia"),
    "rv32": ("life disco_keccak", "transport disco_nk"),
    "cortex-m33": ("cancel julia",),
    "xtensa": ("life julia", "life noise_sha512", "life cpace"),
    "or1k": ("life sp160", "failure cpace"),
}
OTHER_ARITHMETIC = ("legacy_primitives pace", "mlkem512 pace")
# These take seconds for each X25519, so they run these as shipped and the primitives otherwise.
SLOW = {
    "avr": ("life julia_combs", "life cpace", "transport noise_sha512", *OTHER_ARITHMETIC),
    "rv32i": (*(f"life {case}" for case in runs.FAMILIES), *OTHER_ARITHMETIC),
    "cortex-m0-c": ("cancel julia", "mlkem512 pace"),
}


def chosen(variant):
    if not builds.FULL:
        return QUICK[variant.target]
    if variant.target in builds.SMALL:  # only their field arithmetic is their own
        return "life julia", "life cpace", "life noise_blake2s", "cancel julia", "primitives pace"
    if variant.target in SLOW:
        return SLOW[variant.target] if variant == Build(variant.target) else ("primitives pace",)
    if variant.core in runs.SHORT_OF_MEMORY:
        return [run for run in runs.ALL if run not in runs.LARGE]
    return runs.ALL


@builds.over("variant", map(Build, QUICK), builds.everywhere(*machine.EMULATED, *machine.FURTHER))
def test_nothing_depends_on_the_secrets(variant):
    results = {run: runs.compare(variant, run) for run in chosen(variant)}
    assert {run: result for run, result in results.items() if result != (None, [])} == {}


@pytest.mark.parametrize("target", machine.EMULATED)
def test_a_planted_branch_shows(target):
    leak, _ = runs.compare(Build(target), "cancel julia", "-Wl,--wrap=tnl_is_zero")
    assert leak.startswith(("a branch in __wrap_tnl_is_zero", "a trace"))


@pytest.mark.parametrize(
    ("replaced", "run", "finding"),
    [
        ("tnl_records_begin", "life disco_nk", "a channel after its handshake"),
        ("tnl_wipe_stack_of_work", "cancel julia", "a wipe in the middle of work"),
        ("tnl_wipe_stack_of_work", "endpoint_cancel julia", "an endpoint's wipe in the middle"),
    ],
)
def test_a_planted_leftover_shows(replaced, run, finding):
    _, left = runs.compare(Build("cortex-m4"), run, f"-Wl,--wrap={replaced}")
    assert any(line.startswith(finding) for line in left)
