"""Each module here lists its BENCHMARKS: the operations that are measured."""
