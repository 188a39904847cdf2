"""X25519, key generation and sealing."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from lab.bench import known, sodium
from lab.bench.cores.host import HOST
from lab.bench.model import (
    HARNESS,
    Benchmark,
    Core,
    Cost,
    Measurement,
    check,
    median,
    one_call,
    sample,
)

HOST_RUNS = 301


def _measure(core: Core, run: Callable[[], Cost], symbol: str, memory: int = 0) -> Measurement:
    if core.emulated:
        return one_call(core, run(), core.flash(symbol), memory)
    return Measurement({core.unit: median(run() for _ in range(HOST_RUNS)).ticks})


def x25519(core: Core) -> Measurement:
    run = partial(known.x25519, core.load(), "tnl_x25519")
    if core.emulated:
        return _measure(core, run, "tnl_x25519")
    ours, theirs = map(
        median, zip(*((run(), sodium.x25519()) for _ in range(HOST_RUNS)), strict=True)
    )
    return Measurement({core.unit: ours.ticks, "ratio": round(ours.ticks / theirs.ticks, 3)})


def keygen(core: Core) -> Measurement:
    program, function = core.load(), "tnl_julia_public_key"
    return _measure(core, lambda: known.keygen(program, function), function)


def record(core: Core) -> Measurement:
    sealer, opener = (machine.load(HARNESS / "record.c") for machine in (core, HOST))
    key_size = sealer.call("bench_set_key", sample("key")).value
    opener.call("bench_set_key", sample("key"))
    message, nonce = sample("message", 16), sample("nonce", 4)

    def seal() -> Cost:
        data = bytearray(message + bytes(16))
        cost = sealer.call("bench_seal", data, nonce)
        check(data[:16] != message, "a record is encrypted")
        opened = opener.call("bench_open", data, nonce).value
        check(opened == 1 and data[:16] == message, "the host opens the record")
        return cost

    return _measure(core, seal, "tnl_cipher_xoodoo", key_size)


BENCHMARKS = [
    Benchmark(measure.__name__, "Primitives", measure, runs_on=lambda _: True)
    for measure in (x25519, keygen, record)
]
