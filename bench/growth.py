"""What an input costs at one size and at ten times that size, which should be ten times as much."""

import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import Bench, Word, paired, show

HEAD = "#version 140\n#extension GL_GOOGLE_include_directive : require\n"
MAIN = "void main() {}\n"

# Writes an input of some size into an empty folder, and returns the command to run there.
Input = Callable[[Bench, Path, int], list[Word]]


@dataclass
class Cost:
    seconds: float  # of CPU, in all processes
    megabytes: float  # the peak of the largest one
    has_failed: bool = False

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB{', refused' * self.has_failed}"


def daemon_cost(pid: int) -> Cost:
    """Of the daemon and its workers, so far."""
    cost = Cost(0, 0)
    for process in [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]:
        ticks = Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2].split()[11:15]
        peak = Path(f"/proc/{process}/status").read_text().partition("VmHWM:")[2].split()
        cost.seconds += sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        cost.megabytes = max(cost.megabytes, int(peak[0]) / 1000 if peak else 0)
    return cost


def measure(bench: Bench, folder: Path, command: list[Word]) -> Cost:
    bench.client("stop")
    bench.client("stats")
    pid = bench.report("status")["pid"]
    before = daemon_cost(pid)
    done = subprocess.run(
        ["/usr/bin/time", "-f\n%U %S %M", *map(str, command)],
        env=bench.env,
        cwd=folder,
        capture_output=True,
    )
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    after = daemon_cost(pid)
    seconds = user + system + after.seconds - before.seconds
    return Cost(seconds, max(kilobytes / 1000, after.megabytes), done.returncode != 0)


def cold_and_again(bench: Bench, write: Input, count: int) -> list[Cost]:
    folder = bench.work / "input"
    folder.mkdir()
    command = write(bench, folder, count)
    bench.empty_cache()
    costs = [measure(bench, folder, command) for _ in range(2)]
    shutil.rmtree(folder)
    return costs


def typical(costs: Sequence[Cost]) -> Cost:
    return Cost(
        median(cost.seconds for cost in costs),
        max(cost.megabytes for cost in costs),
        any(cost.has_failed for cost in costs),
    )


def show_growth(bench: Bench, scenario: str, write: Input, size: int) -> None:
    """Shows a cold run and a second one, at `size` and at ten times that."""
    runs = [cold_and_again(bench, write, count) for count in (size, 10 * size) * bench.rounds]
    names = f"{size:,} {scenario}", "  again"
    for name, costs in zip(names, zip(*runs, strict=True), strict=True):
        seconds = [max(cost.seconds, 0.01) for cost in costs]
        ratio = paired(seconds[1::2], seconds[::2])
        show(name, str(typical(costs[::2])), f"tenfold, {typical(costs[1::2])}", ratio)


def write_wide(folder: Path, count: int) -> None:
    for number in range(count):
        (folder / f"header-{number}.h").write_text(f"// {number}\n")
    lines = "".join(f'#include "header-{number}.h"\n' for number in range(count))
    (folder / "a.vert").write_text(HEAD + lines + MAIN)


def write_deep(folder: Path, count: int) -> None:
    """The compiler leaves the chain out, since it is deeper than includes may nest."""
    for number in range(count):
        (folder / f"{number}").mkdir()
        (folder / f"{number}/a.h").write_text(f"#include <{number + 1}/a.h>\n")
    (folder / "a.vert").write_text(f"{HEAD}#if 0\n#include <0/a.h>\n#endif\n{MAIN}")


def glslang(bench: Bench) -> list[Word]:
    return [bench.build / "bin/shaderd-glslang", "-V", "-I.", "a.vert"]


def wide(bench: Bench, folder: Path, count: int) -> list[Word]:
    write_wide(folder, count)
    return [bench.wrapper, "a.vert", "-MD"]


def wide_glslang(bench: Bench, folder: Path, count: int) -> list[Word]:
    write_wide(folder, count)
    return glslang(bench)


def deep(bench: Bench, folder: Path, count: int) -> list[Word]:
    write_deep(folder, count)
    return [bench.wrapper, "-I.", "a.vert"]


def deep_glslang(bench: Bench, folder: Path, count: int) -> list[Word]:
    write_deep(folder, count)
    return glslang(bench)


def many_ways(bench: Bench, folder: Path, count: int) -> list[Word]:
    """Each header includes the next two, so the ways to the last one multiply."""
    for number in range(count):
        (folder / f"{number}").mkdir()
        below = range(number + 1, min(number + 3, count))
        lines = "".join(f'#include "{other}/a.h"\n' for other in below)
        (folder / f"{number}/a.h").write_text(
            f"#ifndef H{number}\n#define H{number}\n{lines}#endif\n"
        )
    # The last comes first, or the guards would nest deeper than glslang allows.
    lines = "".join(f'#include "{number}/a.h"\n' for number in reversed(range(count)))
    (folder / "a.vert").write_text(HEAD + lines + MAIN)
    return glslang(bench)


def external_batch(bench: Bench, folder: Path, count: int) -> list[Word]:
    """The compiler is one that the client runs. It assembles, which needs no symbol tables."""
    for number in range(count):
        (folder / f"{number}.spvasm").write_text(f"; {number}\nOpCapability Shader\n")
    lines = bench.write_lines([[f"{n}.spvasm", "-o", f"{n}.spv"] for n in range(count)])
    client = bench.build / "bin/shaderd-client"
    return [
        "/usr/bin/env",
        f"SHADERD_TOOLCHAIN={bench.compiler}",
        client,
        "build",
        "--commands",
        lines,
    ]


def run(bench: Bench) -> None:
    show_growth(bench, "includes side by side", wide, 4000)
    show_growth(bench, "of those for glslang", wide_glslang, 4000)
    show_growth(bench, "includes in a chain", deep, 1000)
    show_growth(bench, "of those for glslang", deep_glslang, 1000)
    show_growth(bench, "headers in as many folders", many_ways, 17)
    show_growth(bench, "calls of an external compiler", external_batch, 200)
