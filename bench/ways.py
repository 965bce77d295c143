"""A build with any compiler: cold with one call for each shader, cold as one batch, and warm."""

from harness import Bench
from plain import show_speedups


def run(bench: Bench) -> None:
    calls = bench.checkout("first")
    show_speedups(
        bench,
        {
            "empty cache, one call each": lambda: bench.cold(lambda: bench.one_by_one(calls)),
            "empty cache, one batch": lambda: bench.cold(lambda: bench.batch(calls)),
            "all hits, one call each": lambda: bench.one_by_one(calls),
        },
    )
