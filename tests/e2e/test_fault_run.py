"""Many requests, while compilers and daemons are killed, bytes are damaged and calls fail.

A compile that crashes is tried once more. So a request may fail only if two processes that could
have been compiling it were killed, and any other failure fails the test.
"""

import os
import random
import re
import signal
import subprocess
import threading
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from toolchains import is_thin
from world import is_portable, need, wait_until

SHADER = "#version 140\nvoid main() { gl_Position = vec4(V); }\n"
HLSL = """RWStructuredBuffer<uint> numbers;
[shader("compute")] [numthreads(1, 1, 1)] void main() { numbers[0] = V; }
"""
TESTS_UNUSED = "#ifdef UNUSED\n#endif\n"
RESIDENT, EXTERNAL = ("shaderd-glslc",), ("shaderd-client", "glslc")
FORKED = ("env", "SHADERD_RESIDENT=auto", *EXTERNAL)
VALUES = {RESIDENT: 24, EXTERNAL: 3, FORKED: 24}
THREADS = 4
HARMS = (
    ["worker"] * 4 + ["forked"] + ["daemon", "bytes", "bytes", "bytes", "fork", "write", "compiler"]
)
FAILING_CALLS_LAST = 12  # requests


@dataclass(frozen=True)
class Request:
    wrapper: tuple
    value: int
    unused: int | None  # a define that makes it a miss, since the source tests it


@dataclass
class Kill:
    pid: int
    request: Request | None  # whose compiler it was; a worker may have had any resident request
    noticed: float = float("inf")  # by when its parent knew


class Ledger:
    """The kills, and since when each request has been asked for without a break."""

    def __init__(self):
        self.lock = threading.Lock()
        self.kills = deque(maxlen=10_000)
        self.askers, self.since = Counter(), {}

    @contextmanager
    def asking(self, request):
        """A request that joins a compile under way shares the kills that this has suffered."""
        with self.lock:
            self.askers[request] += 1
            self.since.setdefault(request, time.monotonic())
        yield
        with self.lock:
            self.askers[request] -= 1
            if self.askers[request] == 0:
                del self.askers[request], self.since[request]

    def kill(self, pid, parent, request=None):
        kill = Kill(pid, request)
        with self.lock:
            os.kill(pid, signal.SIGKILL)
            self.kills.append(kill)
        wait_until(lambda: pid not in children(parent))
        kill.noticed = time.monotonic()

    def explains_failure(self, request):
        if request.wrapper == FORKED:
            return False  # a plain run follows whatever befalls a fork server or its child
        owner = None if request.wrapper == RESIDENT else request
        with self.lock:
            since = self.since[request]
            return len({k.pid for k in self.kills if k.request == owner and k.noticed > since}) >= 2


