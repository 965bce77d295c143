#!/usr/bin/env python3
"""Measures glslc, shaderd and the limit in one run, and checks that their bytes agree."""

import argparse
import os
import shlex
import shutil
import tempfile
from pathlib import Path

import growth
import growth_manifests
import saved
import scale
import speed
import team
from harness import ROOT, Bench

SUITES = ("speed", "saved", "team", "scale", "growth")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", default=["speed"], help=f"{', '.join(SUITES)}; speed by default")
    add("--commands", type=Path, help="calls that SHADERD_RECORD wrote; the example set by default")
    add("--root", type=Path, help="the folder of their sources; the one they share by default")
    add("--header", type=Path, help="a header there that most of them include")
    add("--glslc", help="the compiler to use and to compare with; the one on PATH by default")
    add("--rounds", type=int, default=3, help="how many runs each median is taken from")
    add("--build", type=Path, default=ROOT / "build", help="the CMake build folder")
    arguments = parser.parse_args()
    if not set(arguments.suites) <= set(SUITES):
        parser.error(f"the suites are {', '.join(SUITES)}")
    return arguments


def absolute(word: str) -> str:
    if word.startswith("-I") and len(word) > 2:
        return "-I" + os.path.abspath(word[2:])
    return os.path.abspath(word) if not word.startswith("-") and os.path.exists(word) else word


def load_workload(bench: Bench, arguments: argparse.Namespace) -> None:
    if arguments.commands is None:
        text = bench.client("build", ROOT / "shaders/shaders.yaml", "--list-commands")
        arguments.header = ROOT / "shaders/include/tensors.glsl"
    else:
        text = arguments.commands.read_text(encoding="utf-8-sig")
    calls = [list(map(absolute, shlex.split(line, comments=True))) for line in text.splitlines()]
    # A build's feature tests print their module, and some are meant to fail.
    bench.calls = [
        call for call in calls if "-o" in call[:-1] and call[call.index("-o") + 1] != "-"
    ]
    if not bench.calls:
        raise SystemExit("there is no call with -o FILE")
    inputs = [
        Path(word).parent
        for call in bench.calls
        for before, word in zip(["", *call], call, strict=False)
        if before not in ("-o", "-MF", "-MT") and os.path.isfile(word)
    ]
    bench.root = (arguments.root or Path(os.path.commonpath(inputs))).absolute()


def main() -> None:
    arguments = parse_arguments()
    glslc = shutil.which(arguments.glslc or "glslc")
    if glslc is None:
        raise SystemExit("there is no glslc to compare with")
    with tempfile.TemporaryDirectory(prefix="shaderd-bench-") as work:
        env = {
            "PATH": os.environ["PATH"],
            "HOME": work,
            "SHADERD_DIR": f"{work}/cache",
            "SHADERD_TOOLCHAIN": glslc if arguments.glslc else "auto",
        }
        bench = Bench(arguments.build.resolve(), Path(work), glslc, arguments.rounds, env)
        try:
            if {"speed", "saved", "team"} & set(arguments.suites):
                load_workload(bench, arguments)
            if {"speed", "team"} & set(arguments.suites):
                bench.measure_glslc()
            if "speed" in arguments.suites:
                speed.run(bench, arguments.header and arguments.header.absolute())
            if "saved" in arguments.suites:
                saved.run(bench, arguments.header and arguments.header.absolute())
            if "team" in arguments.suites:
                team.run(bench)
            if "scale" in arguments.suites:
                scale.run(bench)
            if "growth" in arguments.suites:
                growth.run(bench)
                growth_manifests.run(bench)
        finally:
            bench.client("stop")


if __name__ == "__main__":
    main()
