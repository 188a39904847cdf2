"""The scenarios of the C files here, and the ways to run one."""

import struct
import subprocess
from functools import lru_cache

from elftools.elf.elffile import ELFFile

from lab.emulators import avr, machine, msp430_trace, trace
from lab.emulators.user_mode import Words
from tests.models.edwards import to_int
from tests.secrets import builds
from tests.support.samples import sample

JULIA = ("julia", "julia_combs", "julia1", "julia1_combs")
LAYERS = ("noise_xx", "noise_sha512", "noise_blake2s", "disco_nk", "disco_keccak")
LEGACY = ("x19119", "sp160", "ff256")
PASSWORD = ("pace", "cpace", "pace_pairing", "cpace_pairing")
FAMILIES = ("julia", "noise_blake2s", "disco_nk", "cpace")
# Beyond a core that is short of memory.
LARGE = (
    *("life julia_mlkem", "refresh julia_mlkem", "life pqnoise", "guest julia", "guest noise_xx"),
    *("endpoint julia", "endpoint disco_nk", "endpoint cpace_pairing", "endpoint_cancel julia"),
    "wake noise_xx",
)

# Each is a scenario and a case.
ALL = (
    *(f"life {case}" for case in (*JULIA, *LAYERS, "disco_ik", *LEGACY, *PASSWORD)),
    *(f"failure {case}" for case in FAMILIES),
    *(f"transport {case}" for case in ("noise_sha512", "disco_nk", "disco_keccak")),
    *("refresh julia1_combs", "cancel julia", "cancel noise_xx", "bare_cancel julia"),
    *("rotation julia", "voucher julia", "wake julia"),
    *(
        "primitives pace",
        "symmetric pace",
        "legacy_primitives pace",
        "mlkem512 pace",
        "mlkem768 pace",
    ),
    *LARGE,
)
LARGE_GROUPS = ("life ffdhe2048", "life rfc5114")  # on the host only
DEPARTURES = ("endpoint_departure julia", "endpoint_departure noise_xx")  # likewise
SHORT_OF_MEMORY = ("msp430", "avr")
# Unrolled, this file alone takes 19 kB, which these two runs cannot spare. Other runs cover it.
NO_ROOM = {
    (builds.Build("msp430", "clang", "-O3"), run): ("curve/scalar.c",)
    for run in ("voucher julia", "wake julia")
}


def symbols(run):
    scenario, case = run.split()
    return f"scenario_{scenario}", f"case_{case}"


def under_valgrind(variant, runs, *flags):
    """Memcheck's complaints, or an empty string."""
    command = ["valgrind", "--quiet", "--error-exitcode=2", builds.program(variant, *flags)]
    command += [name for run in runs for name in symbols(run)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=1800)
    return done.stderr or "no output" if done.returncode else ""


def _entries(log):
    at = 0
    while (head := struct.unpack_from("<2I", log, at))[0]:
        yield head[0], struct.unpack_from(f"<{head[1]}I", log, at + 8)
        at += 8 + 4 * head[1]


def _text_at(path, address):
    with path.open("rb") as file:
        elf = ELFFile(file)
        address += avr.RAM_IN_ELF if elf["e_machine"] == "EM_AVR" else 0
        file.seek(next(elf.address_offsets(address)))
        return file.read(80).split(b"\0")[0].decode()


_tracer = lru_cache(maxsize=1)(trace.Tracer)


def _play(core, path, run, seed):
    """The emulator, what the run's timing shows, and its log."""
    if core in machine.METERED:
        emulator = _tracer(path, machine.METERED[core])
        emulator.take()
    else:  # a new one, so that each run meets the same noise in its registers
        emulator = machine.COUNTED.get(core, msp430_trace.Tracer)(path)
    measure = emulator.call if core in machine.METERED else emulator.measure
    scenario, case = (emulator.symbols[name] for name in symbols(run))
    log = Words(4 * (600 if core in SHORT_OF_MEMORY else 200_000))
    measure("prepare", case, seed)
    result = measure("play", scenario, log, len(log) // 4)
    assert result.value == 0, f"{run} went wrong on line {result.value}"
    if core in machine.METERED:
        timing = emulator.take()
    elif core == "msp430":
        timing = emulator.trace
    else:
        timing = result.pc_hash, result.memory_hash
    return emulator, timing, list(_entries(log))


def compare(variant, run, *flags):
    """Runs with two sets of secrets. Returns where the traces part, or None, and a line for each
    thing that is left different."""
    if variant.core in SHORT_OF_MEMORY:
        roots = (f"-Wl,-u,{name}" for name in ("prepare", "play", *symbols(run)))
        flags = (*flags, "-Wl,--gc-sections", *roots, "-Wl,--defsym=ram_start=0x210")
    programs = builds.programs_that_fit(variant, *flags, as_shipped=NO_ROOM.get((variant, run), ()))
    findings = [_compare(variant, run, path) for path in programs]
    leaks, left = zip(*findings, strict=True)
    return next(filter(None, leaks), None), [line for lines in left for line in lines]


def _compare(variant, run, path):
    # Other seeds in every test, since one pair misses a leak of one bit half of the time.
    seeds = (to_int(sample((str(variant), run, side), 4)) for side in range(2))
    (emulator, one, log), (_, other, other_log) = (
        _play(variant.core, path, run, seed) for seed in seeds
    )
    assert log
    leak = None
    if one != other:
        leak = emulator.difference(one, other) if variant.core in machine.METERED else "a trace"
    left = {}
    for (label, words), (_, others) in zip(log, other_log, strict=True):
        if words != others:
            offsets = {4 * at for at, word in enumerate(words) if word != others[at]}
            left.setdefault(_text_at(path, label), set()).update(offsets)
    return leak, [f"{label}: offsets {sorted(offsets)}" for label, offsets in left.items()]
