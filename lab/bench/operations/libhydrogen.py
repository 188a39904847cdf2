"""libhydrogen: its X25519, and a handshake in its Noise XX variant."""

from __future__ import annotations

from lab.bench import known
from lab.bench.crates import Crate
from lab.bench.model import Core, Measurement, check, one_call, total
from lab.bench.peer import Peer, benchmark, call_benchmark

CRATE = Crate(
    "libhydrogen-sys", "0.9.5", "f95cae0585491c3c316c4c007cf1c8d8b09a34afd865cc83cc51dd56cc6138aa"
)
# It has no port for a bare core. RIOT's asks only for random_bytes, which here may repeat.
RANDOM = "#define random_bytes(out, size) memset(out, 7, size)\n"
GLUE = """
#include "hydrogen.c"
int x25519(uint8_t *shared, const uint8_t *secret, const uint8_t *peer)
{
    return hydro_x25519_scalarmult(shared, secret, peer, 1);
}
int state_size(void) { return sizeof(hydro_kx_state); }
"""
LIBHYDROGEN = Peer(
    CRATE, "libhydrogen", (), ("-I.", "-DRIOT_VERSION"), {"random.h": RANDOM, "glue.c": GLUE}
)


def handshake(core: Core) -> Measurement:
    """The costlier party, with the making of its ephemeral."""
    steps = [f"hydro_kx_xx_{step}" for step in (1, 2, 3, 4)]
    _, flash = LIBHYDROGEN.load(core, *steps)
    program, _ = LIBHYDROGEN.load(core, "hydro_kx_keygen", "state_size", *steps)
    size = program.call("state_size").value
    state, static, keys, peer = ([bytearray(n), bytearray(n)] for n in (size, 64, 64, 32))
    for pair in static:
        program.call("hydro_kx_keygen", pair)
    first, second, third = (bytearray(128) for _ in range(3))
    costs = [
        program.call(steps[0], state[0], first, 0),
        program.call(steps[1], state[1], second, first, 0, static[1]),
        program.call(steps[2], state[0], keys[0], third, peer[0], second, 0, static[0]),
        program.call(steps[3], state[1], keys[1], peer[1], third, 0),
    ]
    check(not any(cost.value for cost in costs), "each of libhydrogen's steps succeeds")
    check(any(keys[0]) and keys[0] == keys[1][32:] + keys[1][:32], "libhydrogen's keys agree")
    cost = max(total(costs[0::2]), total(costs[1::2]), key=lambda cost: cost.ticks)
    return one_call(core, cost, flash, size)


BENCHMARKS = [
    call_benchmark("libhydrogen_x25519", lambda _: LIBHYDROGEN, "x25519", known.x25519),
    benchmark("libhydrogen_xx", "Peers", handshake),
]
