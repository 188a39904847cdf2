"""A Julia channel from the library as SMALL=1 builds it."""

from __future__ import annotations

from dataclasses import replace

from lab import build
from lab.bench import channel
from lab.bench.cores.cortex_m import CortexM
from lab.bench.model import Benchmark, Core, Figures, Measurement, only
from lab.bench.operations.julia import SUITES
from lab.bench.pair import Setup

CALLS = ("init", "start", "work", "input", "output", "poll", "send", "recv", "close")


def measure(core: Core) -> Measurement:
    """The handshake takes constant time, so one run stands for nine."""
    assert isinstance(core, CortexM)
    core, suite = replace(core, target=core.target + build.SMALL), SUITES["julia"]
    online, whole = channel.costlier([channel.handshake(suite.load(core), suite, Setup())])
    linked = core.flash("tnl_suite_julia", "tnl_link_stream", *(f"tnl_channel_{n}" for n in CALLS))
    figures: Figures = {
        "cycles": online.ticks,
        "total_cycles": whole.ticks,
        "flash": linked.total(),
        "full_flash": channel.flash(core, suite).total(),
    }
    return Measurement(figures, {"total_cycles": whole.profile, "flash": linked})


BENCHMARKS = [
    Benchmark("julia_small", "The small build", measure, only("cortex-m0plus", "cortex-m4"))
]
