"""The daemon's cost for a miss when many others wait, and a lone call beside a large build."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from harness import JOBS, Bench, Word, show, show_pair
from scale import TINY

WINDOW = 64  # how many requests one batch keeps open
MANY_CLIENTS = 200
MEASURED_MISSES = 2000
VALUES = count()


@contextmanager
def building(bench: Bench, source: Path, clients: int, calls_each: int) -> Iterator[None]:
    """Keeps that many batches running, and yields once all their requests wait in the daemon."""
    bench.empty_cache()
    bench.client("stats")
    batches = []
    try:
        for client in range(clients):
            lines: list[list[Word]] = [
                [source, f"-DV={next(VALUES)}", "-o/dev/null"] for _ in range(calls_each)
            ]
            commands = bench.write_lines(lines, f"batch-{client}")
            command = [bench.build / "bin/shaderd-client", "build", "--commands", commands]
            batches.append(
                subprocess.Popen(list(map(str, command)), env=bench.env, stdout=subprocess.DEVNULL)
            )
        while bench.report("status")["waiting"] < 0.8 * clients * WINDOW:
            if any(batch.poll() is not None for batch in batches):
                raise SystemExit("a batch ended before the backlog had built up")
            time.sleep(0.05)
        yield
    finally:
        for batch in batches:
            batch.kill()
            batch.wait()


def loop_microseconds(bench: Bench, clients: int) -> float:
    """The CPU time of the daemon's main thread for each miss."""
    calls_each = 4 * WINDOW + 5 * MEASURED_MISSES // clients
    with building(bench, bench.work / "tiny.comp", clients, calls_each):
        schedstat = Path(f"/proc/{bench.report('status')['pid']}/schedstat")

        def sample() -> tuple[int, float]:
            return bench.report("stats")["misses"], int(schedstat.read_text().split()[0]) / 1000

        first = last = sample()
        while last[0] - first[0] < MEASURED_MISSES:
            time.sleep(0.5)
            last = sample()
        return (last[1] - first[1]) / (last[0] - first[0])


def compiles_ahead_of_a_lone_call(bench: Bench) -> float:
    """The call's wait, as the number of the build's compiles that end meanwhile on each core."""
    slow = bench.work / "slow.comp"
    slow.write_text(TINY.replace("b = V;", "b = V;" + " b = b * b + V;" * 20_000))

    def misses() -> int:
        return int(bench.report("stats")["misses"])

    with building(bench, slow, 1, 10 * WINDOW):
        waits = []
        for _ in range(bench.rounds):
            before = misses()
            bench.run(bench.wrapper, bench.work / "tiny.comp", f"-DV={next(VALUES)}", "-o/dev/null")
            waits.append((misses() - before - 1) / JOBS)
        return max(waits)


def run(bench: Bench) -> None:
    (bench.work / "tiny.comp").write_text(TINY)
    few, many = bench.in_turn(
        lambda: loop_microseconds(bench, 1), lambda: loop_microseconds(bench, MANY_CLIENTS)
    )
    scenario = f"a miss, {MANY_CLIENTS * WINDOW:,} waiting"
    show_pair(scenario, many, f"{WINDOW} waiting", few, "{:.0f} us")
    show(
        "a lone call beside a build waits for",
        f"{compiles_ahead_of_a_lone_call(bench):.1f}",
        "compiles a core, at most",
    )
