"""Large caches, long runs, large manifests and large embedded sets."""

import os
import subprocess
import time
from pathlib import Path

from harness import Bench, Word, show, show_pair

TINY = "#version 450\nlayout(binding = 0) buffer B { uint b; };\nvoid main() { b = V; }\n"
STEP = 20_000


def fill(bench: Bench, start: int, end: int) -> None:
    source = bench.work / "tiny.comp"
    lines: list[list[Word]] = [
        [source, f"-DV={value}", "-o/dev/null"] for value in range(start, end)
    ]
    bench.client("build", "--commands", bench.write_lines(lines))


def worker_megabytes(pid: int) -> float:
    workers = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    pages = [int(Path(f"/proc/{worker}/statm").read_text().split()[1]) for worker in workers]
    return max(pages, default=0) * os.sysconf("SC_PAGESIZE") / 1e6


def long_run(bench: Bench) -> None:
    limit = 10 << 20
    bench.empty_cache()
    bench.client("stats", "--max-size", limit)
    for start in range(0, 100_000, STEP):
        fill(bench, start, start + STEP)
        status, size = bench.report("status"), bench.report("stats")["bytes"]
        show(
            f"daemon after {start + STEP:,} requests",
            f"{status['resident_bytes'] / 1e6:.1f} MB",
            f"largest worker, {worker_megabytes(status['pid']):.0f} MB",
            f"disk at {size / limit:.2f} of its limit",
        )


def large_cache(bench: Bench) -> None:
    hits: list[list[Word]] = []
    bench.empty_cache()
    for count in (2_000, 200_000):
        folder = bench.work / f"cache-{count}"
        bench.env["SHADERD_DIR"], usual = str(folder), bench.env["SHADERD_DIR"]
        fill(bench, 0, count)
        bench.client("stop")
        bench.env["SHADERD_DIR"] = usual
        wrapper: list[Word] = [
            "/usr/bin/env",
            f"SHADERD_DIR={folder}",
            bench.wrapper,
            bench.work / "tiny.comp",
        ]
        hits.append([*wrapper, "-o", "NEW.spv"])
    # Each hit is of another entry, spread over the whole store.
    turns = [
        [*hit, f"-DV={i * step}"]
        for i in range(2000)
        for hit, step in zip(hits, (1, 100), strict=True)
    ]
    times = bench.latencies(*turns, count=1)
    small, large = (bench.by_round(times[first::2]) for first in (0, 1))
    show_pair("one hit with 200,000 entries", large, "with 2,000", small, "{:.2f} ms")
    for count in (2_000, 200_000):
        bench.client("stop", "--dir", bench.work / f"cache-{count}")


def show_cost(bench: Bench, scenario: str, *command: Word) -> None:
    """GNU time measures the memory: a child of this process would start with our own."""
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f%M", *map(str, command)],
        env=bench.env,
        capture_output=True,
        check=True,
    )
    seconds = time.perf_counter() - start
    show(scenario, f"{seconds:.2f} s", f"peak memory, {int(done.stderr.split()[-1]) / 1000:.0f} MB")


def build_command(bench: Bench, source: str, count: int, folder: str) -> list[Word]:
    manifest = bench.work / f"{folder}.yaml"
    manifest.write_text(f"shaders: [{{source: {source}, axes: {{V: {list(range(count))}}}}}]")
    return [
        bench.build / "bin/shaderd-client",
        "build",
        manifest,
        "-o",
        bench.work / folder,
        "--embed",
        "set",
    ]


def large_manifests(bench: Bench) -> None:
    for count in (2_000, 20_000):
        bench.empty_cache()
        show_cost(
            bench,
            f"a manifest of {count:,} variants, cold",
            *build_command(bench, "tiny.comp", count, f"set-{count}"),
        )


def large_embed(bench: Bench) -> None:
    table = ", ".join(f"{i}u" for i in range(1300))
    (bench.work / "large.comp").write_text(TINY.replace("b = V", f"b = uint[](V, {table})[b]"))
    command = build_command(bench, "large.comp", 2000, "large")
    bench.run(*command)
    pack = bench.work / "large/set.c.pack"
    size = pack.stat().st_size
    for path in pack.parent.iterdir():
        path.unlink()
    show_cost(bench, f"embedding {size / 1e6:.0f} MB, all hits", *command)
    show_cost(
        bench,
        "compiling that with c++",
        "c++",
        "-xc++",
        "-O2",
        "-c",
        pack.with_suffix(""),
        "-o",
        bench.work / "set.o",
    )


def run(bench: Bench) -> None:
    (bench.work / "tiny.comp").write_text(TINY)
    long_run(bench)
    large_cache(bench)
    large_manifests(bench)
    large_embed(bench)
