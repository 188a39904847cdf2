"""Straight-line code on named values, before any register is chosen.

Each value carries an upper bound. An operation is emitted only when its result is first needed,
so the order of a function follows from the order of its stores and its calls of `now`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

WORD = 2**32 - 1


@dataclass(frozen=True, eq=False)
class Value:
    """An instruction and its result. In the text, {0} is the result and {1}... the operands."""

    text: str
    operands: tuple[Value, ...] = ()
    bound: int = WORD
    repeatable: bool = False  # a constant or an input: fetched again rather than spilled
    has_result: bool = True


@dataclass(frozen=True)
class Core:
    """A calling convention, and the instructions that both cores have."""

    zero: str
    stack_pointer: str
    arguments: Sequence[str]
    scratch: Sequence[str]  # the arguments among them
    preserved: Sequence[str]
    stack_alignment: int
    prefix: str  # of the mnemonics add, addi, and, or, xor, xori, slli, srli and sub
    load: str  # formatted with register, offset and base
    store: str
    leave: str
    has_delay_slot: bool


class Program:
    """One function. A subclass adds the arithmetic of its core."""

    CORE: ClassVar[Core]

    def __init__(self, name: str, arguments: int) -> None:
        self.name = name
        self.arguments = [Value("") for _ in range(arguments)]
        self.zero = Value("", bound=0)
        self.steps: list[Value | str] = []
        self._emitted = {self.zero, *self.arguments}

    def note(self, comment: str) -> None:
        self.steps.append(comment)

    def now(self, value: Value) -> Value:
        if value not in self._emitted and not value.repeatable:
            for operand in value.operands:
                self.now(operand)
            self._emitted.add(value)
            self.steps.append(value)
        return value

    def operate(self, mnemonic: str, a: Value, b: Value | int, bound: int = WORD) -> Value:
        text = f"{self.CORE.prefix}{mnemonic} {{0}}, {{1}}, "
        if isinstance(b, int):
            return Value(f"{text}{b}", (a,), min(bound, WORD))
        return Value(text + "{2}", (a, b), min(bound, WORD))

    def left(self, a: Value, bits: int) -> Value:
        return self.operate("slli", a, bits, a.bound << bits)

    def right(self, a: Value, bits: int) -> Value:
        return self.operate("srli", a, bits, a.bound >> bits)

    def invert(self, a: Value) -> Value:
        return self.operate("xori", a, -1)

    def load_words(self, pointer: Value, count: int) -> list[Value]:
        texts = (self.CORE.load.format("{0}", 4 * i, "{1}") for i in range(count))
        return [Value(text, (pointer,), repeatable=True) for text in texts]

    def store(self, pointer: Value, index: int, word: Value) -> None:
        text = self.CORE.store.format("{1}", 4 * index, "{2}")
        self.now(Value(text, (word, pointer), has_result=False))

    def store_words(self, pointer: Value, words: Sequence[Value]) -> None:
        for index, word in enumerate(words):
            self.store(pointer, index, word)

    @classmethod
    def swap(cls) -> Program:
        """tnl_field_swap, which is the same on both cores."""
        f = cls("tnl_field_swap", 3)
        a, b, bit = f.arguments
        mask = f.operate("sub", f.zero, bit)
        for index, (x, y) in enumerate(zip(f.load_words(a, 8), f.load_words(b, 8), strict=True)):
            difference = f.operate("and", f.operate("xor", x, y), mask)
            f.store(a, index, f.operate("xor", x, difference))
            f.store(b, index, f.operate("xor", y, difference))
        return f
