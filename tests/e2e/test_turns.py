"""How clients share the job slots, and how many compilers a client runs without a daemon."""

import contextlib
import os
import shutil
import time
from pathlib import Path

import pytest
from world import shader, wait_until

BACKLOG = 40


def test_a_lone_call_does_not_wait_for_another_clients_backlog(w):
    w.env["SHADERD_JOBS"] = 1
    w.write("many.comp", shader("V"))
    w.write("lone.comp", shader())
    w.write("calls", "".join(f"many.comp -DV={i} -o {i}.spv\n" for i in range(BACKLOG)))
    holder = w.hold_slot(w.env)
    build = w.start("shaderd-client", "build", "--commands", "calls")
    wait_until(lambda: w.report("status")["waiting"] == BACKLOG)
    lone = w.start("shaderd-glslc", "lone.comp", "-o", "lone.spv")
    wait_until(lambda: w.report("status")["waiting"] == BACKLOG + 1)
    holder.kill()
    assert [client.wait() for client in (lone, build)] == [0, 0]
    newest_first = w.report("explain", "-n", BACKLOG + 1)["misses"]
    assert [miss["source"] for miss in reversed(newest_first)].index("lone.comp") <= 1


def compilers_of(pid):
    count = 0
    with contextlib.suppress(OSError):
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            count += Path(f"/proc/{child}/comm").read_text() == "glslc\n"
    return count


@pytest.mark.linux
def test_a_client_whose_daemons_fail_runs_one_compiler_for_each_core(w):
    """No worker can be started, so the client gives up both daemons in the middle of its batch."""
    programs = shutil.copytree(w.build / "bin", w.base / "bin")
    for worker in [*programs.glob("shaderd-builtin"), *programs.glob("shaderd-worker")]:
        worker.write_text("#!/bin/sh\nexit 78\n")
    w.write("a.comp", shader("V"))
    w.write("calls", "".join(f"a.comp -DV={i} -o {i}.spv\n" for i in range(6)))
    one_core = {min(os.sched_getaffinity(0))}
    client = w.start(
        *[programs / "shaderd-client", "build", "--commands", "calls"],
        preexec_fn=lambda: os.sched_setaffinity(0, one_core),
    )
    most = 0
    while client.poll() is None:
        time.sleep(0.005)
        most = max(most, compilers_of(client.pid))
    assert (client.returncode, most) == (0, 1)
