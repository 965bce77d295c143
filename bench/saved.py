"""The time that `stats` says was saved, against the measured difference from plain glslc."""

import resource
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from harness import Bench, Word, paired, show, timed
from speed import UNUSED


class Saving(NamedTuple):
    """In seconds: what `stats` said, and what was measured."""

    said: float
    cpu: float
    wall: float


def cost(action: Callable[[], object]) -> tuple[float, float]:
    """The CPU seconds of all processes that `action` waits for, and the wall seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    wall = timed(action)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, wall


def build(bench: Bench, program: Word, calls: list[list[str]], jobs: int) -> None:
    bench.run(*bench.spawning([[program, *call] for call in calls], jobs))


def with_own_daemon(bench: Bench, jobs: int, action: Callable[[], object]) -> None:
    """The daemon is our child, so that its CPU time and its workers' are counted."""
    command = [str(bench.build / "bin/shaderd"), f"--jobs={jobs}"]
    with subprocess.Popen(command, env=bench.env, stderr=subprocess.PIPE) as daemon:
        assert daemon.stderr is not None
        daemon.stderr.readline()
        try:
            action()
        finally:
            daemon.terminate()
            daemon.communicate()


def compare(bench: Bench, header: Path | None, jobs: int) -> dict[str, Saving]:
    bench.empty_outputs()
    bench.empty_cache()
    calls = bench.checkout("saved")
    plain_cpu, plain_wall = cost(partial(build, bench, bench.compiler, calls, jobs))
    total = 0.0
    savings = {}
    for scenario in ("empty cache", "all hits", *(["header edited"] if header else [])):
        if header is not None and scenario == "header edited":
            path = bench.work / "saved" / header.relative_to(bench.root)
            path.write_text(path.read_text() + UNUSED.format(path.stat().st_size))
        bench.empty_outputs()
        action = partial(build, bench, bench.wrapper, calls, jobs)
        cpu, wall = cost(partial(with_own_daemon, bench, jobs, action))
        said = bench.report("stats")["saved_microseconds"] / 1e6 - total
        total += said
        bench.client("stop")
        savings[scenario] = Saving(said, plain_cpu - cpu, plain_wall - wall)
    return savings


def run(bench: Bench, header: Path | None) -> None:
    for jobs in (1, 2):
        rounds = [compare(bench, header, jobs) for _ in range(bench.rounds)]
        for scenario in rounds[0]:
            said, cpu, wall = zip(*(savings[scenario] for savings in rounds), strict=True)
            by_job = [seconds / jobs for seconds in said]
            show(
                f"time saved, {scenario}, {jobs} at a time",
                f"{median(said):.2f} s",
                f"CPU {median(cpu):.2f} s, wall {median(wall):.2f} s",
                f"{paired(said, cpu, 'times CPU')}, {paired(by_job, wall, 'times wall by jobs')}",
            )
