#!/usr/bin/env python3
"""Measures shaderd against its peers in one run, and checks that their bytes agree."""

import argparse
import os
import re
import shlex
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import backlog
import cold
import dedupe
import growth
import growth_manifests
import hit
import lookup
import queue_suite
import saved
import scale
import speed
import team
import ways
from harness import DEPFILE_OPTIONS, OUTPUT_OPTIONS, ROOT, Bench

LEAST_ROUNDS = 5
SUITES = (
    "speed",
    "cold",
    "ways",
    "dedupe",
    "history",
    "backlog",
    "one",
    "hit",
    "saved",
    "team",
    "scale",
    "lookup",
    "growth",
    "queue",
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", default=["speed"], help=f"{', '.join(SUITES)}; speed by default")
    add("--commands", type=Path, help="calls that SHADERD_RECORD wrote; the example set by default")
    add("--revisions", type=Path, nargs="+", help="for history: files of calls, the oldest first")
    add("--root", type=Path, help="the folder of their sources; the one they share by default")
    add("--header", type=Path, help="a header there that most of them include")
    add("--compiler", "--glslc", help="the compiler to use and compare with; glslc by default")
    add("--rounds", type=int, default=LEAST_ROUNDS, help="how many pairs each ratio is taken from")
    add("--split-plain", action="store_true", help="run each call plainly in one round only")
    add("--way", action="append", choices=cold.WAYS, help="of cold and one; exact by default")
    add("--other-build", type=Path, help="a second build folder, whose hit is timed in turn")
    add("--build", type=Path, default=ROOT / "build", help="the CMake build folder")
    queue_suite.add_options(parser)
    arguments = parser.parse_args()
    if not set(arguments.suites) <= set(SUITES):
        parser.error(f"the suites are {', '.join(SUITES)}")
    if arguments.rounds < LEAST_ROUNDS:
        parser.error(f"a ratio needs at least {LEAST_ROUNDS} rounds")
    if "history" in arguments.suites and len(arguments.revisions or []) < 2:
        parser.error("history needs at least two --revisions")
    return arguments


def absolute(folder: str, word: str) -> str:
    if word.startswith("-I") and len(word) > 2:
        return "-I" + os.path.abspath(os.path.join(folder, word[2:]))
    path = os.path.abspath(os.path.join(folder, word))
    return path if not word.startswith("-") and os.path.exists(path) else word


def read_call(line: str) -> list[str]:
    """A recorded call ends in a comment that names its compiler and its working folder."""
    comment = re.search(r" # \w+ in (.+)$", line)
    folder = unquote(comment[1]) if comment else ""
    return [absolute(folder, word) for word in shlex.split(line, comments=True)]


def load_workload(bench: Bench, arguments: argparse.Namespace) -> None:
    if arguments.commands is None:
        text = bench.client("build", ROOT / "shaders/shaders.yaml", "--list-commands")
        arguments.header = ROOT / "shaders/include/tensors.glsl"
    else:
        text = arguments.commands.read_text(encoding="utf-8-sig")
    calls = map(read_call, text.splitlines())
    # A build's feature tests print their module, and some are meant to fail.
    bench.calls = [
        call
        for call in calls
        if any(
            option in OUTPUT_OPTIONS and value != "-"
            for option, value in zip(call, call[1:], strict=False)
        )
    ]
    if not bench.calls:
        raise SystemExit("there is no call with -o FILE or -Fo FILE")
    inputs = [
        Path(word).parent
        for call in bench.calls
        for before, word in zip(["", *call], call, strict=False)
        if before not in ("-MT", *OUTPUT_OPTIONS, *DEPFILE_OPTIONS) and os.path.isfile(word)
    ]
    bench.root = (arguments.root or Path(os.path.commonpath(inputs))).absolute()


def load_revision(bench: Bench, commands: Path) -> Bench:
    revision = replace(bench)
    load_workload(revision, argparse.Namespace(commands=commands, root=None))
    return revision


def main() -> None:
    arguments = parse_arguments()
    name = arguments.compiler or "glslc"
    compiler = shutil.which(name)
    if compiler is None:
        raise SystemExit(f"there is no {name} to compare with")
    with tempfile.TemporaryDirectory(prefix="shaderd-bench-") as work:
        env = {
            "PATH": os.environ["PATH"],
            "HOME": work,
            "SHADERD_DIR": f"{work}/cache",
            "SHADERD_TOOLCHAIN": compiler if arguments.compiler else "auto",
        }
        bench = Bench(arguments.build.resolve(), Path(work), compiler, arguments.rounds, env)
        bench.is_plain_split = arguments.split_plain
        try:
            if set(arguments.suites) - {"scale", "lookup", "growth", "history", "backlog"}:
                load_workload(bench, arguments)
            if "cold" in arguments.suites:
                cold.run(bench, arguments.way or ["exact"])
            if "ways" in arguments.suites:
                ways.run(bench)
            if "dedupe" in arguments.suites:
                dedupe.run(bench)
            if "history" in arguments.suites:
                dedupe.run_history(
                    bench, [load_revision(bench, path) for path in arguments.revisions]
                )
            if "backlog" in arguments.suites:
                backlog.run(bench)
            if "one" in arguments.suites:
                cold.run_one(bench, arguments.way or ["exact"])
            if "hit" in arguments.suites:
                hit.run(bench, arguments.other_build)
            if "speed" in arguments.suites:
                speed.run(bench, arguments.header and arguments.header.absolute())
            if "saved" in arguments.suites:
                saved.run(bench, arguments.header and arguments.header.absolute())
            if "team" in arguments.suites:
                team.run(bench)
            if "queue" in arguments.suites:
                queue_suite.run(bench, arguments)
            if "scale" in arguments.suites:
                scale.run(bench)
            if "lookup" in arguments.suites:
                lookup.run(bench)
            if "growth" in arguments.suites:
                growth.run(bench)
                growth_manifests.run(bench)
        finally:
            bench.client("stop")


if __name__ == "__main__":
    main()
