"""Builds and single hits, each against glslc or against its limit."""

import shutil
import subprocess
import time
from functools import partial
from pathlib import Path

from harness import JOBS, ROOT, Bench, Measure, Word, show, show_pair
from hit import hit_and_copy
from plain import check_bytes, show_speedups

UNUSED = """
#ifndef UNUSED_{0}
#define UNUSED_{0}
struct Unused{0} {{ float a; }};
float unused{0}(float a) {{ return a * 2.0; }}
#endif
"""


def edit_and_build(bench: Bench, header: Path) -> float:
    calls = bench.checkout("edited")
    path = bench.work / "edited" / header.relative_to(bench.root)
    path.write_text(path.read_text() + UNUSED.format(path.stat().st_size))
    return bench.one_by_one(calls)


def hits_elsewhere(bench: Bench) -> float:
    seconds = bench.one_by_one(bench.checkout("second"))
    if bench.report("stats")["misses"] > len(bench.calls):
        print("(some calls missed in the second checkout: their results show paths)")
    return seconds


def builds(bench: Bench, header: Path | None) -> None:
    """Each build uses the cache that the one before it leaves."""
    calls = bench.checkout("first")
    measures: dict[str, Measure] = {
        "empty cache, wrapper": lambda: bench.cold(lambda: bench.one_by_one(calls)),
        "all hits, wrapper, other checkout": partial(hits_elsewhere, bench),
        "all hits, batch, outputs deleted": lambda: bench.batch(bench.checkout("second")),
    }
    if header is not None:
        measures[f"unused code added to {header.name}"] = partial(edit_and_build, bench, header)
    measures["empty cache, batch"] = lambda: bench.cold(lambda: bench.batch(calls))
    if bench.report("toolchain")["toolchain"] == "builtin":
        loop = bench.build / "bench/bench-bare"
        measures["a bare loop"] = lambda: bench.time_build(loop, JOBS, bench.write_lines(calls))

    times = show_speedups(bench, measures)
    if bare := times.get("a bare loop"):
        show_pair(
            "empty cache, batch", times["empty cache, batch"], "a bare loop", bare, "{:.2f} s"
        )


def disk(bench: Bench, raw: int) -> None:
    stored = sum(path.stat().st_blocks * 512 for path in Path(bench.env["SHADERD_DIR"]).iterdir())
    show(
        "cache on disk",
        f"{stored / 1e6:.1f} MB",
        f"the modules, {raw / 1e6:.1f} MB",
        f"{stored / raw:.2f} times",
    )


def idle_hits(bench: Bench, hit: list[Word], copy: list[Word]) -> None:
    peers = {"cp": copy}
    if ccache := shutil.which("ccache", path=bench.env["PATH"]):
        (bench.work / "small.c").write_text("int twice(int a) { return 2 * a; }\n")
        peers["a ccache hit"] = [
            ccache,
            "cc",
            "-c",
            bench.work / "small.c",
            "-o",
            "NEW.o",
        ]
    rounds = [bench.latencies(hit, *peers.values()) for _ in range(bench.rounds)]
    ours, *others = zip(*rounds, strict=True)
    for name, theirs in zip(peers, others, strict=True):
        show_pair("one hit, whole process", ours, name, theirs, "{:.2f} ms")


def busy_hit(bench: Bench, hit: list[Word]) -> float:
    slow = [str(bench.wrapper), "-O", str(ROOT / "tests/cases/slow-optimizer.comp"), "-o/dev/null"]
    env = {**bench.env, "SHADERD_DEDUPE": "off"}  # The shader does not read N.
    holders = [subprocess.Popen([*slow, f"-DN={i}"], env=env) for i in range(JOBS)]
    while len(bench.report("status")["jobs"]) < JOBS:
        time.sleep(0.05)
    (milliseconds,) = bench.latencies(hit)
    if len(bench.report("status")["jobs"]) < JOBS:
        print("(the workers did not stay busy)")
    for holder in holders:
        holder.kill()
        holder.wait()
    while bench.report("status")["jobs"]:
        time.sleep(0.05)
    return milliseconds


def run(bench: Bench, header: Path | None) -> None:
    builds(bench, header)
    bench.batch(bench.checkout("first"))
    check_bytes(bench)
    sizes = sorted((path.stat().st_size, number) for number, path in bench.modules().items())
    disk(bench, sum(size for size, _ in sizes))
    hit, copy = hit_and_copy(bench, sizes[len(sizes) // 2][1])
    idle_hits(bench, hit, copy)
    idle, busy = bench.in_turn(lambda: bench.latencies(hit)[0], partial(busy_hit, bench, hit))
    show_pair("one hit, all workers busy", busy, "idle", idle, "{:.2f} ms")
