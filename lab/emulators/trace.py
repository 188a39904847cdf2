"""Record the instructions that Cortex-M code runs and the addresses that it touches.

A call of a function with `vartime` in its name is left out, with all that it calls; that it was
called is not. Equal traces for different secrets are evidence of constant time, not a proof. An
instruction that an IT block skips shows only if it would have touched memory.
"""

from __future__ import annotations

import ctypes
import mmap
from array import array
from pathlib import Path

import unicorn
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile
from unicorn import arm_const
from unicorn.unicorn_py3.unicorn import uclib

from lab import build
from lab.emulators import machine
from lab.emulators.armcycles import PAGE, RETURN, Meter, MeterError

CAPACITY = 1 << 24  # events in one call
ACCESSES = unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE


class _Log(ctypes.Structure):
    _fields_ = (
        ("read_register", ctypes.c_void_p),
        ("write_register", ctypes.c_void_p),
        ("stop", ctypes.c_void_p),
        ("exempt", ctypes.POINTER(ctypes.c_uint32)),
        ("events", ctypes.POINTER(ctypes.c_uint64)),
        ("capacity", ctypes.c_uint64),
        ("count", ctypes.c_uint64),
        ("blocks_left", ctypes.c_uint64),
        ("resume_at", ctypes.c_uint32),
        ("resume_sp", ctypes.c_uint32),
    )


class _Device(ctypes.Structure):
    _fields_ = (("log", ctypes.c_void_p), ("memory", ctypes.c_char_p), ("start", ctypes.c_uint64))


class Tracer(Meter):
    """A meter that records in place of pricing. An event is kind << 56 | size << 32 | address,
    where kind 0 is a straight run of instructions and any other a read or a write."""

    def __init__(self, elf_path: Path, core: str) -> None:
        super().__init__(elf_path, core)
        self._events = array("Q")
        self._buffer = mmap.mmap(-1, 8 * CAPACITY)
        exempt = [address for address, name in self._functions.items() if "vartime" in name]
        self._log = _Log(
            read_register=ctypes.cast(uclib.uc_reg_read, ctypes.c_void_p),
            write_register=ctypes.cast(uclib.uc_reg_write, ctypes.c_void_p),
            stop=ctypes.cast(uclib.uc_emu_stop, ctypes.c_void_p),
            exempt=(ctypes.c_uint32 * (len(exempt) + 1))(*exempt),
            events=(ctypes.c_uint64 * CAPACITY).from_buffer(self._buffer),
            capacity=CAPACITY,
        )
        hooks = ctypes.CDLL(str(build.link("host", [Path(__file__).with_suffix(".c")])))
        self._hook(unicorn.UC_HOOK_BLOCK, hooks.on_block)
        if core == "m4":  # It may read a word at any address, which a device sees as two aligned.
            self._hook(ACCESSES, hooks.on_access)
        else:
            self._trace_data_as_devices(hooks, elf_path)

    def _trace_data_as_devices(self, hooks: ctypes.CDLL, elf_path: Path) -> None:
        with elf_path.open("rb") as stream:
            segments = ELFFile(stream).iter_segments("PT_LOAD")
            (code,) = (segment for segment in segments if segment["p_flags"] & P_FLAGS.PF_X)
        first, last = code["p_vaddr"] & -PAGE, (code["p_vaddr"] + code["p_memsz"] - 1) | PAGE - 1
        self._hook(ACCESSES, hooks.on_access, first, last)
        self._devices = [
            self._make_device(hooks, start, end + 1 - start)
            for start, end, _ in list(self._cpu.mem_regions())
            if not first <= start <= last and start != RETURN
        ]

    def take(self) -> array[int]:
        """The events of all calls since the last take."""
        events, self._events = self._events, array("Q")
        return events

    def difference(self, one: array[int], other: array[int]) -> str | None:
        """Where two traces first part, or None if they are equal."""
        if one == other:
            return None
        pairs = enumerate(zip(one, other, strict=False))
        at = next((i for i, (a, b) in pairs if a != b), min(len(one), len(other)) - 1)
        block = next((e for e in reversed(one[:at]) if not e >> 56), one[0]) & 0xFFFF_FFFF
        function = self._functions[max(start for start in self._functions if start <= block)]
        return f"{'an address' if one[at] >> 56 else 'a branch'} in {function}, near {block:#x}"

    def _hook(self, events: int, callback: object, first: int = 1, last: int = 0) -> None:
        """By default at every address."""
        handle, log = ctypes.byref(ctypes.c_size_t()), ctypes.byref(self._log)
        reach = ctypes.c_uint64(first), ctypes.c_uint64(last)
        if uclib.uc_hook_add(self._cpu._uch, handle, events, callback, log, *reach):
            raise MeterError("Unicorn refused a hook")

    def _make_device(self, hooks: ctypes.CDLL, start: int, size: int) -> _Device:
        """Turns memory into a device that records its accesses. A hook costs several times more,
        since Unicorn first works out which instruction is running; but code cannot run here."""
        memory = ctypes.create_string_buffer(bytes(self._cpu.mem_read(start, size)), size)
        device = _Device(ctypes.addressof(self._log), ctypes.cast(memory, ctypes.c_char_p), start)
        self._cpu.mem_unmap(start, size)
        callbacks = hooks.on_read, ctypes.byref(device), hooks.on_write, ctypes.byref(device)
        if uclib.uc_mmio_map(self._cpu._uch, start, size, *callbacks):
            raise MeterError("Unicorn refused a device")
        return device

    def _run(
        self, entry: int, trace_memory: bool, max_blocks: int
    ) -> tuple[array[int], array[int], int]:
        self._log.count = self._log.resume_at = 0
        self._log.blocks_left = max_blocks
        self._cpu.emu_start(entry | 1, RETURN)
        if self._cpu.reg_read(arm_const.UC_ARM_REG_PC) != RETURN or self._log.count > CAPACITY:
            raise MeterError("the call ran for too long")
        if self._log.resume_at not in (0, RETURN):
            raise MeterError("a variable-time function did not return to its caller")
        self._events.frombytes(memoryview(self._buffer)[: 8 * self._log.count])
        return array("Q"), array("Q"), self._cpu.reg_read(arm_const.UC_ARM_REG_SP)


class Traced(machine.Arm):
    """The library and any harness sources on an Arm target, with every call traced."""

    meter: Tracer

    def __init__(self, target: str, *sources: Path) -> None:
        self.meter = Tracer(build.link(target, sources), machine.METERED[target])
