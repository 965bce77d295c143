"""Builds that wait for their output folder, are interrupted in it, or are refused."""

import fcntl
import os

import pytest
from world import holds, need, shader

BUILD = ["shaderd-client", "build", "m.yaml", "-o", "out"]
RENAMES = "rename,renameat,renameat2"


def write_set(w, count, value):
    w.write("a.comp", shader(f"N + {value}"))
    w.write("m.yaml", f"shaders: [{{source: a.comp, axes: {{N: {list(range(count))}}}}}]")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (BUILD, "a_0.spv"),
        (["shaderd-client", "build", "--commands", "calls", "--embed=s", "-o", "out"], "s.c.pack"),
    ],
)
def test_a_build_that_waits_says_so_and_reads_its_sources_afterwards(w, command, output):
    write_set(w, 1, 70001)
    w.write("calls", "a.comp -DN=0 -o a.spv\n")
    (w.dir / "out").mkdir()
    lock = os.open(w.dir / "out", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    try:
        build = w.start("timeout", "20", *command)
        said = build.stderr.readline()
        write_set(w, 1, 70002)
    finally:
        os.close(lock)
    assert said == b"shaderd: waiting for another build, which has locked the folder out\n"
    assert build.wait() == 0 and holds(w.read(f"out/{output}"), 70002)


@pytest.mark.parametrize("then", [[], ["--only=a_0"]])
def test_what_an_interrupted_commit_wrote_is_removed_with_its_variant(w, then):
    w.turn_off_leak_check()
    for rename in range(1, 7):
        write_set(w, 3, 100)
        w.ok(*BUILD)
        write_set(w, 4, 200)
        kill = f"inject={RENAMES}:signal=KILL:when={rename}"
        w.run(need("strace"), "-o", os.devnull, "-e", f"trace={RENAMES}", "-e", kill, *BUILD)
        write_set(w, 1, 200)
        w.ok(*BUILD, *then)
        w.ok(*BUILD)
        assert [name for name in w.files("out") if name[0] != "."] == ["a_0.spv"], rename


def test_a_build_killed_while_it_tries_a_subfolder_leaves_nothing_there(w):
    w.turn_off_leak_check()
    w.write("a.comp", shader())
    w.write("m.yaml", "shaders: [{source: a.comp, name: sub/a}]")
    calls = "?unlink,unlinkat"
    trace = ["-P", "out/sub/.shaderd.trial", "-e", f"trace={calls}"]
    w.run(need("strace"), "-o", os.devnull, *trace, "-e", f"inject={calls}:signal=KILL", *BUILD)
    assert list(w.files("out/sub")) == [".shaderd.trial"]
    w.write("m.yaml", "shaders: [{source: a.comp}]")
    w.ok(*BUILD)
    assert w.files("out/sub") == {}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["x", "x.spv/y"], "m.yaml:3: 'x.spv' would be both a file and a folder"),
        (["x.spv/y", "x"], "m.yaml:3: 'x.spv' would be both a file and a folder"),
        (["x", "set.h/y"], "m.yaml:3: 'set.h' would be both a file and a folder"),
    ],
)
def test_names_that_cannot_exist_together_are_refused_before_any_write(w, names, cause):
    w.write("a.comp", shader())
    w.write("m.yaml", "shaders:\n" + "".join(f"- {{source: a.comp, name: {n}}}\n" for n in names))
    assert w.fails(*BUILD, "--embed", "set").startswith(cause)
    assert not (w.dir / "out").exists()


def test_a_file_that_cannot_be_written_leaves_all_the_others_as_they_were(w):
    w.write("m.yaml", "shaders: [{source: a.comp, name: '{N}', axes: {N: [a, sub/b]}}]")
    w.write("a.comp", shader("70001"))
    w.ok(*BUILD)
    before = w.files("out")
    w.write("a.comp", shader("70002"))
    assert "File name too long" in w.fails(*BUILD, "--embed", "s" * 250)
    assert w.files("out") == before
    # Root obeys a folder's mode only without this capability.
    obeying = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    (w.dir / "out/sub").chmod(0o555)
    error = w.fails(*obeying, *BUILD)
    (w.dir / "out/sub").chmod(0o755)
    assert "out/sub" in error and w.files("out") == before


def test_a_manifest_from_a_pipe_is_read_once_although_its_folder_is_new(w):
    w.write("a.comp", shader())
    os.mkfifo(w.dir / "m.yaml")
    build = w.start("timeout", "20", *BUILD)
    with open(w.dir / "m.yaml", "w") as pipe:
        os.utime(pipe.fileno(), (1, 1))  # as a write may, but whatever the clock's step
        pipe.write("shaders: [{source: a.comp}]")
    assert build.wait() == 0 and w.read("out/a.spv") == w.reference("a.comp")


def test_a_build_plans_again_if_another_made_its_folder_while_it_planned(w):
    w.write("a.comp", shader("70001"))
    w.write("later.comp", shader("70002"))
    w.write("m.yaml", "features: {f: GL_EXT_no_such_thing}\nshaders: [{source: a.comp}]")
    # The feature's probe runs this script while the build plans.
    meanwhile = f"cd {w.dir}; if mkdir out 2>/dev/null; then mv later.comp a.comp; fi"
    script = w.script("bin/glslc", f'({meanwhile})\nexec {need("glslc")} "$@"')
    w.ok(*BUILD, "--toolchain", script)
    assert holds(w.read("out/a.spv"), 70002)
