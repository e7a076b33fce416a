"""Fuzzes the parsers with atheris: `python -m benchmarks.fuzz --help`."""
