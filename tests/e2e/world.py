"""A folder, a cache and an environment of one test's own."""

import contextlib
import functools
import json
import os
import shutil
import struct
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
THREAD_SUPPRESSIONS = ROOT / "tests/thread-suppressions.txt"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin"
# glslang reads heap that it never wrote. With these, every block from malloc() holds zeros.
ZEROED_HEAP = {"MALLOC_PERTURB_": "255", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


def shader(value="1", before=""):
    """A compute shader whose module holds `value`."""
    return (
        f"#version 450\n{before}\nlayout(binding = 0) buffer B {{ uint b; }};\n"
        f"void main() {{ b = {value}; }}\n"
    )


def holds(module, value):
    return value in struct.unpack(f"<{len(module) // 4}I", module)


def wait_until(condition, seconds=60, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return value


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def compiler_of(pid):
    """Returns the glslc among a process's children, or None."""
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        with contextlib.suppress(OSError):
            if Path(f"/proc/{child}/comm").read_text() == "glslc\n":
                return int(child)
    return None


def is_sanitized(build):
    return "SHADERD_SANITIZE:BOOL=ON" in Path(build, "CMakeCache.txt").read_text()


def is_portable(build):
    return "SHADERD_PORTABLE:BOOL=ON" in Path(build, "CMakeCache.txt").read_text()


@functools.cache
def is_recent(compiler):
    """Whether a tool knows Vulkan 1.4, or a glslang takes --no-link. Debian 12's do not."""
    usage = subprocess.run([compiler, "--help"], capture_output=True).stdout
    return b"vulkan1.4" in usage or b"--no-link" in usage


def need(name, newer=False):
    """A program that not every machine has. $TEST_TOOLS is a prefix with the newer ones.

    Without that prefix, the system's own compiler serves as the newer one if it is recent enough.
    """
    if "TEST_UNDER_WINE" in os.environ and name.startswith("glsl"):
        if newer:
            pytest.skip("not under Wine: there is no newer toolchain for Windows here")
        return name
    extra = os.environ.get("TEST_TOOLS", "/nonexistent") + "/bin"
    found = shutil.which(name, path=extra if newer else f"{SYSTEM_PATH}:{extra}")
    if found is None and newer:
        usual = shutil.which(name, path=SYSTEM_PATH)
        found = usual if usual and is_recent(usual) else None
    if found is None:
        what = f"needs {'a newer ' if newer else ''}{name}"
        is_compiler = name.startswith(("glsl", "shaderc", "spirv-"))
        strictness = os.environ.get("TEST_SKIP_NOTHING")
        may_skip = not strictness or (strictness == "compilers" and not is_compiler)
        (pytest.skip if may_skip else pytest.fail)(what)
    return found


def usual_glslang():
    """The glslang that shaderd finds by itself. Newer releases have it under both names."""
    return shutil.which("glslang", path=SYSTEM_PATH) or need("glslangValidator")


class World:
    def __init__(self, folder, build):
        self.base, self.build = folder, build
        self.dir, self.cache = folder / "work", folder / "cache"
        self.dir.mkdir()
        self.children = []
        self.prefix = []  # of every command
        reports = f"log_path={folder}/sanitizer:handle_segv=0:handle_abort=0"
        self.env = {
            "PATH": f"{build}/bin:{SYSTEM_PATH}",
            "HOME": str(folder / "home"),
            "SHADERD_DIR": str(self.cache),
            "ASAN_OPTIONS": f"{reports}:quarantine_size_mb=16:malloc_context_size=5",
            "UBSAN_OPTIONS": reports,
            "TSAN_OPTIONS": f"{reports}:atexit_sleep_ms=0:suppressions='{THREAD_SUPPRESSIONS}'",
        }

    @property
    def is_sanitized(self):
        return is_sanitized(self.build)

    def turn_off_leak_check(self):
        """LeakSanitizer needs a process of its own, and its PID namespace's /proc."""
        self.env["ASAN_OPTIONS"] += ":detect_leaks=0"

    def write(self, name, content, mode=None):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if mode is not None:
            path.chmod(mode)
        return path

    def script(self, name, body):
        return self.write(name, f"#!/bin/sh\n{body}\n", 0o755)

    def hold_slot(self, env):
        """Takes the only job slot, so that no compile outruns a look-up. Kill it to give it up."""
        sleeper = self.dir / "slow/glslc"
        if not sleeper.exists():
            self.script("slow/glslc", "exec sleep 60")
        assert env["SHADERD_JOBS"] == 1
        holder = self.start("shaderd-client", sleeper, "--version", env=env)
        wait_until(lambda: self.report("status", env=env).get("jobs"))
        return holder

    def read(self, name):
        return (self.dir / name).read_bytes()

    def files(self, name="."):
        top = self.dir / name
        return {str(p.relative_to(top)): p.read_bytes() for p in top.rglob("*") if p.is_file()}

    def _options(self, env, cwd):
        merged = {k: str(v) for k, v in {**self.env, **(env or {})}.items() if v is not None}
        return {"env": merged, "cwd": self.dir / cwd}

    def run(self, *command, env=None, cwd=".", input=b"", **options):
        options = {**self._options(env, cwd), "timeout": 300, **options}
        return subprocess.run(
            [*self.prefix, *map(str, command)], input=input, capture_output=True, **options
        )

    def start(self, *command, env=None, cwd=".", **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {**self._options(env, cwd), **pipes, **options}
        self.children.append(subprocess.Popen([*self.prefix, *map(str, command)], **options))
        return self.children[-1]

    def ok(self, *command, **options):
        """Runs a command that must succeed, and returns its standard output."""
        done = self.run(*command, **options)
        assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
        return done.stdout

    def fails(self, *command, **options):
        """Runs a command that must fail, and returns its standard error."""
        done = self.run(*command, **options)
        assert done.returncode > 0, done
        return done.stderr.decode(errors="replace")

    def compile(self, *arguments, **options):
        """Returns the module, which must come in silence."""
        done = self.run("shaderd-glslc", *arguments, "-o", "-", **options)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout

    def reference(self, *arguments, compiler="glslc", **options):
        return self.ok(compiler, *arguments, "-o", "-", env=ZEROED_HEAP, **options)

    def report(self, *command, **options):
        return json.loads(self.run("shaderd-client", *command, "--json", **options).stdout)

    def counts(self, *names, **options):
        stats = self.report("stats", **options)
        return tuple(stats[name] for name in names)

    def stop(self, **options):
        self.ok("shaderd-client", "stop", **options)

    def exact_outcome(self, *command, cwd=".", **options):
        """Returns the status, both streams and the new files, which are removed again."""
        before = self.files(cwd)
        done = self.run(*command, cwd=cwd, **options)
        made = {name: data for name, data in self.files(cwd).items() if before.get(name) != data}
        for name in made:
            (self.dir / cwd / name).unlink()
        return done.returncode, done.stdout, done.stderr, made

    def outcome(self, *command, **options):
        """Sorts the words of depfiles, since glslc lists prerequisites in a hash table's order."""
        status, stdout, stderr, made = self.exact_outcome(*command, **options)
        made = {n: sorted(d.split()) if n.endswith(".d") else d for n, d in made.items()}
        return status, sorted(stdout.split()) if "-M" in command else stdout, stderr, made

    def assert_same(self, wrapper, compiler, *arguments, times=2, **options):
        """The wrapper does what the real compiler does, cold and then warm."""
        real = self.outcome(compiler, *arguments, env=ZEROED_HEAP, **options)
        for _ in range(times):
            assert self.outcome(*wrapper, *arguments, **options) == real
        return real

    def stop_daemon_of(self, folder):
        self.run(self.build / "bin/shaderd-client", "stop", "--dir", folder)

    def close(self):
        self.prefix = []
        for child in self.children:
            child.terminate()
            try:
                child.communicate(timeout=5)
            except subprocess.TimeoutExpired:
                child.kill()
        for socket in self.base.rglob("socket"):
            self.stop_daemon_of(socket.parent)
        reports = [path.read_text() for path in self.base.glob("sanitizer.*")]
        signs = ("ERROR", "runtime error", "ThreadSanitizer")
        assert not any(sign in text for sign in signs for text in reports), reports
