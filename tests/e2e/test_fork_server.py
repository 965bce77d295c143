"""A glslc or glslang that no worker can load is kept resident by a fork server inside it."""

import itertools
import os
import re
import resource
import shutil
import signal
from pathlib import Path

import pytest
from namespaces import mounted
from servers import start_shaderd
from toolchains import copy_whole_glslc
from world import CASES, ZEROED_HEAP, is_alive, need, shader, wait_until

pytestmark = [pytest.mark.linux, pytest.mark.usefixtures("whole_glslc")]

SHADER = "void main() { gl_Position = vec4(float(V)); }\n"
LONGEST_FIRST_GAP, MAX_SERVERS = 24, 8
NUMBERS = itertools.count(1)


@pytest.fixture(autouse=True)
def source(w):
    w.write("a.vert", f"#version 140\n{SHADER}")


@pytest.fixture
def odd(w):
    """A copy of tests/programs/linux/odd_glslc.c under a name of the test's choice."""

    def copy(name="glslc", program="odd-glslc"):
        if not (w.build / "tests" / program).exists():
            need("shaderc's static libraries")
        return shutil.copy(w.build / "tests" / program, w.base / name)

    return copy


def fresh():
    """A define that makes a command a miss."""
    return f"-DV={next(NUMBERS)}"


def servers(w):
    return w.report("status").get("fork_servers", [])


def forked(w):
    return w.counts("forked")[0]


def build(w, compiler, *arguments, **options):
    """Two misses at once, as in a build. Returns their statuses."""
    command = ["shaderd-client", compiler, *arguments, "-o", "/dev/null"]
    clients = [w.start(*command, fresh(), **options) for _ in range(2)]
    return [(client.communicate(), client.returncode)[1] for client in clients]


def warm(w, compiler, *arguments, known=None):
    """Builds until a new server has passed its first check, and returns that server."""
    known = known or {server["pid"] for server in servers(w)}

    def confirmed():
        assert build(w, compiler, *arguments) == [0, 0]
        return next((s for s in servers(w) if s["checks"] and s["pid"] not in known), None)

    return wait_until(confirmed)


def same(w, compiler, *arguments, **options):
    return w.assert_same(["shaderd-client", compiler], compiler, *arguments, times=1, **options)


def limitation(w, compiler, **options):
    report = w.report("toolchain", compiler, **options)
    assert report["resident"] == (report["limitation"] is None)
    return report["limitation"]


def children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


@pytest.mark.parametrize(
    ("name", "is_newer", "flags", "start", "tables"),
    [
        ("glslc", False, [], "/* a */ // b\r\n# version 330  core // c\r\n", "#version 330 core"),
        ("glslc", False, ["-std=330core", "-O"], "", "-std=330core"),
        ("glslangValidator", False, ["-G", "--aml"], "#version 330\n", "#version 330 -G"),
        ("glslang", True, ["-V", "-g"], "#version 150 core\n", "#version 150 core -V"),
    ],
)
def test_a_build_runs_in_a_server_with_the_compilers_results(
    w, name, is_newer, flags, start, tables
):
    compiler = name if name == "glslc" else need(name, newer=is_newer)
    w.write("a.vert", start + SHADER)
    assert limitation(w, compiler) is None
    assert warm(w, compiler, *flags, "a.vert")["tables"] == tables
    before = forked(w)
    assert same(w, compiler, *flags, "a.vert", fresh())[0] == 0
    assert same(w, compiler, *flags, "a.vert", "-DV=nothing")[0] != 0
    assert forked(w) == before + 1
    assert limitation(w, compiler) is None


@pytest.mark.parametrize("command", [["glslc"], ["glslangValidator", "-V", "-e", "main"]])
def test_hlsl_has_tables_of_its_own(w, command):
    w.write("a.vert.hlsl", "float4 main() : SV_Position { return V; }\n")
    command = [*command, *["-fshader-stage=vert"] * (command[0] == "glslc"), "a.vert.hlsl"]
    assert warm(w, *command)["tables"].endswith(("hlsl", "-D"))
    assert same(w, *command, fresh())[0] == 0
    assert forked(w) > 0


