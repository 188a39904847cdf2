"""Montgomery arithmetic mod the shifting prime p = 2u * 2^144 - 1 = 25 * 2^155 - 1 on OpenRISC.

Since 1 = 25 * 2^155 mod p, a low word of a product is removed by shifting it up. The paper cuts the
word into two digits and multiplies each by 2u. Cut after bit 5 instead, it takes the same two
multiplications: the low bits times 2u go nine columns up, and the other 27 times 25 go ten. The
first of these is then so small that it fits beside a product of the top digit, with no carry.
"""

from __future__ import annotations

from collections.abc import Sequence

from lab.generate.risc.allocate import source
from lab.generate.risc.or1k import Columns, Or1kProgram, columns_of, words_of
from lab.generate.risc.program import Value

U = 0x6400
TOP_DIGIT = 0xC8FF  # elements are below 201 * 2^152
GAP = 56 << 24  # the last limb of 2^160 - p, whose first is 1 and whose others are 0
TOP = 18  # the column of the result's last limb

# The square's products of two different digits, as chains of carries. The paper goes row by row;
# in this order no chain needs a column of its own for its last carry, and few registers are live.
ODD_CHAINS = [[(i, j) for j in (1, 3, 5, 7, 9)] for i in (0, 2, 4, 6, 8)]
EVEN_CHAINS = [
    [(0, 6), (2, 6), (4, 6)],
    [(0, 2), (0, 4), (2, 4), (0, 8), (2, 8), (4, 8), (6, 8)],
    [(1, 3), (1, 5), (3, 5), (1, 9), (5, 7)],
    [(1, 7), (3, 7), (3, 9), (5, 9), (7, 9)],
]


class Sp160(Or1kProgram):
    def shift_low(self, word: Value, halved: bool = False) -> Value:
        return self.times(self.low(word, 5), U if halved else 2 * U)

    def shift_high(self, word: Value) -> Value:
        return self.times(self.right(word, 5), 25)

    def store_result(self, columns: Columns, terms: Columns) -> None:
        """out = columns + terms, less p if their last limbs reach p's.

        The last limbs include GAP already, so they carry in just that case. That carry is also
        the 1 of 2^160 - p. Without it, the gap is taken off again.
        """
        self.note("Subtract p if the last limbs reach it.")
        last = terms.pop(TOP)
        for term in terms.values():
            self.now(term)
        self.accumulate(columns, {TOP: last}, top=TOP)
        mask = self.now(self.operate("addic", self.zero, -1))  # keeps the flag as it is
        terms[TOP] = self.operate("and", mask, self.constant(2**32 - GAP))
        self.accumulate(columns, terms, top=TOP, carry=True)
        self.store_words(self.arguments[0], words_of(columns, 10, 5))

    def store_folded(self, a: Sequence[Value], b: Sequence[Value], minus_gap: bool) -> None:
        """out = s - q * p, where s = a + b, less 56 * 2^152 if asked, and q = s // (p + 1)."""
        columns = columns_of(a)
        self.accumulate(columns, columns_of(b))
        top = self.operate("or", self.left(columns.pop(10), 8), self.right(columns[8], 24))
        if minus_gap:
            top = self.operate("addi", top, -56)
        q = self.now(self.operate("srai", self.operate("muli", top, 328), 16))  # top // 200
        gaps = self.operate("addi", q, -1) if minus_gap else q
        last = self.operate("mul", gaps, self.constant(GAP))
        terms = {0: q, 8: last}
        if minus_gap:  # q is -1 if b is above a + p
            sign = self.operate("srai", q, 31)
            terms = columns_of([q, sign, sign, sign, self.now(self.operate("add", last, sign))])
        self.accumulate(columns, terms, top=8)
        self.store_words(self.arguments[0], words_of(columns, 0, 5))


def mul() -> Sp160:
    f = Sp160("tnl_sp160_mul", 3)
    x, y = (f.load_digits(pointer, 10, TOP_DIGIT) for pointer in f.arguments[1:])
    gap = f.constant(GAP)
    columns: Columns = {}
    for i in range(0, 10, 2):
        f.note(f"Rows {i} and {i + 1}, and the reduction of word {i // 2}.")
        f.accumulate(columns, f.row(x[i], i, y, 0))
        last = f.plus(f.shift_low(columns[i]), f.times(x[i], y[9]))
        f.accumulate(columns, f.row(x[i], i, y[:9], 1) | {i + 9: last})
        f.accumulate(columns, f.row(x[i + 1], i + 1, y, 0))
        terms = f.row(x[i + 1], i + 1, y, 1)
        word = f.merge_word(columns, i, terms)
        f.accumulate(columns, terms)
        f.accumulate(columns, {i + 10: f.shift_high(word) if i < 8 else gap})
    terms = f.align(columns, range(11, 21, 2))
    columns[TOP] = f.plus(columns[TOP], terms[TOP])
    f.store_result(columns, terms | {TOP: f.shift_high(word)})
    return f


def square() -> Sp160:
    f = Sp160("tnl_sp160_square", 2)
    x = f.load_digits(f.arguments[1], 10, TOP_DIGIT)
    gap = f.constant(GAP)
    columns: Columns = {}
    f.note("The odd columns of half the square, with the reduction that falls into column 9.")
    first = f.now(f.times(x[0], x[0]))
    columns[9] = f.now(f.shift_low(first, halved=True))
    for pairs in ODD_CHAINS:
        f.add_products(columns, x, pairs)
    f.note("The even columns, on top of the lower odd ones.")
    columns |= f.align(columns, range(1, 11, 2))
    for pairs in EVEN_CHAINS:
        f.add_products(columns, x, pairs)
    f.note("Double them, and add the digits' squares.")
    f.accumulate(columns, {c: columns[c] for c in range(0, TOP, 2)} | {TOP: gap})
    f.accumulate(columns, columns_of([first, *(f.times(digit, digit) for digit in x[1:])]))
    f.note("Reduce, and merge the upper odd columns, doubled.")
    low = words_of(columns, 0, 5)
    f.accumulate(columns, columns_of((f.shift_low(word, halved=True) for word in low[1:]), 11))
    f.accumulate(columns, f.align(columns, range(11, TOP, 2), doubled=True))
    assert max(columns) == TOP
    f.store_result(columns, columns_of(map(f.shift_high, low), 10))
    return f


def add() -> Sp160:
    f = Sp160("tnl_sp160_add", 3)
    a, b = (f.load_words(pointer, 5) for pointer in f.arguments[1:])
    f.store_folded(a, b, minus_gap=False)
    return f


def sub() -> Sp160:
    f = Sp160("tnl_sp160_sub", 3)
    a, b = (f.load_words(pointer, 5) for pointer in f.arguments[1:])
    f.note("p - b = ~b - 56 * 2^152.")
    f.store_folded(a, [f.invert(word) for word in b], minus_gap=True)
    return f


def sources() -> dict[str, str]:
    return {"src/legacy/arch/or1k/sp160_field.S": source(__name__, mul(), square(), add(), sub())}
