"""From an empty cache and no daemon: one call for each shader, against the plain compiler."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness import Bench, Word, show_pair
from plain import check_bytes, show_speedups

# How a call reaches shaderd: as `shaderd-client COMPILER`, or by the wrapper with that toolchain.
WAYS = ("exact", "auto", "builtin")


def prefix(bench: Bench, way: str) -> list[Word]:
    client = bench.build / "bin/shaderd-client"
    return [client, bench.compiler] if way == "exact" else [bench.wrapper]


def environment(bench: Bench, way: str) -> dict[str, str]:
    return {
        "PATH": f"{Path(bench.compiler).parent}{os.pathsep}{bench.env['PATH']}",
        "SHADERD_TOOLCHAIN": "builtin" if way == "builtin" else "auto",
    }


def build(bench: Bench, way: str) -> float:
    bench.empty_cache()
    lines = [[*prefix(bench, way), *call] for call in bench.checkout("first")]
    return bench.time_build(*bench.spawning(lines), env=environment(bench, way))


def run(bench: Bench, ways: list[str]) -> None:
    show_speedups(bench, {f"empty cache, {way}": partial(build, bench, way) for way in ways})


def one_call(bench: Bench, way: str | None) -> float:
    """The milliseconds until the only call returns. With no way, it is the plain compiler's."""
    bench.empty_cache()
    bench.empty_outputs()
    (call,) = bench.checkout("first")
    command = bench.spawning([[*(prefix(bench, way) if way else [bench.compiler]), *call]], 1)
    microseconds = int(bench.run(*command, env=environment(bench, way or "auto")).split()[-1])
    if way:
        bench.unchecked.append(bench.digests())
    else:
        bench.expected = bench.digests()
    return microseconds / 1000


def run_one(bench: Bench, ways: list[str]) -> None:
    """A build of one shader, which must not wait for anything that only a larger one repays."""
    bench = replace(bench, calls=[bench.calls[len(bench.calls) // 2]], expected={}, unchecked=[])
    plain, *others = bench.in_turn(*(partial(one_call, bench, way) for way in (None, *ways)))
    name = Path(bench.compiler).name
    for way, times in zip(ways, others, strict=True):
        show_pair(f"one shader, empty cache, {way}", times, name, plain, "{:.0f} ms")
    check_bytes(bench)
