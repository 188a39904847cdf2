"""The benchmark: `python -m lab.bench --help`, and docs/performance.md for the method."""
