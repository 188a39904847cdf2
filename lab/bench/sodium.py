"""The host's own libsodium, with whatever assembly it picks for this processor."""

from __future__ import annotations

import ctypes.util
from functools import cache

from lab.bench import known
from lab.bench.cores.host import TimedProgram
from lab.bench.model import Cost, UnavailableError, check


@cache
def _library() -> TimedProgram:
    name = ctypes.util.find_library("sodium")
    if name is None:
        raise UnavailableError("libsodium is not installed")
    library = TimedProgram(name)
    check(library.call("sodium_init").value >= 0, "libsodium starts")
    return library


def x25519() -> Cost:
    return known.x25519(_library(), "crypto_scalarmult_curve25519")
