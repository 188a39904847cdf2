"""Long arithmetic on OpenRISC, whose l.mul keeps only 32 bits of a product.

The double accumulator is from Marin, Jara and Skarmeta, "Multiplication and Squaring with Shifting
Primes on OpenRISC Processors with Hardware Multiplier". Operands are cut into 16-bit digits, and
the product of digits i and j is a word in column i + j, of weight 2^(16(i + j)). The even columns
(the paper's B) form one long number and the odd ones (D) another, so a product is added without a
shift, and the two are merged once.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import inf

from lab.generate.risc.program import WORD, Core, Program, Value

DIGIT = 2**16 - 1
Columns = dict[int, Value]


def columns_of(words: Iterable[Value], first: int = 0) -> Columns:
    return {first + 2 * i: word for i, word in enumerate(words)}


def words_of(columns: Columns, first: int, count: int) -> list[Value]:
    return [columns[first + 2 * i] for i in range(count)]


class Or1kProgram(Program):
    CORE = Core(
        zero="r0",
        stack_pointer="r1",
        arguments=[f"r{n}" for n in range(3, 9)],
        scratch=[f"r{n}" for n in (*range(3, 9), 11, 12, *range(13, 32, 2))],
        preserved=[f"r{n}" for n in (*range(14, 32, 2), 9, 2)],
        stack_alignment=4,
        prefix="l.",
        load="l.lwz {0}, {1}({2})",
        store="l.sw {1}({2}), {0}",
        leave="l.jr r9",
        has_delay_slot=True,
    )

    def constant(self, number: int) -> Value:
        if number <= DIGIT:
            return Value(f"l.ori {{0}}, r0, {number:#x}", (), number, repeatable=True)
        assert not number & DIGIT
        return Value(f"l.movhi {{0}}, {number >> 16:#x}", (), number, repeatable=True)

    def load_digits(self, pointer: Value, count: int, top: int = DIGIT) -> list[Value]:
        """Limbs are big-endian, so each one's low digit comes second."""
        bounds = enumerate([DIGIT] * (count - 1) + [top])
        return [Value(f"l.lhz {{0}}, {2 * (i ^ 1)}({{1}})", (pointer,), b, True) for i, b in bounds]

    def low(self, a: Value, bits: int) -> Value:
        return self.operate("andi", a, 2**bits - 1, 2**bits - 1)

    def digits(self, words: Iterable[Value]) -> list[Value]:
        return [digit for word in words for digit in (self.low(word, 16), self.right(word, 16))]

    def times(self, a: Value, b: Value | int) -> Value:
        """An exact product."""
        if isinstance(b, int) and b >= 2**15:
            b = self.constant(b)
        bound = a.bound * (b if isinstance(b, int) else b.bound)
        assert bound <= WORD
        return self.operate("muli" if isinstance(b, int) else "mul", a, b, bound)

    def plus(self, a: Value, b: Value) -> Value:
        """An exact sum. It destroys the carry flag, so it is emitted at once."""
        assert a.bound + b.bound <= WORD
        return self.now(self.operate("add", a, b, a.bound + b.bound))

    def accumulate(
        self, columns: Columns, terms: Mapping[int, Value], top: float = inf, carry: bool = False
    ) -> None:
        """Add terms of one parity in one chain of carries, which runs on while the bounds allow a
        carry, but not past column `top`. With `carry`, the chain starts from the flag.

        The terms are computed first. Early implementations of OpenRISC set the carry flag when
        l.mul overflows, and a pipelined multiplier gives its result late.
        """
        for term in terms.values():
            self.now(term)
        column = min(terms)
        while column <= top and (carry or column <= max(terms)):
            a, b = columns.get(column, self.zero), terms.get(column, self.zero)
            bound = a.bound + b.bound + carry
            if carry or (a.bound and b.bound):
                columns[column] = self.now(self.operate("addc" if carry else "add", a, b, bound))
            elif b.bound:
                columns[column] = self.now(b)
            carry = bound > WORD
            column += 2

    def align(self, columns: Columns, odd: Iterable[int], doubled: bool = False) -> Columns:
        """Take out odd columns, and return them as terms for their even neighbours."""
        terms: Columns = {}
        for column in odd:
            word = columns.pop(column)
            low = self.left(word, 16 + doubled)
            if below := terms.get(column - 1):
                low = self.operate("or", below, low, below.bound + low.bound)
            terms[column - 1] = self.now(low)
            if word.bound >> 16 - doubled:
                terms[column + 1] = self.now(self.right(word, 16 - doubled))
        return terms

    def merge_word(self, columns: Columns, column: int, terms: Columns) -> Value:
        """Take out the word at a finished even column and the next. What passes the word goes into
        the lowest of the terms, a product, which has room for it."""
        product = self.now(terms[column + 2])
        low, high = self.align(columns, [column + 1]).values()
        word = self.now(self.operate("add", columns.pop(column), low))
        bound = product.bound + high.bound + 1
        terms[column + 2] = self.now(self.operate("addc", product, high, bound))
        return word

    def row(self, x: Value, at: int, y: Sequence[Value], parity: int) -> Columns:
        return {at + j: self.times(x, y[j]) for j in range(parity, len(y), 2)}

    def product(self, x: Sequence[Value], y: Sequence[Value]) -> list[Value]:
        """The words of x * y, from an even number of digits each."""
        columns: Columns = {}
        words, top = [], len(x) + len(y) - 2
        for i in range(0, len(x), 2):
            self.accumulate(columns, self.row(x[i], i, y, 0))
            self.accumulate(columns, self.row(x[i], i, y, 1))
            self.accumulate(columns, self.row(x[i + 1], i + 1, y, 0))
            terms = self.row(x[i + 1], i + 1, y, 1)
            words.append(self.merge_word(columns, i, terms))
            self.accumulate(columns, terms)
        if odd := sorted(column for column in columns if column % 2):
            self.accumulate(columns, self.align(columns, odd), top)
        return words + words_of(columns, len(x), len(y) // 2)

    def add_products(
        self, columns: Columns, x: Sequence[Value], pairs: Iterable[Sequence[int]]
    ) -> None:
        self.accumulate(columns, {i + j: self.times(x[i], x[j]) for i, j in pairs})

    def square(self, x: Sequence[Value]) -> list[Value]:
        """The words of x^2. The triangle of products is added in nested layers from the inside
        out, so that every chain ends in a fresh column."""
        columns: Columns = {}
        top = 2 * len(x) - 2
        for first in reversed(range(len(x) // 2)):
            last = len(x) - 1 - first
            layer = [(first, j) for j in range(first + 1, last)]
            layer += [(i, last) for i in range(first, last)]
            for pairs in filter(None, (layer[::2], layer[1::2])):
                self.add_products(columns, x, pairs)
        self.accumulate(columns, self.align(columns, range(1, top, 2)), top)
        self.accumulate(columns, dict(sorted(columns.items())), top)
        self.accumulate(columns, columns_of(self.times(digit, digit) for digit in x), top)
        return words_of(columns, 0, len(x))
