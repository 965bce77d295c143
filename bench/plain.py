"""The plain compiler as the peer: its time in each round, and its bytes as the reference."""

from collections.abc import Mapping
from itertools import cycle
from pathlib import Path
from statistics import median

from harness import JOBS, Bench, Measure, Series, paired, show, timed

ZEROED_HEAP = {"MALLOC_PERTURB_": "255", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


def time_plain(bench: Bench, calls: list[list[str]], env: dict[str, str] | None = None) -> float:
    """The seconds for each call. The modules become the reference."""
    bench.empty_outputs()
    command = bench.spawning([[bench.compiler, *call] for call in calls])
    seconds = timed(lambda: bench.run(*command, env=env))
    bench.expected.update(bench.digests())
    return seconds / len(calls)


def check_bytes(bench: Bench) -> None:
    """Where the plain compiler's heap may have leaked into a module, asks it again with zeros."""
    calls = bench.checkout("first")

    def differing() -> set[int]:
        return {
            number
            for digests in bench.unchecked
            for number, digest in bench.expected.items()
            if digests.get(number) != digest
        }

    if numbers := differing():
        time_plain(bench, [calls[number] for number in numbers], ZEROED_HEAP)
    if wrong := differing():
        raise SystemExit(
            f"{len(wrong)} modules differ from the plain compiler's. "
            f"The first is that of {' '.join(bench.calls[min(wrong)])}"
        )
    show("  equal bytes", f"{len(bench.expected)} modules", f"{len(numbers)} on a zeroed heap only")
    bench.unchecked.clear()


def show_speedups(bench: Bench, builds: Mapping[str, Measure]) -> dict[str, Series]:
    """Times the plain compiler and then each build, in every round. Returns the builds' seconds."""
    calls = bench.checkout("first")
    count = min(bench.rounds, len(calls)) if bench.is_plain_split else 1
    parts = cycle(calls[first::count] for first in range(count))
    plain, *others = bench.in_turn(
        lambda: time_plain(bench, next(parts)) * len(calls), *builds.values()
    )
    name = Path(bench.compiler).name
    scaled = f"scaled from 1/{count} of the calls" if count > 1 else ""
    show(f"{name}, {len(calls)} calls, {JOBS} at a time", f"{median(plain):.2f} s", scaled)
    times = dict(zip(builds, others, strict=True))
    for scenario, seconds in times.items():
        show(scenario, f"{median(seconds):.2f} s", name, paired(plain, seconds, "times faster"))
    check_bytes(bench)
    return times
