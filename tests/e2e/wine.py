"""Runs the tests on the zip for Windows, under Wine. scripts/windows passes its options."""

import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
import zipfile
from pathlib import Path

from world import SYSTEM_PATH, World

SPIRV_MAGIC = b"\x03\x02\x23\x07"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    """A Wine prefix beside the zip, the unpacked zip, and a command for each program."""

    def __init__(self, archive, tools, runs_all):
        self.runs_all = runs_all
        os.environ["TEST_UNDER_WINE"] = "1"
        self.archive, self.tools = Path(archive).resolve(), Path(tools).resolve()
        self.folder = self.archive.parent / "wine"
        self.root = self.folder / "unpacked é here" / self.archive.stem
        self.commands = self.folder / "commands"
        self.env = {
            "WINEPREFIX": str(self.folder / "prefix"),
            "WINEDEBUG": "-all",
            # Without these, Wine would download Mono and Gecko, and wait in its debugger.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
            "WINEPATH": f"{windows_path(self.root / 'bin')};{windows_path(self.tools)}",
            "LANG": "C.UTF-8",
        }

    def call(self, *command):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        return subprocess.run(command, env={**os.environ, **self.env}, **quiet).returncode

    def open(self):
        with zipfile.ZipFile(self.archive) as archive:
            archive.extractall(self.root.parent)
        programs = {path.stem: path for path in self.root.glob("bin/*.exe")}
        programs |= {name: self.tools / f"{name}.exe" for name in ("glslc", "glslang")}
        programs["glslangValidator"] = self.tools / "glslangValidator.exe"
        self.commands.mkdir(exist_ok=True)
        for name, path in programs.items():
            (self.commands / name).write_text(
                f'#!/bin/sh\nexec wine {shlex.quote(str(path))} "$@"\n'
            )
            (self.commands / name).chmod(0o755)
        # Wine's own services start now, and so hold no test's pipes.
        Path(self.env["WINEPREFIX"]).mkdir(exist_ok=True)
        self.call("wineserver", "-p")
        assert self.call("wine", "winecfg", "-v", "win10") == 0

    def close(self):
        self.call("wineserver", "-k")


def with_unix_lines(data):
    return data if data.startswith(SPIRV_MAGIC) else data.replace(b"\r\n", b"\n")


class Child(subprocess.Popen):
    """Under Wine a daemon keeps its starter's standard error, so that is a file and no pipe."""

    def __init__(self, command, **options):
        self.error_file = tempfile.NamedTemporaryFile()
        if options["stderr"] == subprocess.PIPE:
            options["stderr"] = self.error_file
        super().__init__(command, **options)
        self.stderr = open(self.error_file.name, "rb")

    def communicate(self, *arguments, **options):
        output, _ = super().communicate(*arguments, **options)
        self.error_file.seek(0)
        return output, with_unix_lines(self.error_file.read())


class WineWorld(World):
    """`build` is the one for Linux, which has the team server."""

    def __init__(self, folder, build, wine):
        super().__init__(folder, build)
        self.wine = wine
        self.env |= wine.env | {"PATH": f"{wine.commands}:{SYSTEM_PATH}"}

    def start(self, *command, env=None, cwd=".", **options):
        if "--listen" in command:
            return super().start(self.build / "bin/shaderd", *command[1:], env=env, **options)
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {**self._options(env, cwd), **pipes, **options}
        self.children.append(Child([*self.prefix, *map(str, command)], **options))
        return self.children[-1]

    def run(self, *command, input=b"", timeout=300, **options):
        child = self.start(*command, **{"stdin": subprocess.PIPE, **options})
        output, errors = child.communicate(input, timeout)
        self.children.remove(child)
        return subprocess.CompletedProcess(command, child.returncode, output, errors)

    def outcome(self, *command, **options):
        """The real compilers end their lines with CRLF here, and shaderd does not."""
        status, output, errors, made = super().outcome(*command, **options)
        made = {n: with_unix_lines(d) if isinstance(d, bytes) else d for n, d in made.items()}
        return (
            status,
            with_unix_lines(output) if isinstance(output, bytes) else output,
            errors,
            made,
        )

    def processes(self, program):
        """The Linux ids of this test's processes that run PROGRAM.exe."""
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            try:
                name = (folder / "cmdline").read_bytes().split(b"\0")[0]
                if name.endswith(f"{program}.exe".encode()) and self.owns(folder):
                    found.append(int(folder.name))
            except OSError:
                pass
        return found

    def owns(self, process_folder):
        return f"HOME={self.env['HOME']}\0".encode() in (process_folder / "environ").read_bytes()

    def kill(self, program):
        ids = self.processes(program)
        for pid in ids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return ids

    def stop_daemon_of(self, folder):
        self.run("shaderd-client", "stop", "--dir", folder)
