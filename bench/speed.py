"""Builds and single hits, each against glslc or against its limit."""

import shutil
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import JOBS, ROOT, Bench, Word, show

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
    return bench.one_by_one(bench.wrapper, calls)


def misses(bench: Bench, header: Path | None) -> None:
    """Times glslc again in each round, or the machine's drift would fall on one side only."""
    calls = bench.checkout("first")
    builds: dict[str, Callable[[], float]] = {
        "glslc": lambda: bench.one_by_one(bench.glslc, calls),
        "empty cache, wrapper": lambda: bench.cold(lambda: bench.one_by_one(bench.wrapper, calls)),
    }
    if header is not None:
        builds[f"unused code added to {header.name}"] = partial(edit_and_build, bench, header)
    builds["empty cache, batch"] = lambda: bench.cold(lambda: bench.batch(calls))
    if bench.report("toolchain")["toolchain"] == "builtin":
        loop = bench.build / "bench/bench-bare"
        builds["bare"] = lambda: bench.time_build(loop, JOBS, bench.write_lines(calls))

    medians = dict(zip(builds, bench.medians(*builds.values()), strict=True))
    bench.glslc_seconds = medians.pop("glslc")
    bare = medians.pop("bare", None)
    show("glslc, in turn with shaderd", f"{bench.glslc_seconds:.2f} s")
    for scenario, seconds in medians.items():
        bench.show_speedup(scenario, seconds)
    if bare is not None:
        ratio = medians["empty cache, batch"] / bare
        show("", "", f"a bare loop, {bare:.2f} s", f"{ratio:.2f} times its time")


def disk(bench: Bench) -> None:
    stored = sum(path.stat().st_blocks * 512 for path in Path(bench.env["SHADERD_DIR"]).iterdir())
    raw = sum(map(len, bench.expected.values()))
    show(
        "cache on disk",
        f"{stored / 1e6:.1f} MB",
        f"the modules, {raw / 1e6:.1f} MB",
        f"{stored / raw:.2f} times",
    )


def all_hits(bench: Bench) -> None:
    moved = bench.checkout("second")
    warm, batch = bench.medians(
        lambda: bench.one_by_one(bench.wrapper, moved), lambda: bench.batch(moved)
    )
    if bench.report("stats")["misses"] > len(moved):
        print("(some calls missed in the second checkout: their results show paths)")
    bench.show_speedup("all hits, wrapper, other checkout", warm)
    bench.show_speedup("all hits, batch, outputs deleted", batch)


def typical_hit(bench: Bench) -> tuple[list[Word], Path]:
    """The call whose module has the median size, and a copy of that module."""
    name = sorted(bench.expected, key=lambda name: len(bench.expected[name]))[
        len(bench.expected) // 2
    ]
    module = bench.work / "typical.spv"
    module.write_bytes(bench.expected[name])
    stem = str(bench.work / "out" / Path(name).stem)
    call = bench.checkout("first")[int(Path(name).stem)]
    return [bench.wrapper, *(word.replace(stem, "NEW") for word in call)], module


def single_hits(bench: Bench) -> None:
    hit, module = typical_hit(bench)
    peers: dict[str, list[Word]] = {"cp": ["/bin/cp", module, "NEW.spv"]}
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
    idle, *others = bench.latencies(hit, *peers.values())
    for name, other in zip(peers, others, strict=True):
        show(
            "one hit, whole process",
            f"{idle:.2f} ms",
            f"{name}, {other:.2f} ms",
            f"{idle / other:.2f} times",
        )

    (idle,) = bench.latencies(hit)
    slow = [str(bench.wrapper), "-O", str(ROOT / "tests/cases/slow-optimizer.comp"), "-o/dev/null"]
    holders = [subprocess.Popen([*slow, f"-DN={i}"], env=bench.env) for i in range(JOBS)]
    while len(bench.report("status")["jobs"]) < JOBS:
        time.sleep(0.05)
    (busy,) = bench.latencies(hit)
    if len(bench.report("status")["jobs"]) < JOBS:
        print("(the workers did not stay busy)")
    for holder in holders:
        holder.kill()
        holder.wait()
    show(
        "one hit, all workers busy",
        f"{busy:.2f} ms",
        f"idle, {idle:.2f} ms",
        f"{busy / idle:.2f} times",
    )


def run(bench: Bench, header: Path | None) -> None:
    """The later steps use the cache that the last cold build leaves."""
    misses(bench, header)
    disk(bench)
    all_hits(bench)
    single_hits(bench)