def test_a_batch_and_the_c_api_use_servers(w, cases):
    w.env["SHADERD_TOOLCHAIN"] = "glslc"
    warm(w, "glslc", "a.vert")
    before, defines = forked(w), [fresh() for _ in range(3)]
    w.write("calls", "".join(f"a.vert {define} -o {i}.spv\n" for i, define in enumerate(defines)))
    w.ok("shaderd-client", "build", "--commands", "calls")
    assert [w.read(f"{i}.spv") for i in range(3)] == [w.reference("a.vert", d) for d in defines]
    assert forked(w) == before + 3
    w.ok(w.build / "tests/api-test")
    assert forked(w) > before + 3


def test_one_compile_starts_no_server(w):
    same(w, "glslc", "a.vert", fresh())
    assert servers(w) == []


def test_the_setting_turns_servers_off(w):
    warm(w, "glslc", "a.vert")
    before, off = forked(w), {"SHADERD_RESIDENT": "off"}
    assert build(w, "glslc", "a.vert", env=off) == [0, 0]
    assert forked(w) == before
    assert "SHADERD_RESIDENT" in limitation(w, "glslc", env=off)
    assert "auto or off" in w.fails("shaderd-glslc", "a.vert", env={"SHADERD_RESIDENT": "maybe"})


def test_a_static_program_runs_plainly(w, odd):
    compiler = odd(program="odd-glslc-static")
    assert build(w, compiler, "a.vert") == [0, 0]
    assert same(w, compiler, "a.vert", fresh())[0] == 0
    assert "statically" in limitation(w, compiler)
    assert servers(w) == []


def test_a_script_runs_plainly(w):
    compiler = w.script("bin/glslc", 'exec /usr/bin/glslc "$@"')
    assert build(w, compiler, "a.vert") == [0, 0]
    assert same(w, compiler, "a.vert", fresh())[0] == 0
    assert "script" in limitation(w, compiler)
    assert servers(w) == []


def test_a_program_with_its_own_allocator_runs_plainly(w, odd):
    compiler = odd("glslc-own-allocator")
    wait_until(lambda: build(w, compiler, "a.vert") == [0, 0] and limitation(w, compiler))
    assert same(w, compiler, "a.vert", fresh())[0] == 0
    assert "allocator" in w.ok("shaderd-client", "toolchain", compiler).decode()
    assert (servers(w), forked(w)) == ([], 0)


@pytest.mark.parametrize(
    ("oddity", "subject"),
    [("WRONG", "output"), ("MUTE", "output"), ("NOISY", "messages"), ("CRASH", "exit status")],
)
def test_a_servers_first_result_is_checked(w, odd, oddity, subject):
    compiler, arguments = odd(), ["a.vert", f"-DFORKED_{oddity}"]

    def is_refused():
        neighbour = w.start("shaderd-client", compiler, *arguments, fresh(), "-o", "/dev/null")
        assert same(w, compiler, *arguments, fresh())[0] == 0
        neighbour.communicate()
        return limitation(w, compiler)

    assert f"{subject} differed" in wait_until(is_refused)
    assert build(w, compiler, "a.vert") == [0, 0]
    assert (servers(w), forked(w)) == ([], 0)


def test_later_results_are_sampled_and_wrong_ones_leave_both_caches(w, odd):
    compiler = w.env["SHADERD_TOOLCHAIN"] = odd()
    w.env.update(start_shaderd(w))
    warm(w, compiler, "a.vert")
    defines = [fresh() for _ in range(LONGEST_FIRST_GAP + 4)]
    w.write("calls", "".join(f"a.vert -DFORKED_WRONG {d} -o {d[4:]}.spv\n" for d in defines))

    def modules(*options):
        w.ok("shaderd-client", "build", "--commands", "calls", *options)
        return [w.read(f"{define[4:]}.spv") for define in defines]

    first = modules()
    assert re.search("output differed.* earlier results? left the cache", limitation(w, compiler))
    again = modules()
    w.stop()
    w.env["SHADERD_RESIDENT"] = "off"
    elsewhere = modules("--dir", w.base / "other")
    right = modules("--recache")
    assert first != right == again == elsewhere


