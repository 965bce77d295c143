"""The files that a compiler which is not resident reads and writes."""

import os
import signal

import pytest
from namespaces import unshare
from world import holds, need, shader, wait_until


def in_namespaces(w, script):
    """Runs the script as the first process of a PID namespace that has its own /proc."""
    sandbox = unshare("--map-root-user", "--pid", "--kill-child", "--mount-proc")
    w.turn_off_leak_check()
    return w.ok(*sandbox, "bash", "-ec", script)


def test_the_outer_proc_leads_to_no_other_process(w):
    w.write("a.comp", shader())
    w.write("precious", "precious")
    # Both the outer shell and the client are process 1, each in its own namespace.
    opened = " ".join(f"{fd}<> precious" for fd in range(3, 10))
    closed = " ".join(f"{fd}>&-" for fd in range(3, 10))
    client = "unshare --pid --fork shaderd-client glslc a.comp"
    in_namespaces(w, f"exec {opened}; (exec {closed}; {client}); true")
    assert w.read("precious") == b"precious"
    assert w.read("a.spv") == w.reference("a.comp")


@pytest.mark.confined
def test_it_needs_no_proc(w):
    w.write("a.comp", shader())
    in_namespaces(w, "mount -t tmpfs none /proc; shaderd-client glslc a.comp -MD -o a.spv; true")
    assert w.read("a.spv") == w.reference("a.comp")
    assert w.read("a.spv.d") == b"a.spv: a.comp\n"


def test_a_temporary_folder_that_fills_up_cuts_nothing_short(w):
    w.write("a.comp", shader(before="int a;\n" * 5000))
    (w.dir / "small").mkdir()
    command = "TMPDIR=$PWD/small shaderd-client glslc -E a.comp"
    text = in_namespaces(w, f"mount -t tmpfs -o size=16k none small; {command}; true")
    assert text == w.ok("glslc", "-E", "a.comp")


@pytest.mark.parametrize("name", ["missing", "a.comp", "odd: name", "/proc"])
def test_any_tmpdir_will_do_and_is_left_clean(w, name):
    w.write("a.comp", shader("X", '#include "x.h"'))
    w.write("x.h", "#define X 1\n")
    (w.dir / "odd: name").mkdir()
    w.env["TMPDIR"] = w.dir / name
    w.assert_same(["shaderd-client", "glslc"], "glslc", "a.comp", "-MD")
    assert w.counts("hits") == (1,)
    assert not os.listdir(w.dir / "odd: name")


def test_a_set_is_built_from_one_version_of_a_header(w):
    w.write("a.comp", shader("X; b += N", '#include "x.h"'))
    w.write("x.h", "#define X 70001\n")
    w.write("set.yaml", "shaders:\n  - source: a.comp\n    axes: {N: [1, 2, 3, 4, 5, 6, 7, 8]}\n")
    env = {"SHADERD_TOOLCHAIN": need("glslc"), "SHADERD_JOBS": 1}
    build = w.start("shaderd-client", "build", "set.yaml", "-o", "out", env=env)
    wait_until(lambda: w.counts("misses", env=env)[0] > 0)
    build.send_signal(signal.SIGSTOP)
    w.write("x.h", "#define X 70002\n")
    build.send_signal(signal.SIGCONT)
    assert build.wait() == 0
    modules = [path.read_bytes() for path in (w.dir / "out").glob("*.spv")]
    assert [holds(module, 70001) for module in modules] == [True] * 8
