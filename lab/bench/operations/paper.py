"""Tables 2 and 3 of Lundberg and Feljan, "Julia: Fast and Secure Key Agreement for IoT Devices"."""

from __future__ import annotations

from functools import cache

from nacl import bindings

from lab.bench import known
from lab.bench.cores.host import HOST
from lab.bench.model import HARNESS, Benchmark, Core, Figures, Measurement, Program, check, sample
from lab.bench.operations.julia import identity

TABLE2 = "The Julia paper's table 2"
TABLE3 = "The Julia paper's table 3"

T = sample("t", 16) + b"\x01"  # 129 bits, as t1 + t2 may have


def _group(program: Program) -> tuple[int, int]:
    """The costs of t*S and of adding E. The sum checks both."""
    key, prepared, e = identity("responder")[32:64], identity("responder")[64:96], known.point("e")
    multiple = bindings.crypto_scalarmult_ed25519_noclamp(T.ljust(32, b"\0"), key)
    u = bindings.crypto_sign_ed25519_pk_to_curve25519(bindings.crypto_core_ed25519_add(multiple, e))
    multiply = program.call("bench_multiply", T, key, prepared)
    return multiply.ticks, known.computes(program, "bench_add", u, e).ticks


def _scalar(program: Program) -> int:
    k, inputs = bytearray(32), (T, sample("s"), sample("e"))
    cost = program.call("tnl_scalar_for_ladder", k, *inputs)
    found, t, s, e = (int.from_bytes(value, "little") for value in (k, *inputs))
    check((found**2 - (t * s + e) ** 2) % known.ORDER == 0, "k is t*s + e, but for its sign")
    return cost.ticks


def _hash(program: Program) -> int:
    digest = bytearray(32)
    HOST.load(HARNESS / "paper.c").call("bench_hash", digest, sample("data"))
    check(any(digest), "the host gives a digest")
    return known.computes(program, "bench_hash", bytes(digest), sample("data")).ticks


@cache
def table2(core: Core) -> Figures:
    """One function of ours does both IMUL and IADD, so its cost is all under imul."""
    program = core.load(HARNESS / "paper.c")
    short, add = _group(program)
    return {
        "smul": known.x25519(program, "tnl_x25519").ticks,
        "short_smul": short,
        "gadd": add,
        "imul": _scalar(program),
        "hash": _hash(program),
    }


def table3(costs: Figures) -> Measurement:
    """The paper's two sums; and JKA's again with the short t*S, where there is one."""
    rest = costs["gadd"] + costs["imul"] + 2 * costs.get("iadd", 0) + 2 * costs["hash"]
    noise, jka = 3 * costs["smul"], 2 * costs["smul"] + rest
    figures = {"noise_xx": noise, "jka": jka, "relative": round(jka / noise, 3)}
    if "short_smul" in costs:
        short = costs["smul"] + costs["short_smul"] + rest
        figures |= {"jka_short": short, "relative_short": round(short / noise, 3)}
    return Measurement(figures)


BENCHMARKS = [
    Benchmark("paper_table2", TABLE2, lambda core: Measurement(table2(core))),
    Benchmark("paper_table3", TABLE3, lambda core: table3(table2(core))),
]
