"""Measure tinlatch and its peers, print the tables, and write build/bench.json."""

from __future__ import annotations

import argparse
import json
import sys

from lab import build
from lab.bench import chart, report
from lab.bench.model import Results, UnavailableError, WrongResultError
from lab.bench.registry import BENCHMARKS, CORES

OUTPUT = build.BUILD / "bench.json"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m lab.bench", description=__doc__)
    parser.add_argument("operations", nargs="*", help=f"only these: {', '.join(BENCHMARKS)}")
    parser.add_argument("--core", action="append", choices=CORES, help="only this; may repeat")
    parser.add_argument("--no-peers", action="store_true", help="leave out the other libraries")
    parser.add_argument("--profile", action="store_true", help="split each figure by function")
    parser.add_argument(
        "--docs", action="store_true", help="put the figures in docs/performance.md"
    )
    options = parser.parse_intermixed_args()
    if unknown := set(options.operations) - set(BENCHMARKS):
        parser.error(f"no operation {', '.join(sorted(unknown))}; --help lists them")
    return options


def measure(options: argparse.Namespace) -> tuple[Results, dict[str, None]]:
    """The figures, and the reasons why some are missing."""
    results: Results = {}
    missing: dict[str, None] = {}
    for core in (CORES[name] for name in options.core or CORES):
        for benchmark in (BENCHMARKS[name] for name in options.operations or BENCHMARKS):
            if not benchmark.runs_on(core) or (benchmark.peer and options.no_peers):
                continue
            label = f"{benchmark.name} on {core.name}"
            print(f"Measuring {label}", file=sys.stderr)
            try:
                measurement = benchmark.measure(core)
            except UnavailableError as error:
                missing[str(error)] = None
                continue
            except (WrongResultError, build.BuildError) as error:
                sys.exit(f"bench: {label}: {error}")
            results.setdefault(core.name, {})[benchmark.name] = measurement.figures
            if options.profile:
                for figure, parts in measurement.profiles.items():
                    print(report.profile(f"{label}: {figure}", parts))
    return results, missing


def main() -> None:
    options = parse()
    results, missing = measure(options)
    print(report.tables(results))
    print("Cycles are modelled, not taken on hardware; the MSP430's are mspdebug's.")
    print("docs/performance.md has the method.")
    for reason in missing:
        print(f"Left out: {reason}")
    OUTPUT.write_text(json.dumps(results, indent=2) + "\n")
    if options.docs:
        chart.draw(report.rewrite_page(results), chart.PATH)


if __name__ == "__main__":
    main()
