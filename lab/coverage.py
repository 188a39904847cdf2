"""Run a command with the host's library counting its branches, then report and judge the counts.

python -m lab.coverage COMMAND...
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import NamedTuple

from lab import build

FOLDER = build.BUILD / build.COUNTING
EXTENSION = FOLDER / "_core.so"
MISSED = build.BUILD / "coverage.txt"
FLOOR = 95  # per cent, for each of the two libraries


class Branch(NamedTuple):
    """One way out of a condition."""

    file: str
    line: int
    way: int


def link_extension() -> None:
    """The package's extension module again, from its own objects and the counting library."""
    objects = sorted((build.BUILD / "package" / "python").rglob("*.o"))
    archives = build.libraries(build.COUNTING)
    build.run(*build.compiler(build.COUNTING), *objects, *archives, "-o", EXTENSION)


def use_counting_extension() -> None:
    """Call this before tinlatch is imported. Commands that tests start keep the ordinary one."""
    if build.COUNT in os.environ:
        loader = ExtensionFileLoader("tinlatch._core", str(EXTENSION))
        spec = ModuleSpec(loader.name, loader, origin=loader.path)
        sys.modules[loader.name] = module_from_spec(spec)


def read_counts() -> Counter[Branch]:
    """How often each branch was taken. The copies of a header's function add up."""
    notes = sorted((FOLDER / "CMakeFiles").glob("tinlatch*.dir/**/*.gcno"))
    listing = build.run("gcov", "--branch-probabilities", "--json-format", "--stdout", *notes)
    counts: Counter[Branch] = Counter()
    for unit in listing.splitlines():
        for source in json.loads(unit)["files"]:
            file = Path(source["file"]).resolve().relative_to(build.ROOT).as_posix()
            for line in source["lines"]:
                for way, branch in enumerate(line["branches"]):
                    counts[Branch(file, line["line_number"], way)] += branch["count"]
    return counts


def report(counts: Mapping[Branch, int]) -> bool:
    """Print each folder's share of branches taken, and return whether both libraries pass."""

    def row(name: str, branches: Iterable[Branch]) -> bool:
        taken = [counts[branch] > 0 for branch in branches]
        share = 100 * sum(taken) / max(len(taken), 1)
        print(f"{name:<20}{sum(taken):>5} of {len(taken):>4}{share:>7.1f}%")
        return share >= FLOOR

    legacy = {branch for branch in counts if branch.file.startswith("src/legacy/")}
    core = counts.keys() - legacy
    print("Branches taken")
    for folder in sorted({Path(branch.file).parts[1] for branch in core}):
        row(f"  {folder}", (branch for branch in core if Path(branch.file).parts[1] == folder))
    return all([row("libtinlatch", core), row("libtinlatch-legacy", legacy)])


def list_missed(counts: Mapping[Branch, int]) -> None:
    missed = Counter((branch.file, branch.line) for branch in sorted(counts) if not counts[branch])
    with MISSED.open("w") as out:
        for (file, line), ways in missed.items():
            text = (build.ROOT / file).read_text().splitlines()[line - 1].strip()
            print(f"{file}:{line}: {ways} missed: {text}", file=out)


def main(command: list[str]) -> int:
    link_extension()
    for stale in FOLDER.rglob("*.gcda"):
        stale.unlink()
    status = subprocess.run(command, env={**os.environ, build.COUNT: "1"}, check=False).returncode
    counts = read_counts()
    list_missed(counts)
    passed = report(counts)
    verdict = "Both reach" if passed else "FAILED: each must reach"
    print(f"{verdict} {FLOOR}%. {MISSED.relative_to(build.ROOT)} lists the branches not taken.")
    return status or int(not passed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
