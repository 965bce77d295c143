"""A workload in a folder of its own, and the ways to run and time it."""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
JOBS = len(os.sched_getaffinity(0))
Word = str | Path | int


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def show(scenario: str, measured: str, against: str = "", ratio: str = "") -> None:
    print(f"{scenario:<38}{measured:>12}  {against:<28}{ratio}", flush=True)


@dataclass
class Bench:
    build: Path
    work: Path
    glslc: str
    rounds: int
    env: dict[str, str]
    calls: list[list[str]] = field(default_factory=list)
    root: Path = Path()
    expected: dict[str, bytes] = field(default_factory=dict)
    glslc_seconds: float = 0

    @property
    def wrapper(self) -> Path:
        return self.build / "bin/shaderd-glslc"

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
            for option, ending in (("-o", "spv"), ("-MF", "d")):
                if option in call:
                    call[call.index(option) + 1] = f"{self.work}/out/{number}.{ending}"
        return calls

    def modules(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in (self.work / "out").glob("*.spv")}

    def time_build(self, *command: Word, is_checked: bool = True) -> float:
        """Times a build into an empty folder, from no daemon until the daemon has exited."""
        shutil.rmtree(self.work / "out", ignore_errors=True)
        (self.work / "out").mkdir()
        self.client("stop")
        os.sync()
        seconds = timed(lambda: self.run(*command))
        if "SHADERD_REMOTE" not in self.env:  # a build does not wait for its uploads
            seconds += timed(lambda: self.client("stop"))
        if is_checked and self.expected and self.modules() != self.expected:
            raise SystemExit(f"{command[0]} did not give glslc's bytes")
        return seconds

    def one_by_one(self, program: Word, calls: list[list[str]]) -> float:
        lines = self.write_lines([[program, *call] for call in calls])
        spawn = self.build / "bench/bench-spawn"
        return self.time_build(spawn, JOBS, lines, is_checked=program != self.glslc)

    def batch(self, calls: list[list[str]]) -> float:
        return self.time_build(
            self.build / "bin/shaderd-client", "build", "--commands", self.write_lines(calls)
        )

    def cold(self, build: Callable[[], float]) -> float:
        self.empty_cache()
        return build()

    def medians(self, *measures: Callable[[], float]) -> list[float]:
        """Takes the measures in turn, so that a noisy spell falls on all of them."""
        rounds = [[measure() for measure in measures] for _ in range(self.rounds)]
        return [statistics.median(column) for column in zip(*rounds, strict=True)]

    def latencies(self, *commands: Sequence[Word], count: int = 1000) -> list[float]:
        """The median milliseconds of each command, run in turn as whole processes.

        NEW in a word becomes a fresh name: replacing a file costs more than all the rest.
        """
        shutil.rmtree(self.work / "out", ignore_errors=True)
        (self.work / "out").mkdir()
        os.sync()
        lines = [
            [str(word).replace("NEW", f"{self.work}/out/{number}") for word in command]
            for number, command in enumerate(commands * count)
        ]
        printed = self.run(self.build / "bench/bench-spawn", 1, self.write_lines(lines))
        times = [int(line) / 1000 for line in printed.split()]
        return [statistics.median(times[i :: len(commands)]) for i in range(len(commands))]

    def measure_glslc(self) -> None:
        """Times glslc as it is. Where its heap leaked into a module, asks it again with zeros."""
        calls = self.checkout("first")
        self.glslc_seconds = self.one_by_one(self.glslc, calls)
        plain = self.modules()
        self.batch(calls)
        ours = self.modules()
        for number, call in enumerate(calls):
            name = f"{number}.spv"
            if ours[name] != plain[name]:
                self.run(self.glslc, *call, env={"MALLOC_PERTURB_": "255"})
                plain[name] = (self.work / "out" / name).read_bytes()
        self.expected = plain
        show(f"glslc, {len(calls)} calls, {JOBS} at a time", f"{self.glslc_seconds:.2f} s")

    def show_speedup(self, scenario: str, seconds: float) -> None:
        show(
            scenario,
            f"{seconds:.2f} s",
            "glslc",
            f"{self.glslc_seconds / seconds:.1f} times faster",
        )