def test_a_crash_that_only_the_server_has_fails_no_build(w, odd):
    compiler = odd()
    warm(w, compiler, "a.vert")
    assert same(w, compiler, "a.vert", fresh(), "-DFORKED_CRASH")[0] == 0
    assert "exit status differed" in limitation(w, compiler)


def test_a_hang_that_only_the_server_has_fails_no_build(w, odd):
    compiler = odd()
    warm(w, compiler, "a.vert")
    before, arguments = forked(w), ["a.vert", fresh(), "-DFORKED_HANG", "-o", "a.spv"]
    real = w.outcome(compiler, *arguments)
    assert w.outcome("shaderd-client", compiler, *arguments, env={"SHADERD_TIMEOUT": 3}) == real
    assert forked(w) == before


@pytest.mark.parametrize("target", [["--TARGET-ENV", "vulkan1.1"], ["--Client", "opengl100"]])
def test_a_server_knows_every_spelling_of_an_option(w, target):
    w.write("a.vert", f"#version 450\n{SHADER}")
    assert target[1] in warm(w, "glslangValidator", *target, "a.vert")["tables"]
    assert limitation(w, "glslangValidator") is None


def test_a_compiler_that_reads_freed_memory_passes_as_it_does_plainly(w, odd):
    compiler, arguments = odd(), ["-DREADS_FREED", "-DV=1", "-o", "a.spv"]
    assert w.run(compiler, "a.vert", *arguments, env=ZEROED_HEAP).returncode < 0
    real = w.outcome(compiler, "a.vert", *arguments)
    assert real[0] == 0
    ours = ["shaderd-client", compiler, *arguments]
    assert w.outcome(*ours, "a.vert") == real
    assert w.outcome(*ours, "a.vert", "--unknown") == real
    assert w.outcome(*ours, "a.vert", env={"SHADERD_DISABLE": 1}) == real
    assert w.outcome(*ours, "-", "--unknown", input=w.read("a.vert")) == real
    assert limitation(w, compiler) is None


def test_a_wrong_command_does_not_count_against_the_compiler(w):
    for _ in range(2):
        assert 0 not in build(w, "glslangValidator", "--target-env", "vulkan9", "a.vert")
    warm(w, "glslangValidator", "-V", "a.vert")


def test_a_compile_has_its_callers_folder_umask_stack_and_variables(w, odd):
    compiler = odd()
    warm(w, compiler, "a.vert")
    w.write("sub/b.vert", w.read("a.vert"))
    before = forked(w)
    done = w.run(
        *["sh", "-c", 'umask 027; ulimit -s 4000; exec "$@"', "sh"],
        *["shaderd-client", compiler, "b.vert", fresh(), "-DSHOW_STATE"],
        cwd="sub",
        env={"SHOWN": "here"},
    )
    assert done.stderr.decode() == f"{w.dir}/sub 027 {4000 << 10} here\n"
    assert forked(w) == before + 1


def test_a_caller_with_a_limit_of_its_own_runs_plainly(w):
    warm(w, "glslc", "a.vert")
    before = forked(w)
    for limit in (resource.RLIMIT_CPU, resource.RLIMIT_FSIZE):
        lower = lambda limit=limit: resource.setrlimit(limit, (1 << 30, -1))  # noqa: E731
        assert same(w, "glslc", "a.vert", fresh(), preexec_fn=lower)[0] == 0
    assert forked(w) == before


def test_a_caller_in_another_mount_namespace_compiles_its_own_files(w):
    warm(w, "glslc", "a.vert")
    w.write("outer/a.vert", w.read("a.vert"))
    w.write("inner/a.vert", w.read("a.vert").replace(b"float", b"-float"))
    sandbox, define = mounted(w.dir / "inner", w.dir / "outer"), fresh()
    module = w.ok(*sandbox, "shaderd-client", "glslc", w.dir / "outer/a.vert", define, "-o", "-")
    assert module == w.reference("inner/a.vert", define)
    assert limitation(w, "glslc") is None


def test_a_source_that_is_one_of_the_callers_descriptors(w):
    warm(w, "glslc", "a.vert")
    script = f'exec "$@" -fshader-stage=vert /dev/fd/7 {fresh()} -o - 7<a.vert'
    real = w.ok("sh", "-c", script, "sh", "glslc", env=ZEROED_HEAP)
    assert w.ok("sh", "-c", script, "sh", "shaderd-client", "glslc") == real
    assert limitation(w, "glslc") is None