def read_process(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes()
    except OSError:
        return b""


def children(pid):
    return [int(child) for child in read_process(pid, f"task/{pid}/children").split()]


class FaultRun:
    compiler, harms_to_do = "glslc", HARMS

    def __init__(self, w, faults, option):
        self.w, self.faults, self.seed, self.rate = w, faults, option.seed, option.fault_rate
        self.ledger, self.harms, self.endings = Ledger(), Counter(), Counter()
        self.daemon = None
        self.calls_fail_until = {}
        self.has_failed = False
        w.env["SHADERD_RESIDENT"] = "off"
        self.expected = self.make_references()
        assert len(set(self.expected)) == len(self.expected)

    def make_references(self):
        self.w.write("a.vert", SHADER + TESTS_UNUSED)
        return [self.w.reference("a.vert", "-O", f"-DV={v}") for v in range(VALUES[RESIDENT])]

    def arguments(self, value, output):
        return ["a.vert", "-O", f"-DV={value}", "-o", output]

    def find_daemon(self):
        def is_daemon(pid):
            return f"--dir={self.w.cache}\0".encode() in read_process(pid, "cmdline")

        if not is_daemon(daemon := self.daemon):
            pids = (int(name) for name in os.listdir("/proc") if name.isdigit())
            self.daemon = daemon = next(filter(is_daemon, pids), None)
        return daemon

    def kill_compilers(self, client, request, count):
        while count > 0 and client.poll() is None:
            for pid in children(client.pid):
                if read_process(pid, "comm") == f"{self.compiler}\n".encode():
                    self.ledger.kill(pid, client.pid, request)
                    self.harms["compiler"] += 1
                    count -= 1
            time.sleep(0.01)

    def kill_forked(self, client):
        """Kills the first child of a fork server that shows while the client runs."""
        while client.poll() is None and (daemon := self.find_daemon()) is not None:
            for pid in (pid for server in children(daemon) for pid in children(server)):
                if read_process(pid, "comm") == b"glslc\n":
                    os.kill(pid, signal.SIGKILL)
                    self.harms["forked"] += 1
                    return
            time.sleep(0.001)

    def strike(self, kind, rng, number):
        """Does one kind of harm, and counts it if there was something to harm."""
        if kind in ("fork", "write"):
            self.faults(kind, rng.choice([30, 100]))
            self.calls_fail_until[kind] = number + FAILING_CALLS_LAST
        elif kind == "bytes":
            with open(self.w.cache / rng.choice(["cache.db", "cache.db-wal"]), "r+b") as file:
                file.seek(rng.randrange(os.fstat(file.fileno()).st_size + 1))
                file.write(rng.randbytes(rng.choice([1, 8, 300])))
        elif (daemon := self.find_daemon()) is None:
            return
        elif kind == "daemon":
            os.kill(daemon, signal.SIGKILL)
        elif workers := children(daemon):
            self.ledger.kill(rng.choice(workers), daemon)
        else:
            return
        self.harms[kind] += 1

    def let_calls_succeed(self, number):
        for kind, last in self.calls_fail_until.copy().items():
            if number > last and self.calls_fail_until.pop(kind, None):
                self.faults(kind, 0)

    def choose(self, rng, number, harm):
        """An external compiler is slow, so it gets a miss only where it is to be killed."""
        if harm == "compiler":
            return Request(EXTERNAL, 0, number // THREADS)
        if harm == "forked" or rng.random() < 0.2:
            return Request(FORKED, rng.randrange(VALUES[FORKED]), -number)
        wrapper = EXTERNAL if rng.random() < 0.1 else RESIDENT
        is_miss = wrapper == RESIDENT and rng.random() < 0.3
        return Request(wrapper, rng.randrange(VALUES[wrapper]), number if is_miss else None)

    def ask(self, number):
        rng = random.Random(f"{self.seed} {number}")
        # Harm comes with a request. A clock would strike slow builds more often.
        harm = rng.choice(self.harms_to_do) if rng.random() < self.rate else None
        request, output = self.choose(rng, number, harm), self.w.dir / f"{number}.spv"
        words = [*request.wrapper, *self.arguments(request.value, output)]
        words += [f"-DUNUSED={request.unused}"] * (request.unused is not None)
        words += [f"-DUNREAD={number}"] * (rng.random() < 0.2)  # for deduplication
        self.let_calls_succeed(number)
        verbose = {"SHADERD_VERBOSE": 1} if request.wrapper == FORKED else {}
        with self.ledger.asking(request):
            client = self.w.start(*words, stdout=subprocess.DEVNULL, env=verbose)
            with suppress(FileNotFoundError, ProcessLookupError):
                if harm == "compiler":
                    self.kill_compilers(client, request, rng.choice([1, 2]))
                elif harm == "forked":
                    self.kill_forked(client)
                elif harm is not None:
                    self.strike(harm, rng, number)
            errors = client.communicate(timeout=300)[1]
            self.w.children.remove(client)
            if verbose:
                self.endings["in a fork server"] += b"ran in a fork server" in errors
                errors = re.sub(rb"(?m)^shaderd: .*\n", b"", errors)
            context = f"request {number} of --seed {self.seed}: {words}"
            if client.returncode == 0:
                assert (output.read_bytes(), errors) == (self.expected[request.value], b""), context
                output.unlink()
            else:
                assert b"SIGKILL" in errors and not output.exists(), context
                assert self.ledger.explains_failure(request), context
        self.endings["failed after two kills" if client.returncode else "right"] += 1

    def ask_all(self, numbers):
        """Takes from an iterator that the threads share. One failure stops them all."""
        try:
            while not self.has_failed and (number := next(numbers, None)) is not None:
                self.ask(number)
        except BaseException:
            self.has_failed = True
            raise

    def run(self, count):
        """Makes the requests, and then checks that the cache can be mended."""
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(self.ask_all, [iter(range(count))] * THREADS))
        print(f"{count} requests: {dict(self.endings)}; harm done: {dict(self.harms)}")
        self.faults("fork", 0)
        self.faults("write", 0)
        self.w.stop()
        self.w.run("shaderd-client", "verify")
        self.w.ok("shaderd-client", "verify")


class CheckedWorkerFaultRun(FaultRun):
    """For Slang and DXC. The executable runs after any fault of a worker, so no request may fail
    unless its own executable was killed twice.
    """

    harms_to_do = [harm for harm in HARMS if harm != "forked"]
    value_count = 6

    def __init__(self, w, faults, option, compiler):
        self.compiler = compiler
        super().__init__(w, faults, option)

    def make_references(self):
        self.w.write("a.hlsl", HLSL + TESTS_UNUSED)
        commands = (self.arguments(value, "own.spv") for value in range(self.value_count))
        return [self.w.outcome(self.compiler, *command)[3]["own.spv"] for command in commands]

    def arguments(self, value, output):
        words = ["-spirv", "-T", "cs_6_0", "-Fo"] if self.compiler == "dxc" else ["-o"]
        return ["a.hlsl", f"-DV={value}", *words, output]

    def choose(self, rng, number, harm):
        if harm == "compiler":
            return Request(("shaderd-client", self.compiler), 0, number // THREADS)
        resident = ("env", "SHADERD_RESIDENT=auto", f"shaderd-{self.compiler}")
        unused = -1 - number if rng.random() < 0.3 else None
        return Request(resident, rng.randrange(self.value_count), unused)


def test_no_fault_gives_a_wrong_success_or_an_unexplained_failure(w, request, faults, whole_glslc):
    if is_thin(need("glslc")):
        w.env["SHADERD_TOOLCHAIN"] = need("glslc")  # PATH now leads to one that is not resident.
    count = request.config.option.fault_requests
    run = FaultRun(w, faults, request.config.option)
    run.run(count)
    assert len(run.harms) >= 4
    assert run.endings["in a fork server"] >= count // 100 or is_portable(w.build)
    values = range(len(run.expected))
    assert [w.compile("a.vert", "-O", f"-DV={value}") for value in values] == run.expected


@pytest.mark.parametrize("compiler", ["slangc", "dxc"])
def test_the_same_holds_for_slang_and_dxc(w, request, faults, compiler):
    request.getfixturevalue(compiler)
    run = CheckedWorkerFaultRun(w, faults, request.config.option, compiler)
    run.run(request.config.option.fault_requests // 4)
    assert len(run.harms) >= 4
    for value, module in enumerate(run.expected):
        w.ok(f"shaderd-{compiler}", *run.arguments(value, "last.spv"))
        assert w.read("last.spv") == module
