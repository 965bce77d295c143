"""Which compiler answers, and what happens when it changes or misbehaves."""

import hashlib
import os
import shutil
import signal
from pathlib import Path

import pytest
from toolchains import (
    LIBRARY,
    copy_thin_glslc,
    copy_whole_glslc,
    is_thin,
    libraries_of,
    library_with_glslang,
)
from world import compiler_of, holds, is_alive, is_portable, need, shader, wait_until


@pytest.fixture(autouse=True)
def source(w):
    w.write("a.comp", shader("70001"))


def replace(path, old, new):
    """Puts a patched copy in the file's place, as an upgrade would."""
    data = path.read_bytes()
    assert old in data and len(old) == len(new)
    fresh = path.with_name("fresh")
    fresh.write_bytes(data.replace(old, new))
    fresh.chmod(0o755)
    fresh.rename(path)


def assert_upgrade_is_noticed(w, compiler, file, *flags):
    def messages():
        done = w.run("shaderd-client", compiler, *flags, "bad.comp")
        assert done.returncode > 0
        return done.stdout + done.stderr

    w.write("bad.comp", shader("nothing"))
    before = messages()
    replace(file, b"undeclared identifier", b"UNDECLARED IDENTIFIER")
    assert b"UNDECLARED" in messages()
    (change,) = w.report("explain")["misses"][0]["changes"]
    assert (change["kind"], Path(change["name"]).name) == ("toolchain", file.name)
    replace(file, b"UNDECLARED IDENTIFIER", b"undeclared identifier")
    assert messages() == before
    assert w.counts("hits", "misses") == (1, 2)


def test_auto_keeps_the_systems_glslc_resident(w):
    report, glslc = w.report("toolchain"), need("glslc")
    assert (report["toolchain"], report["resident"]) == (
        glslc if is_thin(glslc) else "builtin",
        True,
    )
    assert glslc in report["toolchain"] + report["why"]


def test_auto_takes_builtin_for_no_other_glslc(w):
    other = copy_whole_glslc(w, w.dir / "bin")
    other.write_bytes(other.read_bytes() + b"\0")
    report = w.report("toolchain", env={"PATH": f"{other.parent}:{w.env['PATH']}"})
    assert (report["toolchain"], report["cached"]) == (str(other), True)
    assert report["fork_server"] != is_portable(w.build)


def test_a_replaced_program_is_noticed(w):
    copy = Path(shutil.copy(need("glslangValidator"), w.base))
    if b"undeclared identifier" not in copy.read_bytes():
        need("glslang that holds all of its code")
    assert_upgrade_is_noticed(w, copy, copy, "-V")


def test_a_replaced_library_is_noticed(w):
    glslc = copy_thin_glslc(w, w.base / "sdk")
    assert w.report("toolchain", glslc)["resident"]
    assert_upgrade_is_noticed(w, glslc, library_with_glslang(w.base / "sdk/lib"))


def test_a_library_that_comes_to_shadow_another_is_noticed(w):
    w.env["LD_LIBRARY_PATH"] = w.dir
    before = w.report("toolchain", "glslc")
    library = Path(before["files"][1]["path"])
    w.write(library.name, library.read_bytes() + b"\0")
    assert w.report("toolchain", "glslc")["identity"] != before["identity"]


def test_a_library_can_be_the_toolchain(w, new_glslc):
    library = libraries_of(w, new_glslc)[LIBRARY]
    flags = ["a.comp", "-O", "--target-env=vulkan1.4", "-fpreserve-bindings"]
    assert w.compile(*flags, env={"SHADERD_TOOLCHAIN": library}) == w.reference(
        *flags, compiler=new_glslc
    )
    assert w.counts("misses") == (1,)


def test_a_library_that_cannot_be_loaded_says_why(w):
    library = w.dir / "libshaderc.so"
    source = b"void absent(void); void shaderc_compiler_initialize(void) { absent(); }"
    w.ok("cc", "-shared", "-fPIC", "-xc", "-", "-o", library, input=source)
    assert "undefined symbol" in w.fails(
        "shaderd-glslc", "a.comp", env={"SHADERD_TOOLCHAIN": library}
    )


@pytest.mark.parametrize("program", ["shaderd-glslc", "shaderd-client"])
def test_a_link_named_glslc_does_not_call_itself(w, program):
    (w.dir / "glslc").symlink_to(w.build / "bin" / program)
    version = w.ok("glslc", "--version")
    w.env["PATH"] = f"{w.dir}:{w.env['PATH']}"
    assert w.ok("glslc", "--version") == version
    for command in (["glslc"], ["shaderd-client", "glslc"], ["shaderd-client", "./glslc"]):
        assert holds(w.ok(*command, "a.comp", "-o", "-"), 70001)
    # Unless glslc is thin, `auto` takes the builtin toolchain, which has results of its own.
    assert w.counts("hits", "misses") == ((2, 1) if is_thin(need("glslc")) else (1, 2))


