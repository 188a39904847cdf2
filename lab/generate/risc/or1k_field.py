"""GF(2^255 - 19) on OpenRISC: one level of Karatsuba over the double accumulator."""

from __future__ import annotations

from collections.abc import Sequence

from lab.generate.risc.allocate import source
from lab.generate.risc.or1k import Columns, Or1kProgram, columns_of, words_of
from lab.generate.risc.program import Value

TOP = 14  # the column of the last limb


class Field(Or1kProgram):
    def wrap(self, columns: Columns) -> Value:
        """Take bits 255 and up out of the columns, and return what they are worth: 19 times that.

        Done before the lower limbs are summed, this leaves room for all their carries.
        """
        above, last = columns.pop(TOP + 2), columns[TOP]
        excess = self.plus(self.left(above, 1), self.right(last, 31))
        columns[TOP] = self.now(self.right(self.left(last, 1), 1))
        return self.now(self.times(excess, 19))

    def sum(self, a: Sequence[Value], b: Sequence[Value]) -> list[Value]:
        columns = columns_of(a)
        self.accumulate(columns, columns_of(b))
        return self.wrapped(columns)

    def wrapped(self, columns: Columns) -> list[Value]:
        self.accumulate(columns, {0: self.wrap(columns)})
        return words_of(columns, 0, 8)

    def reduce(self, words: Sequence[Value]) -> list[Value]:
        self.note("2^256 = 38, digit by digit.")
        columns = columns_of(words[:8])
        scaled = {i: self.times(digit, 38) for i, digit in enumerate(self.digits(words[8:]))}
        self.accumulate(columns, self.align(scaled, [TOP + 1]))
        scaled[0] = self.plus(scaled[0], self.wrap(columns))
        self.accumulate(columns, self.align(scaled, range(1, TOP, 2)))
        self.accumulate(columns, scaled)
        assert max(columns) == TOP
        return words_of(columns, 0, 8)

    def distance(self, pointer: Value) -> tuple[list[Value], Value]:
        """The digits of |low half - high half|, and a mask that is set unless low is greater.

        There is no subtraction with borrow. With s = low + ~high, the distance is s + 1 if that
        sum carries, and ~s otherwise.
        """
        words = self.load_words(pointer, 8)
        columns = columns_of(words[:4])
        self.accumulate(columns, columns_of(map(self.invert, words[4:])), top=6)
        mask = self.now(self.operate("addic", self.zero, -1))  # keeps the flag as it is
        terms = columns_of(self.operate("xor", word, mask) for word in words_of(columns, 0, 4))
        columns = {}
        self.accumulate(columns, terms, top=6, carry=True)
        return self.digits(words_of(columns, 0, 4)), mask

    def outer_sum(self, low: Sequence[Value], high: Sequence[Value]) -> Columns:
        """L + H * 2^128, which is below 2^384 for products L and H of 128-bit numbers."""
        columns = columns_of(low)
        self.accumulate(columns, columns_of(high, 8), top=22)
        return columns

    def karatsuba(self, outer: Columns, middle: Sequence[Value], negate: Value) -> list[Value]:
        """outer * (1 + 2^128) + middle * 2^128 mod 2^512, with middle subtracted if the mask
        `negate` is set."""
        self.note("Karatsuba's sum.")
        shifted = dict(outer)
        self.now(self.operate("add", negate, negate))  # the flag is the 1 of two's complement
        terms = [*(self.operate("xor", word, negate) for word in middle), *[negate] * 4]
        self.accumulate(shifted, columns_of(terms), top=22, carry=True)
        self.accumulate(outer, columns_of(words_of(shifted, 0, 12), 8), top=30)
        return words_of(outer, 0, 16)


def mul() -> Field:
    f = Field("tnl_field_mul", 3)
    out, a, b = f.arguments
    x, y = f.load_digits(a, 16), f.load_digits(b, 16)
    f.note("The low halves.")
    low = f.product(x[:8], y[:8])
    f.note("The high halves.")
    outer = f.outer_sum(low, f.product(x[8:], y[8:]))
    f.note("The distances between the halves. Their product is subtracted if the signs agree.")
    (x, x_mask), (y, y_mask) = f.distance(a), f.distance(b)
    negate = f.now(f.invert(f.operate("xor", x_mask, y_mask)))
    f.store_words(out, f.reduce(f.karatsuba(outer, f.product(x, y), negate)))
    return f


def square() -> Field:
    f = Field("tnl_field_square", 2)
    out, a = f.arguments
    x = f.load_digits(a, 16)
    f.note("The low half.")
    low = f.square(x[:8])
    f.note("The high half.")
    outer = f.outer_sum(low, f.square(x[8:]))
    f.note("The distance between the halves.")
    middle = f.square(f.distance(a)[0])
    f.store_words(out, f.reduce(f.karatsuba(outer, middle, negate=f.invert(f.zero))))
    return f


def add() -> Field:
    f = Field("tnl_field_add", 3)
    out, a, b = f.arguments
    f.store_words(out, f.sum(f.load_words(a, 8), f.load_words(b, 8)))
    return f


def sub() -> Field:
    f = Field("tnl_field_sub", 3)
    out, a, b = f.arguments
    f.note("a - b = ~(~a + b), also mod p.")
    total = f.sum([f.invert(word) for word in f.load_words(a, 8)], f.load_words(b, 8))
    f.store_words(out, [f.invert(word) for word in total])
    return f


def mul_small() -> Field:
    f = Field("tnl_field_mul_small", 3)
    out, a, small = f.arguments
    words = f.product(f.load_digits(a, 16), [f.low(small, 16), f.operate("srli", small, 16, 1)])
    f.store_words(out, f.wrapped(columns_of(words)))
    return f


def sources() -> dict[str, str]:
    return {
        "src/arch/or1k/field.S": source(__name__, add(), sub(), mul_small(), Field.swap()),
        "src/arch/or1k/multiply.S": source(__name__, mul()),
        "src/arch/or1k/square.S": source(__name__, square()),
    }
