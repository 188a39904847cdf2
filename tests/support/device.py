"""Firmware on an emulated core, in a live conversation with the same program on the host."""

from lab import build
from lab.bench import elf
from lab.emulators import machine
from lab.emulators.msp430 import Simulator
from tests.models import julia
from tests.support.jobs import junk
from tests.support.samples import sample

HARNESS = build.ROOT / "tests/harness/device.c"
SIMULATORS = {"msp430": Simulator, **machine.COUNTED}
# A suite's descriptor, the name of its sizes, and the public key of a secret.
SUITES = {
    "julia": ("tnl_suite_julia", "JULIA", julia.public_key),
    "julia1": ("tnl_suite_julia1", "JULIA1", julia.public_key),
}
INITIATOR, RESPONDER = 1, 2
MTU, MAX_MESSAGE = 20, 64
ENTRY_POINTS = ("device_boot", "device_wake", "device_send", "device_receive")


def device_program(target, suite):
    descriptor, name, _ = SUITES[suite]
    flags = (f"-DSUITE={descriptor}", f"-DSUITE_NAME={name}", *elf.keep_only(ENTRY_POINTS))
    return build.link(target, [HARNESS], flags)


class Firmware:
    """device.c on an emulated core, with the result of every call."""

    def __init__(self, target, suite):
        self.simulator, self.results = SIMULATORS[target](device_program(target, suite)), []

    def call(self, function, *arguments):
        self.results.append(self.simulator.measure(function, *arguments))
        return self.results[-1].value


def carry_packets(ends):
    """WakeOutcome the two ends in turn until both are silent. Returns an end's error, or 0."""
    packet, silent = b"", 0
    while silent < 2:
        out = bytearray(MTU)
        size = ends[0].call("device_wake", out, packet, len(packet), 0)
        if size < 0:
            return size
        packet, silent, ends = out[:size], 0 if size else silent + 1, ends[::-1]
    return 0


def connect(target, suite, role, label):
    """The firmware in this role, and the host build in the other, after their handshake."""
    ends = Firmware(target, suite), machine.Native(device_program("host", suite))
    secrets = [sample(f"{label} key {side}") for side in (0, 1)]
    keys = [SUITES[suite][2](secret) for secret in secrets]
    for side, its_role in enumerate((role, INITIATOR + RESPONDER - role)):
        noise = sample(f"{label} noise {side}")
        provisions = secrets[side] + keys[side] + keys[1 - side] + noise
        assert ends[side].call("device_boot", its_role, provisions) == 0
    assert carry_packets(ends) == 0
    return ends


def converse(target, suite, role, label):
    """The firmware, after a handshake and a message in each direction."""
    ends = connect(target, suite, role, label)
    for side, (sender, receiver) in enumerate((ends, ends[::-1])):
        message, received = sample(f"{label} message {side}", MAX_MESSAGE), junk(MAX_MESSAGE)
        assert sender.call("device_send", message, len(message)) == 0
        assert carry_packets(ends) == 0
        assert receiver.call("device_receive", received) == len(message)
        assert received == message
    return ends[0]
