"""Give a program its registers and its stack frame, and print it.

When registers run out, the value that is needed last goes, weighed by the cost of getting it back.
The moves added are loads, stores and constants, so they leave a carry flag alone.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lab.generate.risc.program import Core, Program, Value

SPILL_COST = 3  # a store, a load and a wipe


class _Allocation:
    """One pass over a program, with the first `saved` preserved registers at its disposal."""

    def __init__(self, program: Program, saved: int, last_fetch: int | None = None) -> None:
        self.core = core = program.CORE
        self.saved = core.preserved[:saved]
        self.lines: list[str] = []
        self.last_fetch = 0
        self._fetch_until = len(program.steps) if last_fetch is None else last_fetch
        self._zero = program.zero
        self._held = dict(zip(program.arguments, core.arguments, strict=False))
        self._free = [r for r in (*core.scratch, *self.saved) if r not in self._held.values()]
        self._slots: list[Value] = []
        self._uses: dict[Value, list[int]] = defaultdict(list)
        steps = [(at, step) for at, step in enumerate(program.steps) if isinstance(step, Value)]
        # The output may alias an input, so a store ends the right to fetch that input again.
        self._first_store = min(at for at, step in steps if not step.has_result)
        for at, step in reversed(steps):
            for value in self._needs(step, at):
                self._uses[value].append(at)
        for at, item in enumerate(program.steps):
            if isinstance(item, str):
                self.lines.append(f"/* {item} */")
            else:
                self._run(item, at)

    def _needs(self, step: Value, at: int) -> list[Value]:
        """The operands, after the pointers through which they may have to be fetched."""
        fetched = [v for v in step.operands if v.repeatable and at <= self._fetch_until]
        needs = [*(pointer for value in fetched for pointer in value.operands), *step.operands]
        return [value for value in dict.fromkeys(needs) if value is not self._zero]

    def _can_fetch(self, value: Value) -> bool:
        limit = min(self._fetch_until, self._first_store)
        return value.repeatable and (not value.operands or self._uses[value][-1] <= limit)

    def _take_register(self, at: int, pinned: Sequence[Value]) -> str:
        if self._free:
            return self._free.pop(0)

        def is_cheap(value: Value) -> bool:
            return value in self._slots or self._can_fetch(value)

        victim = max(
            (value for value in self._held if value not in pinned),
            key=lambda v: (self._uses[v][-1] - at) / (1 if is_cheap(v) else SPILL_COST),
        )
        if not is_cheap(victim):
            spent = (i for i, value in enumerate(self._slots) if not self._uses[value])
            slot = next(spent, len(self._slots))
            self._slots[slot : slot + 1] = [victim]
            self.lines.append(self._on_stack(self.core.store, self._held[victim], slot))
        return self._held.pop(victim)

    def _on_stack(self, instruction: str, register: str, slot: int) -> str:
        return instruction.format(register, 4 * (len(self.saved) + slot), self.core.stack_pointer)

    def _bring(self, value: Value, at: int, pinned: Sequence[Value]) -> str:
        if value is self._zero:
            return self.core.zero
        if value in self._slots and value not in self._held:
            register = self._held[value] = self._take_register(at, pinned)
            self.lines.append(self._on_stack(self.core.load, register, self._slots.index(value)))
        elif value not in self._held:
            pointers = [self._bring(pointer, at, pinned) for pointer in value.operands]
            self._held[value] = self._take_register(at, [*pinned, *value.operands])
            self.lines.append(value.text.format(self._held[value], *pointers))
            self.last_fetch = at if pointers else self.last_fetch
        return self._held[value]

    def _run(self, step: Value, at: int) -> None:
        operands = [self._bring(value, at, step.operands) for value in step.operands]
        for value in self._needs(step, at):
            self._uses[value].pop()
            if not self._uses[value] and value in self._held:
                self._free.insert(0, self._held.pop(value))
        result = self._take_register(at, ()) if step.has_result else ""
        self.lines.append(step.text.format(result, *operands))
        if self._uses[step]:
            self._held[step] = result
        elif result:
            self._free.insert(0, result)

    def body(self) -> list[str]:
        wipes = [
            self._on_stack(self.core.store, self.core.zero, i) for i in range(len(self._slots))
        ]
        return framed(self.core, self.saved, len(wipes), [*self.lines, *wipes])


def framed(core: Core, saved: Sequence[str], slots: int, lines: Sequence[str]) -> list[str]:
    """The lines between a prologue and an epilogue. The slots lie above the saved registers."""
    sp = core.stack_pointer
    size = -(-4 * (len(saved) + slots) // core.stack_alignment) * core.stack_alignment
    if size:
        lines = [
            f"{core.prefix}addi {sp}, {sp}, -{size}",
            *(core.store.format(register, 4 * i, sp) for i, register in enumerate(saved)),
            *lines,
            *(core.load.format(register, 4 * i, sp) for i, register in enumerate(saved)),
            f"{core.prefix}addi {sp}, {sp}, {size}",
        ]
    return [*lines[:-1], core.leave, lines[-1]] if core.has_delay_slot else [*lines, core.leave]


def allocate(program: Program) -> list[str]:
    """The shortest body, over all numbers of registers to save."""
    bodies = []
    for saved in range(len(program.CORE.preserved) + 1):
        first = _Allocation(program, saved)
        # Knowing the last fetch, a second pass can release the input pointers there.
        bodies += [first.body(), _Allocation(program, saved, first.last_fetch).body()]
    return min(bodies, key=len)


def _rows(lines: Iterable[str]) -> Iterable[str]:
    """Three instructions to a row; comments and labels have rows of their own."""
    row: list[str] = []
    for line in (*lines, ""):
        is_instruction = line[:1].islower()
        if row and (len(row) == 3 or not is_instruction):
            yield "    " + "".join(f"{text + ';':28}" for text in row[:-1]) + row[-1]
            row = []
        if is_instruction:
            row.append(line)
        elif line:
            yield line if line.endswith(":") else f"    {line}"


def function(name: str, body: Sequence[str]) -> str:
    head = (f'.section .text.{name}, "ax", @progbits', ".balign 4", f".global {name}")
    lines = [f"    {line}" for line in (*head, f".type {name}, @function")]
    return "\n".join([*lines, f"{name}:", *_rows(body), f"    .size {name}, . - {name}", ""])


def source(generator: str, *functions: Program | str) -> str:
    texts = [f if isinstance(f, str) else function(f.name, allocate(f)) for f in functions]
    return "\n".join([f"/* Generated by {generator.replace('.', '/')}.py. */", *texts])
