"""What shaderd does not understand runs as it would without shaderd."""

import shutil
import signal

import pytest
from world import need, shader, wait_until

LIBRARY = "#version 450\nfloat twice(float x) { return 2 * x; }\n"


@pytest.mark.parametrize("env", [{}, {"SHADERD_DISABLE": 1}], ids=["enabled", "disabled"])
def test_a_module_without_an_entry_point_is_kept(w, env):
    glslang = need("glslang", newer=True)
    w.write("a.comp", LIBRARY)
    w.env.update(env)
    line = ["-V", "--no-link", "a.comp", "-o", "a.spv"]
    status, _, _, made = w.assert_same(["shaderd-client", glslang], glslang, *line, times=1)
    assert status == 0 and made["a.spv"]


def test_disabled_it_adds_no_check_and_no_limit(w):
    script = w.script("glslc-quiet", "sleep 0.3; cat; exit 3")
    env = {"SHADERD_DISABLE": 1, "SHADERD_TIMEOUT": "10ms"}
    done = w.run("shaderd-client", script, "a.comp", env=env, input=b"text")
    assert (done.returncode, done.stdout, done.stderr) == (3, b"text", b"")


def test_an_unknown_option_lifts_the_time_limit(w):
    script = w.script("glslc-slow", "sleep 0.3; echo done")
    assert w.ok("shaderd-client", script, "--new", env={"SHADERD_TIMEOUT": "10ms"}) == b"done\n"


@pytest.mark.parametrize(
    "command",
    [
        ["spirv-val", "x.spv"],
        ["spirv-dis", "x.spv", "-o", "x.txt"],
        ["cat", "a.comp"],
        ["cat", "-"],
        ["sh", "-c", "exit 7"],
        ["sh", "-c", 'echo "$0"; env | grep -e MALLOC -e CALLERS; grep SigIgn /proc/self/status'],
        ["./lint", "a.comp"],
        ["./glsl-lint", "a.comp"],
        ["./build-all", "everything"],
    ],
    ids=" ".join,
)
def test_another_program_runs_untouched(w, command):
    if command[0].startswith("spirv"):
        need(command[0])
    w.write("a.comp", shader())
    w.write("x.spv", w.reference("a.comp"))
    w.script("lint", "sleep 0.3; echo fine")
    w.script("glsl-lint", "echo fine")
    w.script("build-all", "glslc a.comp -o built.spv")
    w.env["SHADERD_TIMEOUT"] = "10ms"
    launched = w.outcome("shaderd-client", *command, input=b"text")
    assert launched == w.outcome(*command, input=b"text")
    wait_until(lambda: w.counts("passthrough") == (1,))
    assert w.counts("hits", "misses") == (0, 0)


def test_stats_and_the_verbose_log_name_a_program_that_ran_untouched(w):
    reason = "true is no program that shaderd caches"
    done = w.run("shaderd-client", "true", "a.comp", env={"SHADERD_VERBOSE": 1})
    assert done.returncode == 0 and f"{reason}, so it runs untouched".encode() in done.stderr
    assert wait_until(lambda: w.report("stats")["passthrough_reasons"]) == {reason: 1}


def test_another_program_dies_by_its_own_signal(w):
    assert w.run("shaderd-client", "sh", "-c", "kill $$").returncode == -signal.SIGTERM


def test_a_renamed_glslc_is_still_cached(w):
    w.write("a.comp", shader())
    renamed = shutil.copy(need("glslc"), w.base / "compiler")
    w.assert_same(["shaderd-client", renamed], renamed, "a.comp")
    assert w.counts("hits") == (1,)


def test_a_compiler_gets_a_zeroed_heap_and_the_callers_tunables(w):
    reuse = (
        "import ctypes as c, os; libc = c.CDLL(None); libc.malloc.restype = c.c_void_p\n"
        "old = c.c_void_p(libc.malloc(200)); c.memset(old, 1, 200); libc.free(old)\n"
        "print(sum(c.string_at(libc.malloc(200), 200)), os.environ['GLIBC_TUNABLES'])"
    )
    script = w.script("glslc-heap", f'exec python3 -c "{reuse}"')
    own = "glibc.malloc.arena_max=3:glibc.malloc.tcache_count=5:glibc.malloc.perturb=1"
    total, tunables = w.ok("shaderd-client", script, "--new", env={"GLIBC_TUNABLES": own}).split()
    assert total == b"0" and b"glibc.malloc.arena_max=3" in tunables
