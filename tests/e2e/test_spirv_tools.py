"""spirv-opt and spirv-cross behind shaderd-client give what they give by hand."""

import random
import shutil
from pathlib import Path

import pytest
from world import ROOT, need, shader

OPT_FLAGS = [
    ["-O"],
    ["-Os"],
    ["--strip-debug"],
    ["--loop-unroll-partial", "2"],
    ["--set-spec-const-default-value", "0:7"],
    ["--target-env=vulkan1.1"],
    ["--skip-validation"],
    ["--print-all"],
    ["--no-such-pass"],
    ["-Oconfig=passes.txt"],
    ["--version"],
    ["extra.spv"],
]
CROSS_FLAGS = [
    ["--msl"],
    ["--es", "--version", "310"],
    ["--hlsl", "--shader-model", "50"],
    ["-V"],
    ["--reflect"],
    ["--reflect", "json"],
    ["--dump-resources"],
    ["--entry", "main"],
    ["--entry", "absent"],
    ["--rename-entry-point", "main", "start", "comp"],
    ["--no-such-option"],
    ["extra.spv"],
]


@pytest.fixture
def modules(w):
    w.write("a.comp", shader("c", "layout(constant_id = 0) const uint c = 1;"))
    w.write("one/passes.txt", "-O")
    w.ok("glslc", "a.comp", "-o", "one/a.spv")
    w.ok("glslc", ROOT / "shaders/preview.vert", "-o", "one/with space é.spv")
    module = w.read("one/a.spv")
    w.write("one/cut.spv", module[: len(module) // 8 * 4])
    w.write("one/text.spv", "This is no module.\n")


def outcome(w, *command, cwd):
    """The status, both streams and all files after a command, which runs in a copy of one/."""
    shutil.rmtree(w.dir / cwd, ignore_errors=True)
    shutil.copytree(w.dir / "one", w.dir / cwd)
    done = w.run(*command, cwd=cwd)
    return done.returncode, done.stdout, done.stderr, w.files(cwd)


@pytest.mark.parametrize(
    "command",
    [
        ["spirv-opt", "-O", "a.spv", "-o", "out.spv"],
        ["spirv-opt", "-O", "a.spv", "-o", "a.spv"],
        ["spirv-opt", "-O", "a.spv", "-o", "-"],
        ["spirv-cross", "a.spv", "--msl", "--output", "out.metal"],
        ["spirv-cross", "--es", "--version", "310", "a.spv"],
    ],
)
def test_a_second_run_from_another_folder_is_a_hit(w, modules, command):
    need(command[0])
    plain = outcome(w, *command, cwd="plain")
    assert plain[0] == 0
    assert outcome(w, "shaderd-client", *command, cwd="cold") == plain
    assert outcome(w, "shaderd-client", *command, cwd="warm") == plain
    stats = w.report("stats")
    assert (stats["misses"], stats["hits"], stats["passthrough"]) == (1, 1, 0)


def test_equal_modules_under_other_names_run_the_tool_once(w, modules):
    w.write("b.spv", w.read("one/a.spv"))
    w.ok("shaderd-client", "spirv-opt", "-O", "one/a.spv", "-o", "a.out")
    w.ok("shaderd-client", "spirv-opt", "-O", "b.spv", "-o", "b.out")
    assert w.read("a.out") == w.read("b.out")
    assert w.report("stats")["hits"] == 1


def test_a_changed_module_flag_or_tool_is_a_miss(w, modules):
    tool = w.write("bin/spirv-opt", Path(need("spirv-opt")).read_bytes(), 0o755)
    command = ["shaderd-client", tool, "one/a.spv", "-o", "out.spv"]
    w.ok(*command, "-O")
    w.ok(*command, "-Os")
    w.write("one/a.spv", w.read("one/with space é.spv"))
    w.ok(*command, "-O")
    w.write("bin/spirv-opt", tool.read_bytes() + b"\0")
    w.ok(*command, "-O")
    stats = w.report("stats")
    assert (stats["misses"], stats["hits"]) == (4, 0)


def test_a_tool_that_writes_nothing_is_no_success(w, modules):
    tool = w.script("bin/spirv-opt", ": >out.spv")
    done = w.run("shaderd-client", tool, "one/a.spv", "-o", "out.spv")
    assert done.returncode == 1 and b"made no module" in done.stderr
    assert not (w.dir / "out.spv").exists()


def random_command(rng):
    is_opt = rng.random() < 0.5
    parts = rng.sample(OPT_FLAGS if is_opt else CROSS_FLAGS, rng.choice([0, 1, 1, 2]))
    parts.append([rng.choice(["a.spv"] * 4 + ["with space é.spv", "cut.spv", "text.spv", "none"])])
    output = rng.choice(["out", "out", "out", "a.spv", "-", "none/out", "/dev/null", None])
    if output is not None:
        parts.append(["-o" if is_opt else "--output", output])
    rng.shuffle(parts)
    return ["spirv-opt" if is_opt else "spirv-cross", *(word for part in parts for word in part)]


def test_random_commands_equal_the_tools_run_by_hand(w, modules, request):
    need("spirv-cross")
    rng = random.Random(request.config.option.seed)
    for _ in range(request.config.option.commands // 4):
        command = random_command(rng)
        plain = outcome(w, *command, cwd="plain")
        # With a second input the command runs untouched, and its output is not required.
        is_understood = "extra.spv" not in command
        for cwd in "cold", "warm":
            status, *rest = outcome(w, "shaderd-client", *command, cwd=cwd)
            if plain[0] < 0:
                assert status == 1 and b"killed by signal" in rest[1], command
            elif plain[0] == 0 and b"Failed to write file" in plain[2] and is_understood:
                assert status == 1 and b"shaderd: " in rest[1], command
            else:
                assert (status, *rest) == plain, command
    assert w.report("stats")["hits"] > 0
