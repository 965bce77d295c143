"""Many requests, while workers and daemons are killed, bytes are damaged and calls fail."""

import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from world import shader

VALUES = 24


def daemon_and_workers(w):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        if f"--dir={w.cache}\0".encode() in read_or_empty(path):
            pid = path.parent.name
            workers = read_or_empty(Path(f"/proc/{pid}/task/{pid}/children")).split()
            return int(pid), [int(worker) for worker in workers]
    return None, []


def read_or_empty(path):
    try:
        return path.read_bytes()
    except OSError:
        return b""


def strike(w, rng, faults):
    """Does one kind of harm, and returns its name if there was something to harm."""
    kind = rng.choice(["worker", "worker", "daemon", "bytes", "bytes", "fork", "write"])
    daemon, workers = daemon_and_workers(w)
    if kind in ("fork", "write"):
        faults(kind, rng.choice([0, 0, 30, 100]))
    elif kind == "bytes":
        with open(w.cache / rng.choice(["cache.db", "cache.db-wal"]), "r+b") as file:
            file.seek(rng.randrange(os.fstat(file.fileno()).st_size + 1))
            file.write(rng.randbytes(rng.choice([1, 8, 300])))
    elif daemon is None or (kind == "worker" and not workers):
        return None
    else:
        os.kill(daemon if kind == "daemon" else rng.choice(workers), signal.SIGKILL)
    return kind


def test_no_fault_gives_a_wrong_or_an_empty_success(w, request, faults):
    seed, count = request.config.option.seed, request.config.option.fault_requests
    w.write("a.comp", shader("V"))
    expected = [w.reference("a.comp", "-O", f"-DV={value}") for value in range(VALUES)]
    harms, failures = set(), []

    def ask(number):
        rng = random.Random(f"{seed} {number}")
        value, output = rng.randrange(VALUES), f"{number}.spv"
        unused = [f"-DUNUSED={number}"] if rng.random() < 0.3 else []
        # The other requests are under way. A clock would strike slow builds more often.
        if rng.random() < 0.5:
            with suppress(FileNotFoundError, ProcessLookupError):
                harms.add(strike(w, rng, faults))
        done = w.run("shaderd-glslc", "a.comp", "-O", f"-DV={value}", *unused, "-o", output)
        if done.returncode == 0:
            assert (w.read(output), done.stderr) == (expected[value], b"")
        else:
            assert b"SIGKILL" in done.stderr and not (w.dir / output).exists()
            failures.append(number)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ask, range(count)))
    print(f"{count} requests, of which {len(failures)} failed and named the kill")
    assert len(failures) < count / 4 and len(harms - {None}) >= 3

    faults("fork", 0)
    faults("write", 0)
    w.stop()
    w.run("shaderd-client", "verify")
    w.ok("shaderd-client", "verify")
    assert [w.compile("a.comp", "-O", f"-DV={value}") for value in range(VALUES)] == expected