def test_a_script_that_calls_shaderd_neither_loops_nor_waits_for_itself(w):
    w.script("bin/glslc", 'exec shaderd-glslc "$@"')
    w.env.update(PATH=f"{w.dir}/bin:{w.env['PATH']}", SHADERD_JOBS=1)
    assert holds(w.ok("glslc", "a.comp", "-o", "-"), 70001)


def test_a_script_is_run_every_time_as_typed(w):
    script = w.script("wrapped", 'echo "$@" >> calls; exec glslc "$@"')
    w.assert_same(["shaderd-client", script], script, "-c", "a.comp", "-O", "-MD")
    assert w.report("stats")["passthrough_reasons"] == {"the compiler is a script or a shim": 2}


@pytest.mark.parametrize("has_older_module", [False, True])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("exit 3", "status 3, and gave no message"),
        ("exit 0", "made no module"),
        (": > a.spv", "made no module"),
        ("glslc a.comp -o - | head -c 100 > a.spv", "cut short"),
        ("kill -SEGV $$", "SIGSEGV"),
    ],
)
def test_a_compiler_that_misbehaves_is_a_failure_with_its_cause(w, body, cause, has_older_module):
    if has_older_module:
        w.ok("glslc", "a.comp")
    assert cause in w.fails("shaderd-client", w.script("stand-in", body), "a.comp", "-o", "a.spv")
    assert not (w.dir / "a.spv").exists() or w.read("a.spv") == w.reference("a.comp")
    assert cause in w.report("failures")["failures"][0]["message"]


def test_a_killed_command_runs_again_unless_it_has_read_a_stream(w):
    body = 'mkdir started 2>/dev/null && kill -KILL $$; exec glslc "$@"'
    command = ["shaderd-client", w.script("stand-in", body), "-fshader-stage=comp", "-o", "-"]
    assert w.ok(*command, "a.comp") == w.reference("a.comp")
    (w.dir / "started").rmdir()
    assert "SIGKILL" in w.fails(*command, "/dev/stdin", input=w.read("a.comp"))


@pytest.mark.parametrize(
    ("mode", "text", "cause"),
    [
        (0o644, "", "Permission denied"),
        (0o755, "#!/no/such\n", "No such file"),
        (0o755, "\x7fELF", "Exec format"),
    ],
)
def test_a_compiler_that_cannot_be_launched_says_why(w, mode, text, cause):
    assert cause in w.fails("shaderd-client", w.write("stand-in", text, mode), "a.comp")


def test_a_result_is_not_stored_if_an_input_changed_meanwhile(w, whole_glslc):
    w.write("slow.comp", shader("V + " + " + ".join(["b * b"] * 3000), '#include "v.h"'))
    w.write("v.h", "#define V 70001\n")
    w.report("stats")
    client = w.start("shaderd-client", "glslc", "slow.comp", "-O")
    compiler = wait_until(lambda: compiler_of(client.pid))
    os.kill(compiler, signal.SIGSTOP)
    w.write("v.h", "#define V 70002\n")
    os.kill(compiler, signal.SIGCONT)
    assert client.wait() == 0
    assert w.report("stats")["passthrough_reasons"] == {"an input changed during the compile": 1}
    assert w.counts("entries") == (0,)


def test_an_unknown_option_does_not_turn_the_check_off(w):
    script = w.script("stand-in", "glslc a.comp -o - | head -c 100 > a.spv")
    assert "cut short" in w.fails("shaderd-client", script, "a.comp", "--new", "-o", "a.spv")


def test_limits_reach_the_compiler_behind_a_script(w, cases):
    script = w.script("wrapped", 'glslc "$@" & echo $! > pid; wait')
    limit = {"SHADERD_MAX_MEMORY": "100M"}
    assert "memory limit" in w.fails("shaderd-client", script, "include-cycle/s.comp", env=limit)
    wait_until(lambda: not is_alive(int(w.read("pid"))))


def test_the_identity_is_the_sha_256_of_the_files_digests(w):
    """Stored results are found by it, so it must never change for the same files."""
    report = w.report("toolchain", "--toolchain", need("glslc"))
    paths = [Path(file["path"]) for file in report["files"]]
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]
    assert len(paths) > 1 and [file["digest"] for file in report["files"]] == digests
    assert report["identity"] == hashlib.sha256("".join(digests).encode()).hexdigest()
