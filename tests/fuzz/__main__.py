"""A long run, on one core: python -m tests.fuzz SECONDS [TARGET...]"""

import sys

from tests import fuzz


def main(seconds, *targets):
    targets = targets or tuple(fuzz.TARGETS)
    if unknown := set(targets) - set(fuzz.TARGETS):
        return f"there is no target {min(unknown)}; choose from {', '.join(fuzz.TARGETS)}"
    shares = sum(fuzz.TARGETS[target][0] for target in targets)
    fuzzer, failed = fuzz.program(), False
    for target in targets:
        time = max(1, int(seconds) * fuzz.TARGETS[target][0] // shares)
        outcome = fuzz.run(fuzzer, target, fuzz.OUTPUT / "corpus", f"-max_total_time={time}")
        print(f"{target:<12}{outcome.executions:>12,} executions", flush=True)
        if outcome.finding:
            failed = True
            print(outcome.finding[-6000:])
            print(f"To repeat it: FUZZ_TARGET={target} {fuzzer} FILE")
    return int(failed)


sys.exit(main(*sys.argv[1:]))