def test_limits_cancellation_and_crashes(w):
    w.write("a.comp", shader("V"))
    server = warm(w, "glslc", "a.comp")["pid"]
    slow = ["shaderd-client", "glslc", "-O", CASES / "slow-optimizer.comp"]

    def start(**options):
        wait_until(lambda: not children(server))
        client = w.start(*slow, **options)
        wait_until(lambda: children(server) or client.poll() is not None)
        # After a stall, the compile may have reached its time limit before it could be seen.
        return next(((client, child) for child in children(server)), None)

    client, child = wait_until(lambda: start(env={"SHADERD_TIMEOUT": 1}))
    assert b"time limit" in client.communicate()[1] and client.returncode == 1
    wait_until(lambda: not is_alive(child))
    assert "memory limit" in w.fails(*slow, env={"SHADERD_MAX_MEMORY": "20M"})
    client, child = wait_until(start)
    client.kill()
    wait_until(lambda: not is_alive(child))
    assert "SIGSEGV" in w.fails("shaderd-client", "glslc", CASES / "empty-braces.comp")
    assert limitation(w, "glslc") is None


@pytest.mark.parametrize("harm", [signal.SIGKILL, signal.SIGSTOP])
def test_a_server_that_is_killed_or_stopped_is_replaced(w, harm):
    first = warm(w, "glslc", "a.vert")["pid"]
    os.kill(first, harm)
    assert same(w, "glslc", "a.vert", fresh())[0] == 0
    warm(w, "glslc", "a.vert", known={first})


def test_a_replaced_compiler_gets_a_server_of_its_own(w):
    compiler = copy_whole_glslc(w, w.dir / "bin")
    first = warm(w, compiler, "a.vert")["pid"]
    changed = compiler.read_bytes() + b"\0"
    w.write("bin/new", changed, 0o755).rename(compiler)
    before = forked(w)
    same(w, compiler, "a.vert", fresh())
    assert forked(w) == before
    warm(w, compiler, "a.vert", known={first})


def test_servers_are_bounded_and_end_when_idle_or_with_the_daemon(w):
    w.env["SHADERD_TOOLCHAIN"] = "glslc"
    targets = itertools.product(["140", "150", "330"], ["1.0", "1.1", "1.2", "1.3"])
    lines = [
        f"a.vert -w -std={v}core --target-env=vulkan{t} -DV=1 -o /dev/null\n" for v, t in targets
    ]
    w.write("calls", "".join(lines).replace("140core", "140"))
    w.ok("shaderd-client", "build", "--commands", "calls")
    pids = [server["pid"] for server in servers(w)]
    assert len(pids) == MAX_SERVERS

    # Another job keeps the daemon busy, but not its servers.
    holder = w.start("shaderd-client", w.script("slow/glslc", "exec sleep 600"), "--version")
    wait_until(lambda: w.report("status")["jobs"])
    w.compile("a.vert", fresh(), env={"SHADERD_IDLE_TIMEOUT": 2, "SHADERD_JOBS": 2})
    daemon = w.report("status")["pid"]
    wait_until(lambda: servers(w) == [])
    wait_until(lambda: not any(map(is_alive, pids)))
    assert is_alive(daemon)

    w.env["SHADERD_IDLE_TIMEOUT"] = 600
    holder.kill()
    server = warm(w, "glslc", "a.vert")["pid"]
    os.kill(w.report("status")["pid"], signal.SIGKILL)
    wait_until(lambda: not is_alive(server))


def test_a_forked_miss_saves_the_start_up_and_its_hit_saves_more(w):
    warm(w, "glslangValidator", "-V", "a.vert")
    command = ["shaderd-client", "glslangValidator", "-V", "a.vert", "-o", "/dev/null", fresh()]
    totals = [w.counts("forked", "saved_microseconds")]
    for _ in range(2):
        w.ok(*command)
        totals.append(w.counts("forked", "saved_microseconds"))
    counts, (before, after_miss, after_hit) = zip(*totals, strict=True)
    assert counts[1] == counts[2] == counts[0] + 1
    assert 0 < after_miss - before < after_hit - after_miss
