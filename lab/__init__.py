"""Emulators, benchmarks and assembly generators. The product never imports this."""
