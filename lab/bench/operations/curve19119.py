"""X19119."""

from __future__ import annotations

from lab.bench.cores.host import HOST
from lab.bench.model import Benchmark, Core, Measurement, check, one_call, sample


def x19119(core: Core) -> Measurement:
    host, ours, theirs = HOST.load(), sample("ours", 24), sample("theirs", 24)
    our_key, their_key, shared, expected = (bytearray(24) for _ in range(4))
    host.call("tnl_x19119_public_key", our_key, ours)
    host.call("tnl_x19119_public_key", their_key, theirs)
    host.call("tnl_x19119", expected, theirs, our_key)
    cost = core.load().call("tnl_x19119", shared, ours, their_key)
    check(cost.value == 0 and shared == expected, "the host finds the same secret")
    return one_call(core, cost, core.flash("tnl_x19119"))


BENCHMARKS = [Benchmark("x19119", "Legacy groups", x19119)]
