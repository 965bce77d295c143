"""The time that `stats` says was saved, against the measured difference from plain glslc."""

import resource
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import Bench, Word, show, timed
from speed import UNUSED


def cost(action: Callable[[], object]) -> tuple[float, float]:
    """The CPU seconds of all processes that `action` waits for, and the wall seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    wall = timed(action)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, wall


def build(bench: Bench, program: Word, calls: list[list[str]], jobs: int) -> None:
    shutil.rmtree(bench.work / "out", ignore_errors=True)
    (bench.work / "out").mkdir()
    lines = bench.write_lines([[program, *call] for call in calls])
    bench.run(bench.build / "bench/bench-spawn", jobs, lines)


def build_with_own_daemon(bench: Bench, calls: list[list[str]], jobs: int) -> None:
    """The daemon is our child, so that its CPU time and its workers' are counted."""
    command = [str(bench.build / "bin/shaderd"), f"--jobs={jobs}"]
    with subprocess.Popen(command, env=bench.env, stderr=subprocess.PIPE) as daemon:
        assert daemon.stderr is not None
        daemon.stderr.readline()
        try:
            build(bench, bench.wrapper, calls, jobs)
        finally:
            daemon.terminate()
            daemon.communicate()


def compare(bench: Bench, header: Path | None, jobs: int) -> None:
    bench.empty_cache()
    calls = bench.checkout("saved")
    plain_cpu, plain_wall = cost(partial(build, bench, bench.glslc, calls, jobs))
    total = 0.0
    for scenario in ("empty cache", "all hits", *(["header edited"] if header else [])):
        if header is not None and scenario == "header edited":
            path = bench.work / "saved" / header.relative_to(bench.root)
            path.write_text(path.read_text() + UNUSED.format(path.stat().st_size))
        cpu, wall = cost(partial(build_with_own_daemon, bench, calls, jobs))
        said = bench.report("stats")["saved_microseconds"] / 1e6 - total
        total += said
        bench.client("stop")
        show(
            f"time saved, {scenario}, {jobs} at a time",
            f"{said:.2f} s",
            f"CPU {plain_cpu - cpu:.2f} s, wall {plain_wall - wall:.2f} s",
            f"{said / (plain_cpu - cpu):.2f} times CPU, "
            f"{said / jobs / (plain_wall - wall):.2f} times wall by jobs",
        )


def run(bench: Bench, header: Path | None) -> None:
    for jobs in (1, 2):
        compare(bench, header, jobs)
