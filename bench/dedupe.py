"""What deduplication gains or costs: a build with it against a build without, and a history."""

import shutil
from collections.abc import Sequence
from functools import partial

from harness import JOBS, Bench, show, show_pair
from hit import hit_and_copy
from saved import cost, with_own_daemon

PLAIN_SAMPLE = 25  # of a history's calls, one in this many is also run plainly


def cold_batch(bench: Bench, calls: list[list[str]], mode: str) -> float:
    bench.env["SHADERD_DEDUPE"] = mode
    try:
        return bench.cold(lambda: bench.batch(calls))
    finally:
        del bench.env["SHADERD_DEDUPE"]


def run(bench: Bench) -> None:
    calls = bench.checkout("first")
    off, on = bench.in_turn(*(partial(cold_batch, bench, calls, mode) for mode in ("off", "auto")))
    show_pair("empty cache, one batch", on, "with dedupe off", off, "{:.2f} s")
    stats = bench.report("stats")
    show("  compiles", f"{stats['misses']:,}", f"deduplicated, {stats['deduplicated']:,}")
    if any(digests != bench.unchecked[0] for digests in bench.unchecked):
        raise SystemExit("the modules differ between builds with and without deduplication")
    bench.unchecked.clear()

    hit, _ = hit_and_copy(bench, len(calls) // 2)
    commands = [["/usr/bin/env", f"SHADERD_DEDUPE={mode}", *hit] for mode in ("off", "auto")]
    off, on = zip(*(bench.latencies(*commands) for _ in range(bench.rounds)), strict=True)
    show_pair("one exact hit", on, "with dedupe off", off, "{:.2f} ms")


def build_revision(bench: Bench, mode: str, calls: list[list[str]]) -> float:
    """Returns the CPU seconds of a clean build, on the cache that this mode has had so far."""
    usual, bench.env["SHADERD_DIR"] = bench.env["SHADERD_DIR"], str(bench.work / f"cache-{mode}")
    try:
        bench.empty_outputs()
        batch = partial(
            bench.client, "build", "--commands", bench.write_lines(calls), "--dedupe", mode
        )
        return cost(partial(with_own_daemon, bench, JOBS, batch))[0]
    finally:
        bench.env["SHADERD_DIR"] = usual


def run_history(bench: Bench, revisions: Sequence[Bench]) -> None:
    """Builds each revision clean, oldest first. The first only fills the caches."""
    rounds: list[tuple[float, float, float]] = []
    for number, revision in enumerate(revisions):
        shutil.rmtree(bench.work / "revision", ignore_errors=True)
        calls = revision.checkout("revision")
        off = build_revision(bench, "off", calls)
        expected = bench.digests()
        on = build_revision(bench, "auto", calls)
        if bench.digests() != expected:
            raise SystemExit(f"the modules of {revision.root} differ with deduplication")
        if number > 0:
            sample = calls[number % PLAIN_SAMPLE :: PLAIN_SAMPLE] or calls
            command = bench.spawning([[bench.compiler, *call] for call in sample])
            plain = cost(partial(bench.run, *command))[0] * len(calls) / len(sample)
            rounds.append((plain, off, on))
    plain, off, on = (sum(column) for column in zip(*rounds, strict=True))
    show(f"{len(rounds)} revisions, plainly", f"{plain:.0f} CPU s", f"scaled from 1/{PLAIN_SAMPLE}")
    show("  with dedupe off", f"{off:.1f} CPU s", "", f"{plain / off:.1f} times less")
    show("  with dedupe on", f"{on:.1f} CPU s", "", f"{plain / on:.1f} times less")
