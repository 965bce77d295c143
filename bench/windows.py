"""windows.py ZIP GLSLC_EXE [ROUNDS]: the example set under Wine, against one glslc.exe for each."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from harness import JOBS, ROOT, Word, paired, show, timed

BUILD = ("build", "shaders/shaders.yaml", "-o", "out")


def run(*command: Word) -> str:
    """Wine's own processes would keep a pipe open, so what is printed goes to files."""
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as errors:
        if subprocess.call(list(map(str, command)), stdout=printed, stderr=errors) != 0:
            errors.seek(0)
            raise SystemExit(f"{shlex.join(map(str, command))} failed:\n{errors.read()}")
        printed.seek(0)
        return printed.read()


def run_each(program: Path, calls: list[list[str]]) -> None:
    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(lambda call: run("wine", program, *call), calls))


def timed_build(build: Callable[[], object]) -> tuple[float, dict[Path, bytes]]:
    shutil.rmtree("out", ignore_errors=True)
    os.mkdir("out")
    return timed(build), {path: path.read_bytes() for path in Path("out").glob("*.spv")}


def measure(programs: Path, glslc: Path, rounds: int) -> None:
    """Each round times glslc.exe on another part of the set, and scales that to the whole."""
    client, wrapper = programs / "shaderd-client.exe", programs / "shaderd-glslc.exe"
    calls = list(map(shlex.split, run("wine", client, *BUILD, "--list-commands").splitlines()))
    builds: dict[str, Callable[[], object]] = {
        "empty cache, wrapper": partial(run_each, wrapper, calls),
        "empty cache, batch": lambda: run("wine", client, *BUILD),
        "all hits, batch": lambda: run("wine", client, *BUILD),
    }
    times: dict[str, list[float]] = {name: [] for name in ("glslc.exe", *builds)}
    expected: dict[Path, bytes] = {}
    built = []
    for number in range(rounds):
        part = calls[number::rounds]
        seconds, modules = timed_build(partial(run_each, glslc, part))
        times["glslc.exe"].append(seconds * len(calls) / len(part))
        expected |= modules
        for name, build in builds.items():
            if name.startswith("empty"):
                run("wine", client, "stop")
                shutil.rmtree("cache", ignore_errors=True)
            seconds, modules = timed_build(build)
            times[name].append(seconds)
            built.append(modules)
    if len(expected) != len(calls) or any(modules != expected for modules in built):
        raise SystemExit("the modules are not those of glslc.exe")

    hits = json.loads(run("wine", client, "stats", "--json"))["hits"]
    print(f"{len(calls)} variants, {JOBS} at a time; the last two builds had {hits} hits")
    for name, series in times.items():
        ratio = paired(times["glslc.exe"], series, "times faster") if name != "glslc.exe" else ""
        show(name, f"{median(series):.2f} s", ratio=ratio)
    starts = [timed(lambda: run("wine", glslc, "--version")) for _ in range(20)]
    show("one glslc.exe --version", f"{median(starts) * 1000:.0f} ms")


def make_sdk(glslc: Path, folder: Path) -> None:
    """Lays out a Vulkan SDK. One more byte keeps `auto` from taking `builtin` for its glslc."""
    (folder / "Bin").mkdir(parents=True)
    (folder / "Bin/glslc.exe").write_bytes(glslc.read_bytes() + b"\0")
    shutil.copy(glslc.with_name("shaderc_shared.dll"), folder / "Bin")


def main(archive: str, glslc: str, rounds: str = "5") -> None:
    compiler = Path(glslc).resolve()
    with tempfile.TemporaryDirectory(" é") as work:
        shutil.unpack_archive(archive, work)
        shutil.copytree(ROOT / "shaders", f"{work}/shaders")
        os.chdir(work)
        os.mkdir("prefix")
        make_sdk(compiler, Path(work, "sdk"))
        os.environ.update(
            WINEPREFIX=f"{work}/prefix",
            WINEDEBUG="-all",
            WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=",
            LANG="C.UTF-8",
            SHADERD_DIR=f"Z:{work}/cache",
            VULKAN_SDK=f"Z:{work}/sdk",
        )
        run("wineserver", "-p")
        try:
            run("wine", "winecfg", "-v", "win10")
            measure(Path(work, Path(archive).stem, "bin"), compiler, int(rounds))
        finally:
            run("wineserver", "-k")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        raise SystemExit(__doc__)
    main(*sys.argv[1:])
