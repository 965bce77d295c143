"""Odd but legal states of a process, in which the real compiler works."""

import fcntl
import os
import shutil
import socket

import pytest
from namespaces import unshare
from world import holds, need

SOURCE = "#version 140\nout uint b;\nvoid main() { b = V; }\n"
ARGUMENTS = ["-fauto-map-locations", "a.vert", "-DV=70001u"]


@pytest.fixture(autouse=True)
def source(w):
    w.write("a.vert", SOURCE)


def after(setup):
    return ["sh", "-c", f'{setup}; exec "$@"', "sh"]


def sandbox(w, *options):
    w.turn_off_leak_check()
    return unshare(*(["--map-root-user"] if os.geteuid() else []), *options)


@pytest.mark.confined
@pytest.mark.parametrize("limit", ["-n 4", "-n 7", "-n 12", "-f 0", "-v 100000"])
def test_a_tight_limit_does_not_stop_a_build(w, wrapper, limit):
    w.write("v.glsl", SOURCE.partition("\n")[2])
    w.write("a.vert", '#version 140\n#include "v.glsl"\n')
    expected = w.ok(*after(f"ulimit {limit}"), "glslc", *ARGUMENTS, "-o", "-")
    for _ in ("without a daemon", "with one"):
        done = w.run(*after(f"ulimit {limit}"), *wrapper, *ARGUMENTS, "-o", "-", timeout=30)
        assert (done.returncode, done.stderr, done.stdout) == (0, b"", expected)
        w.stop()
        w.report("stats")


def test_a_batch_fits_in_few_descriptors(w):
    w.write("list", "".join(f"-fauto-map-locations a.vert -DV={v}u -o {v}.spv\n" for v in range(3)))
    w.ok(*after("ulimit -n 12"), "shaderd-client", "build", "--commands", "list", timeout=30)
    assert len(list(w.dir.glob("*.spv"))) == 3


def test_with_no_process_left_the_wrapper_becomes_the_compiler(w, wrapper):
    w.turn_off_leak_check()
    # The limit does not bind root, who therefore runs copies as another user.
    programs = shutil.copytree(w.build / "bin", w.dir / "bin")
    w.env.update(PATH="bin:/usr/bin", HOME=None, SHADERD_DIR=None)
    user = {"user": 65534} if os.geteuid() == 0 else {}
    command = [need("prlimit"), "--nproc=1", programs.name + "/" + wrapper[0], *wrapper[1:]]
    arguments = ["-fauto-map-locations", "-fshader-stage=vert", "-DV=70001u", "-", "-o", "-"]
    assert holds(w.ok(*command, *arguments, input=SOURCE.encode(), timeout=30, **user), 70001)


@pytest.mark.parametrize("closing", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_change_nothing(w, closing):
    w.write("b.vert", "#version 330\nvoid main() {}\n")
    w.prefix = after(f"exec {closing}")
    w.env["SHADERD_VERBOSE"] = int("2>&-" in closing)
    w.assert_same(["shaderd-client", "glslc"], "glslc", *ARGUMENTS, "-o", "a.spv")
    w.assert_same(["shaderd-glslang"], "glslangValidator", "-V", "b.vert", "-o", "b.spv")
    w.prefix = []
    assert w.counts("hits", "misses") == (2, 2)


def test_a_closed_standard_input_is_an_empty_source(w):
    w.prefix = after("exec <&-")
    w.assert_same(["shaderd-glslc"], "glslc", "-fshader-stage=vert", "-", "-o", "-", timeout=30)


def test_the_working_folder_may_have_been_removed(w, wrapper):
    w.prefix = after("mkdir gone; cd gone; rmdir ../gone")
    arguments = ["-fauto-map-locations", w.dir / "a.vert", "-DV=70001u", "-o", "-"]
    w.assert_same(wrapper, "glslc", *arguments)
    w.prefix = []
    assert w.counts("hits") == (1,)


@pytest.mark.confined
def test_results_are_cached_without_proc(w):
    w.prefix = [*sandbox(w, "--mount"), *after("mount -t tmpfs none /proc")]
    assert w.compile(*ARGUMENTS) == w.compile(*ARGUMENTS) == w.reference(*ARGUMENTS)
    assert w.counts("hits") == (1,)


@pytest.mark.linux
@pytest.mark.parametrize("proc", [["--mount-proc"], []], ids=["own /proc", "outer /proc"])
def test_results_outlive_a_pid_namespace(w, proc):
    script = 'for v in 1u 2u; do shaderd-glslc "$@" -DV=$v -o $v.spv || exit; done'
    command = [*sandbox(w, "--pid", "--fork", *proc), "sh", "-c", script, "sh", *ARGUMENTS[:2]]
    w.ok(*command)
    again = w.run(*command, env={"SHADERD_VERBOSE": 1})
    assert (again.returncode, again.stderr.count(b"success, hit")) == (0, 2)
    assert w.counts("misses", "entries") == (2, 2)


@pytest.mark.linux
def test_a_child_with_its_parents_pid_has_a_session_of_its_own(w):
    w.ok(*sandbox(w, "--pid", "--fork"), w.build / "tests/api-test", "--as-pid-1", timeout=60)


def test_a_second_machine_caches_beside_the_first(w):
    w.compile(*ARGUMENTS)
    w.stop()
    # All that shows here of another machine's daemon: its lock, and a socket that refuses.
    (w.cache / "socket").unlink(missing_ok=True)
    with open(w.cache / "lock") as lock, socket.socket(socket.AF_UNIX) as dead:
        fcntl.flock(lock, fcntl.LOCK_EX)
        dead.bind(str(w.cache / "socket"))
        database = (w.cache / "cache.db").read_bytes()
        for _ in range(2):
            assert holds(w.compile(*ARGUMENTS), 70001)
            assert w.report("status")["dir"] == str(w.cache / "machine-2")
            w.stop()
        assert w.counts("hits", "misses") == (1, 1)
        assert (w.cache / "cache.db").read_bytes() == database
    w.compile(*ARGUMENTS)
    assert w.report("status")["dir"] == str(w.cache)
    assert w.counts("hits", "misses") == (1, 1)


def test_one_fault_leaves_the_rest_of_a_batch_with_the_cache(w, faults):
    w.env["SHADERD_TOOLCHAIN"] = "builtin"
    w.compile(*ARGUMENTS)
    w.stop()
    w.report("toolchain")  # Identifying a library takes processes too.
    faults("fork", 100)
    lines = [f"-fauto-map-locations a.vert -DV={v}u -o {v}.spv\n" for v in (70002, 70001)]
    w.write("list", "".join(lines))
    w.ok("shaderd-client", "build", "--commands", "list", "-j", 1, env={"LD_PRELOAD": None})
    assert all(holds(w.read(f"{v}.spv"), v) for v in (70001, 70002))
    assert w.counts("hits") == (1,)
