"""Xoodoo[12] with the whole state in registers, on cores that cannot rotate.

Lanes move along a plane by renaming, and chi needs no NOT, because the middle plane is kept
complemented and the last plane is complemented in every other round. Theta does not notice: the
two rotations of a complemented parity cancel. Names and complements repeat after two rounds.
"""

from __future__ import annotations

from collections.abc import Sequence

from lab.generate.risc.allocate import framed, function, source
from lab.generate.risc.or1k import Or1kProgram
from lab.generate.risc.program import Core
from lab.generate.risc.rv32_field import Field

CONSTANTS = (0x058, 0x038, 0x3C0, 0x0D0, 0x120, 0x014, 0x060, 0x02C, 0x380, 0x0F0, 0x1A0, 0x012)
NAME, TABLE = "tnl_xoodoo", ".Lround_constants"


class Xoodoo:
    """The rounds. A subclass moves the state and closes the loop."""

    CORE: Core
    LOAD_CONSTANT: str

    def __init__(self) -> None:
        registers = [*self.CORE.scratch, *self.CORE.preserved][:18]
        self.saved = [register for register in registers if register in self.CORE.preserved]
        self.state, self.cursor, self.t, self.u, self.v, self.w, *self.lanes = registers
        self.lines: list[str] = []

    def emit(self, mnemonic: str, *operands: str | int) -> None:
        self.lines.append(f"{self.CORE.prefix}{mnemonic} {', '.join(map(str, operands))}")

    def rotate(self, out: str, lane: str, bits: int) -> None:
        self.emit("srli", self.t, lane, 32 - bits)
        self.emit("slli", out, lane, bits)
        self.emit("or", out, out, self.t)

    def theta(self, planes: Sequence[Sequence[str]]) -> None:
        def parity(out: str, x: int) -> None:
            self.emit("xor", out, planes[0][x], planes[1][x])
            self.emit("xor", out, out, planes[2][x])

        source, spare = self.u, self.v
        parity(source, 3)
        for x in range(4):
            self.rotate(self.w, source, 14)
            self.rotate(source, source, 5)
            self.emit("xor", source, source, self.w)
            if x < 3:
                parity(spare, x)  # before the column changes
            for plane in planes:
                self.emit("xor", plane[x], plane[x], source)
            source, spare = spare, source

    def chi(self, a: str, b: str, c: str, c_is_complemented: bool) -> None:
        """In place, in an order in which each step finds one operand complemented."""
        steps = [(a, "and", b, c), (c, "or", a, b), (b, "and", c, a)]
        for out, mnemonic, x, y in reversed(steps) if c_is_complemented else steps:
            self.emit(mnemonic, self.t, x, y)
            self.emit("xor", out, out, self.t)

    def round(self, planes: list[list[str]], second: bool) -> None:
        self.lines.append("/* theta */")
        self.theta(planes)
        self.lines.append("/* rho west, iota */")
        planes[1] = planes[1][3:] + planes[1][:3]
        for lane in planes[2]:
            self.rotate(lane, lane, 11)
        self.lines.append(self.LOAD_CONSTANT.format(self.t, 2 * second, self.cursor))
        self.emit("xor", planes[0][0], planes[0][0], self.t)
        self.lines.append("/* chi */")
        for a, b, c in zip(*planes, strict=True):
            self.chi(a, b, c, c_is_complemented=second)
        self.lines.append("/* rho east */")
        for x, y in zip(planes[1][:2], planes[1][2:], strict=True):
            if second:  # the middle plane has moved by two: exchange lanes to bring it home
                self.emit("srli", self.u, x, 31)
                self.emit("slli", self.v, x, 1)
                self.rotate(x, y, 1)
                self.emit("or", y, self.u, self.v)
            else:
                self.rotate(x, x, 1)
                self.rotate(y, y, 1)
        for lane in planes[2]:
            self.rotate(lane, lane, 8)
        planes[2] = planes[2][2:] + planes[2][:2]

    def load(self, lane: str, offset: int) -> None:
        self.lines.append(self.CORE.load.format(lane, offset, self.state))

    def store(self, lane: str, offset: int) -> None:
        self.lines.append(self.CORE.store.format(lane, offset, self.state))

    def point_to_constants(self) -> None:
        raise NotImplementedError

    def repeat_unless_last(self) -> None:
        """Advance the cursor by two constants, and branch back unless it has reached the zero."""
        raise NotImplementedError

    def text(self) -> str:
        planes = [self.lanes[at : at + 4] for at in (0, 4, 8)]
        for index, lane in enumerate(self.lanes):
            self.load(lane, 4 * index)
        for lane in self.lanes[4:8]:
            self.emit("xori", lane, lane, -1)
        self.point_to_constants()
        self.lines.append("1:")
        self.round(planes, second=False)
        self.round(planes, second=True)
        self.repeat_unless_last()
        for lane in self.lanes[4:8]:
            self.emit("xori", lane, lane, -1)
        for index, lane in enumerate(self.lanes):
            self.store(lane, 4 * index)
        table = ", ".join(f"{constant:#05x}" for constant in (*CONSTANTS, 0))
        data = [f"    .section .rodata.{NAME}", "    .balign 2", f"{TABLE}:", f"    .short {table}"]
        code = function(NAME, framed(self.CORE, self.saved, 0, self.lines))
        return source(__name__, code, "\n".join([*data, ""]))


class Or1kXoodoo(Xoodoo):
    """Big-endian: lanes are put together from bytes, and taken apart again."""

    CORE = Or1kProgram.CORE
    LOAD_CONSTANT = "l.lhz {0}, {1}({2})"

    def load(self, lane: str, offset: int) -> None:
        self.emit("lbz", lane, f"{offset}({self.state})")
        for byte in (1, 2, 3):
            self.emit("lbz", self.t, f"{offset + byte}({self.state})")
            self.emit("slli", self.t, self.t, 8 * byte)
            self.emit("or", lane, lane, self.t)

    def store(self, lane: str, offset: int) -> None:
        for byte in range(4):
            if byte:
                self.emit("srli", lane, lane, 8)
            self.emit("sb", f"{offset + byte}({self.state})", lane)

    def point_to_constants(self) -> None:
        self.emit("movhi", self.cursor, f"hi({TABLE})")
        self.emit("ori", self.cursor, self.cursor, f"lo({TABLE})")

    def repeat_unless_last(self) -> None:
        self.lines.append(self.LOAD_CONSTANT.format(self.t, 4, self.cursor))
        self.emit("sfne", self.t, "r0")
        self.emit("bf", "1b")
        self.emit("addi", self.cursor, self.cursor, 4)  # in the delay slot


class Rv32Xoodoo(Xoodoo):
    CORE = Field.CORE
    LOAD_CONSTANT = "lhu {0}, {1}({2})"

    def point_to_constants(self) -> None:
        self.emit("lla", self.cursor, TABLE)

    def repeat_unless_last(self) -> None:
        self.lines.append(self.LOAD_CONSTANT.format(self.t, 4, self.cursor))
        self.emit("addi", self.cursor, self.cursor, 4)
        self.emit("bnez", self.t, "1b")


def sources() -> dict[str, str]:
    return {
        "src/arch/or1k/xoodoo.S": Or1kXoodoo().text(),
        "src/arch/rv32/xoodoo.S": Rv32Xoodoo().text(),
    }
