"""The gateway command, with a simulated fleet on loopback."""

from __future__ import annotations

import sys

from lab.bench.model import Benchmark, Core, Measurement, UnavailableError, only

FLEET = 100_000


def gateway(core: Core) -> Measurement:
    if sys.platform != "linux":
        raise UnavailableError("the gateway's figures, which are read from Linux's /proc")
    from lab.bench import load  # The other benchmarks do without the Python package.

    return Measurement(load.figures(FLEET))


BENCHMARKS = [Benchmark("gateway", "The gateway", gateway, only("host"))]
