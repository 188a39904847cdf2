"""A device that has lost its RAM reports 8 bytes, by resumption."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from lab.bench import channel
from lab.bench.model import HARNESS, Benchmark, Core, Cost, Measurement, check, sample, total
from lab.bench.operations.julia import SUITES
from lab.bench.pair import OPEN, UNLIMITED, Option, Pair, Party, Setup

READING = sample("reading", 8)
CONFIRMED, RESUMED = 1, 2  # from tinlatch.h and resumption.h
DEVICE_SYMBOLS = (
    "tnl_feature_resumption_initiator",
    "tnl_channel_wake",
    "tnl_channel_resumption",
    "tnl_channel_resumption_stored",
    "tnl_channel_wake_outcome",
    "tnl_channel_is_resumed",
)


@dataclass(frozen=True)
class Wake:
    calls: list[tuple[str, Cost]]  # all of the device's, from init until the confirmation
    sent: list[bytes]  # by the device
    received: list[bytes]
    ram: Counter[str]

    @property
    def cost(self) -> Cost:
        return total(cost for _, cost in self.calls)


def run_wake(core: Core, budget: int = UNLIMITED) -> Wake:
    """A full handshake leaves each end a resumption. Then both restart, and the device wakes."""
    suite = SUITES["julia"]
    program = suite.load(core, HARNESS / "wake.c")
    setup = Setup("datagram", options=Option.EARLY_DATA, feature="bench_add_resumption")

    def boot(setup: Setup) -> Pair:
        def answer(function: str) -> Callable[[Party], object]:
            return lambda party: party.price(function, party.channel)

        pair = Pair(program, suite, setup)
        pair.initiator.answer = answer("bench_store_on_device")
        pair.responder.answer = answer("bench_store_on_server")
        return pair

    pair = boot(setup)
    pair.precompute()
    pair.handshake()
    pair.run(lambda: True)

    pair = boot(replace(setup, seed=1, budget=budget))
    device, server = pair.parties
    server.call("start")
    device.price("bench_wake", device.channel)
    device.call("send", READING, len(READING), 0)
    for party, other in ((device, server), (server, device), (device, server)):
        party.run(other.inbox, until_open=False)
    check(device.call("outcome", 1) == CONFIRMED, "the reading is confirmed")
    calls = [call for call in device.calls if call[0] != "size"]  # firmware has a macro for that
    check(pair.all_in(OPEN) and server.received == [READING], "it has arrived")
    check(device.call("wake_outcome") == RESUMED, "the session is resumed")
    check(len(device.sent) == len(server.sent) == 1, "one packet has gone each way")
    ram = Counter(
        channel=device.memory_size,
        other=program.call("bench_other_ram").value,
        stack=max(cost.stack for _, cost in calls),
    )
    return Wake(calls, device.sent, server.sent, ram)


def added_flash(core: Core) -> Counter[str]:
    """What a device links for resumption, over all of the row julia."""
    suite = SUITES["julia"]
    return channel.flash(core, suite, *DEVICE_SYMBOLS) - channel.flash(core, suite)


def measure(core: Core) -> Measurement:
    wake, flash = run_wake(core), added_flash(core)
    longest = channel.longest_calls(run_wake(core, budget=1).calls)
    figures = {
        core.unit: wake.cost.ticks,
        "flash": flash.total(),
        "ram": wake.ram.total(),
        "slice": max(longest.values()),
    }
    profiles = {core.unit: wake.cost.profile, "flash": flash, "ram": wake.ram, "slice": longest}
    return Measurement(dict(figures), profiles)


def runs_on(core: Core) -> bool:
    return core.name.startswith("cortex-m")


BENCHMARKS = [Benchmark("wake", "Waking with the RAM lost", measure, runs_on)]
