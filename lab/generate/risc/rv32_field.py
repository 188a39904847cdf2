"""GF(2^255 - 19) on RV32IMC, row by row on full limbs. Each carry is a comparison by sltu."""

from __future__ import annotations

from collections.abc import Sequence

from lab.generate.risc.allocate import source
from lab.generate.risc.program import Core, Program, Value


class Field(Program):
    CORE = Core(
        zero="zero",
        stack_pointer="sp",
        arguments=[f"a{n}" for n in range(8)],
        scratch=[*(f"a{n}" for n in range(8)), *(f"t{n}" for n in range(7))],
        preserved=[*(f"s{n}" for n in range(12)), "ra"],
        stack_alignment=16,
        prefix="",
        load="lw {0}, {1}({2})",
        store="sw {0}, {1}({2})",
        leave="ret",
        has_delay_slot=False,
    )

    def constant(self, number: int) -> Value:
        return Value(f"li {{0}}, {number:#x}", (), number, repeatable=True)

    def sum(self, low: Value, high: Value, *terms: Value) -> tuple[Value, Value]:
        """(low, high) plus the terms, where the caller knows that the sum fits two words."""
        for term in terms:
            if term is not self.zero:
                low = self.now(self.operate("add", low, term))
                carry = self.now(self.operate("sltu", low, term))
                high = carry if high is self.zero else self.now(self.operate("add", high, carry))
        return low, high

    def difference(self, low: Value, *terms: Value) -> tuple[Value, Value]:
        """low minus the terms, and the number of borrows."""
        borrows = self.zero
        for term in terms:
            borrow = self.now(self.operate("sltu", low, term))
            low = self.now(self.operate("sub", low, term))
            borrows = borrow if borrows is self.zero else self.operate("add", borrows, borrow)
        return low, self.now(borrows)

    def multiply_add(self, a: Value, b: Value, *terms: Value) -> tuple[Value, Value]:
        """a * b and up to two words, which never passes 2^64."""
        high, low = self.now(self.operate("mulhu", a, b)), self.now(self.operate("mul", a, b))
        return self.sum(low, high, *terms)

    def add_row(self, words: list[Value], at: int, x: Value, y: Sequence[Value]) -> None:
        carry = self.zero
        for j, limb in enumerate(y, at):
            words[j], carry = self.multiply_add(x, limb, words[j], carry)
        words[at + len(y)] = carry

    def wrap(self, last: Value, above: Value) -> tuple[Value, Value]:
        """The last limb without bit 255, and the worth of the bits from there up: 19 times them.

        Done before the lower limbs are summed, this leaves room for all their carries.
        """
        excess = self.operate("or", self.left(above, 1), self.right(last, 31))
        worth = self.now(self.operate("mul", excess, self.constant(19)))
        return self.now(self.right(self.left(last, 1), 1)), worth

    def store_scaled(self, low: Sequence[Value], high: Sequence[Value], factor: Value) -> None:
        """out = low + high * factor, for a factor below 2^17."""
        out = self.arguments[0]
        last, carry = self.wrap(*self.multiply_add(high[7], factor, low[7]))
        for i in range(7):
            word, carry = self.multiply_add(high[i], factor, low[i], carry)
            self.store(out, i, word)
        self.store(out, 7, self.operate("add", last, carry))

    def store_reduced(self, words: Sequence[Value]) -> None:
        self.note("2^256 = 38.")
        self.store_scaled(words[:8], words[8:], self.constant(38))


def mul() -> Field:
    f = Field("tnl_field_mul", 3)
    x, y = (f.load_words(pointer, 8) for pointer in f.arguments[1:])
    words = [f.zero] * 16
    for i in range(8):
        f.note(f"Row {i}.")
        f.add_row(words, i, x[i], y)
    f.store_reduced(words)
    return f


def square() -> Field:
    f = Field("tnl_field_square", 2)
    x = f.load_words(f.arguments[1], 8)
    cross, words, carry = [f.zero] * 16, [], f.zero

    def doubled(i: int) -> Value:
        """Word i of twice the triangle, whose words 0 and 15 are zero."""
        low, high = f.right(cross[i - 1], 31), f.left(cross[i], 1)
        return {0: f.zero, 1: high, 15: low}.get(i) or f.operate("or", low, high)

    for i in range(8):
        f.note(f"Row {i} of the triangle completes two words. Double them, and add a square.")
        if i < 7:
            f.add_row(cross, 2 * i + 1, x[i], x[i + 1 :])
        even, high = f.multiply_add(x[i], x[i], doubled(2 * i), carry)
        if i < 7:
            odd, carry = f.sum(high, f.zero, doubled(2 * i + 1))
        else:
            odd = f.now(f.operate("add", high, doubled(15)))
        words += [even, odd]
    f.store_reduced(words)
    return f


def add() -> Field:
    f = Field("tnl_field_add", 3)
    out, (a, b) = f.arguments[0], (f.load_words(pointer, 8) for pointer in f.arguments[1:])
    last, carry = f.wrap(*f.sum(a[7], f.zero, b[7]))
    for i in range(7):
        word, carry = f.sum(a[i], f.zero, b[i], carry)
        f.store(out, i, word)
    f.store(out, 7, f.operate("add", last, carry))
    return f


def sub() -> Field:
    f = Field("tnl_field_sub", 3)
    out, (a, b) = f.arguments[0], (f.load_words(pointer, 8) for pointer in f.arguments[1:])
    f.note("The mirror image of addition: bit 255 is set, which leaves room for every borrow.")
    last, borrow = f.difference(a[7], b[7])
    last, borrow = f.wrap(f.invert(last), borrow)
    for i in range(7):
        word, borrow = f.difference(a[i], b[i], borrow)
        f.store(out, i, word)
    f.store(out, 7, f.invert(f.operate("add", last, borrow)))
    return f


def mul_small() -> Field:
    f = Field("tnl_field_mul_small", 3)
    f.store_scaled([f.zero] * 8, f.load_words(f.arguments[1], 8), f.arguments[2])
    return f


def sources() -> dict[str, str]:
    return {
        "src/arch/rv32/field.S": source(__name__, add(), sub(), mul_small(), Field.swap()),
        "src/arch/rv32/multiply.S": source(__name__, mul(), square()),
    }
