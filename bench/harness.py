"""A workload in a folder of its own, and the ways to run and time it."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
JOBS = len(os.sched_getaffinity(0))
OUTPUT_OPTIONS = ("-o", "-Fo")
DEPFILE_OPTIONS = ("-MF", "--depfile", "-depfile")
Word = str | Path | int
Measure = Callable[[], float]
Series = Sequence[float]  # one value for each round


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def show(scenario: str, measured: str, against: str = "", ratio: str = "") -> None:
    print(f"{scenario:<38}{measured:>12}  {against:<28}{ratio}", flush=True)


def quotients(above: Series, below: Series) -> Series:
    return [a / b for a, b in zip(above, below, strict=True)]


def paired(above: Series, below: Series, unit: str = "times") -> str:
    """The median and the range of the ratios within each round, which drift affects least."""
    ratios = quotients(above, below)
    return f"{median(ratios):.2f} {unit} ({min(ratios):.2f} to {max(ratios):.2f})"


def show_pair(scenario: str, ours: Series, peer: str, theirs: Series, form: str) -> None:
    """`form` is the format of one value."""
    against = f"{peer}, {form.format(median(theirs))}"
    show(scenario, form.format(median(ours)), against, paired(ours, theirs))


@dataclass
class Bench:
    build: Path
    work: Path
    compiler: str
    rounds: int
    env: dict[str, str]
    calls: list[list[str]] = field(default_factory=list)
    root: Path = Path()
    is_plain_split: bool = False  # each round times the plain compiler on other calls
    # The SHA-256 of each module, by the number of its call: from the plain compiler, and from each
    # build that has not been checked yet.
    expected: dict[int, bytes] = field(default_factory=dict)
    unchecked: list[dict[int, bytes]] = field(default_factory=list)

    @property
    def wrapper(self) -> Path:
        name = Path(self.compiler).name
        kind = next((kind for kind in ("glslang", "slangc", "dxc") if kind in name), "glslc")
        return self.build / f"bin/shaderd-{kind}"

    def run(self, *command: Word, env: dict[str, str] | None = None) -> str:
        done = subprocess.run(
            list(map(str, command)), env={**self.env, **(env or {})}, capture_output=True, text=True
        )
        if done.returncode != 0:
            raise SystemExit(f"{shlex.join(map(str, command))} failed:\n{done.stderr}")
        return done.stdout

    def client(self, *arguments: Word) -> str:
        return self.run(self.build / "bin/shaderd-client", *arguments)

    def report(self, name: str) -> Any:
        return json.loads(self.client(name, "--json"))

    def empty_cache(self) -> None:
        self.client("stop")
        shutil.rmtree(self.env["SHADERD_DIR"], ignore_errors=True)

    def write_lines(self, lines: Sequence[Sequence[Word]], name: str = "lines") -> Path:
        path = self.work / name
        path.write_text("".join(shlex.join(map(str, line)) + "\n" for line in lines))
        return path

    def checkout(self, name: str) -> list[list[str]]:
        """Copies the sources. Returns the calls on that copy, with their outputs in `out`."""
        copy = self.work / name
        if not copy.exists():
            shutil.copytree(self.root, copy)
        calls = [[word.replace(str(self.root), str(copy)) for word in call] for call in self.calls]
        for number, call in enumerate(calls):
            for at, option in enumerate(call[:-1]):
                if option in OUTPUT_OPTIONS + DEPFILE_OPTIONS:
                    ending = Path(call[at + 1]).suffix if option in OUTPUT_OPTIONS else ".depfile"
                    call[at + 1] = f"{self.work}/out/{number}{ending}"
        return calls

    def modules(self) -> dict[int, Path]:
        paths = (self.work / "out").iterdir()
        return {int(path.stem): path for path in paths if path.suffix not in (".d", ".depfile")}

    def digests(self) -> dict[int, bytes]:
        return {n: hashlib.sha256(path.read_bytes()).digest() for n, path in self.modules().items()}

    def empty_outputs(self) -> None:
        shutil.rmtree(self.work / "out", ignore_errors=True)
        (self.work / "out").mkdir()
        os.sync()

    def spawning(self, lines: Sequence[Sequence[Word]], jobs: int = JOBS) -> list[Word]:
        return [self.build / "bench/bench-spawn", jobs, self.write_lines(lines)]

    def time_build(self, *command: Word, env: dict[str, str] | None = None) -> float:
        """Times a build into an empty folder, from no daemon until the daemon has exited."""
        self.client("stop")
        self.empty_outputs()
        seconds = timed(lambda: self.run(*command, env=env))
        if "SHADERD_REMOTE" not in self.env:  # a build does not wait for its uploads
            seconds += timed(lambda: self.client("stop"))
        self.unchecked.append(self.digests())
        return seconds

    def one_by_one(self, calls: list[list[str]]) -> float:
        return self.time_build(*self.spawning([[self.wrapper, *call] for call in calls]))

    def batch(self, calls: list[list[str]]) -> float:
        return self.time_build(
            self.build / "bin/shaderd-client", "build", "--commands", self.write_lines(calls)
        )

    def cold(self, build: Measure) -> float:
        self.empty_cache()
        return build()

    def in_turn(self, *measures: Measure) -> list[Series]:
        """Takes the measures in turn, so that a noisy spell falls on all of them."""
        rounds = [[measure() for measure in measures] for _ in range(self.rounds)]
        return list(zip(*rounds, strict=True))

    def by_round(self, samples: Series) -> Series:
        """The median of each consecutive part of `samples`."""
        size = len(samples) // self.rounds
        return [median(samples[i * size : (i + 1) * size]) for i in range(self.rounds)]

    def latencies(self, *commands: Sequence[Word], count: int = 200) -> list[float]:
        """The median milliseconds of each command, run in turn as whole processes.

        NEW in a word becomes a fresh name: replacing a file costs more than all the rest.
        """
        self.empty_outputs()
        lines = [
            [str(word).replace("NEW", f"{self.work}/out/{number}") for word in command]
            for number, command in enumerate(commands * count)
        ]
        times = [int(line) / 1000 for line in self.run(*self.spawning(lines, 1)).split()]
        return [median(times[i :: len(commands)]) for i in range(len(commands))]
