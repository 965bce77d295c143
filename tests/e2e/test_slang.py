"""shaderd-slangc gives what slangc gives: from the executable, from the worker and as a hit."""

import itertools
import os
import pty
import shutil

import pytest
from traces import traced

pytestmark = pytest.mark.usefixtures("slangc")

MAIN = """\
import lib.tone_map;
#include "../common/scale.h"
RWStructuredBuffer<float> values;
[shader("compute")] [numthreads(1, 1, 1)]
void main() { values[0] = toneMap(values[1]) * SCALE + OFFSET; }
"""
TREE = {
    "src/main.slang": MAIN,
    "common/scale.h": '#pragma once\n#include "../common/offset.h"\n#define SCALE 3\n',
    "common/offset.h": "#ifndef OFFSET\n#define OFFSET 5\n#endif\n",
    "inc/lib/tone-map.slang": "module tone_map;\nimport gain;\n__include curve;\n"
    "public float toneMap(float x) { return curve(x) * gain(); }\n",
    "inc/lib/curve.slang": "implementing tone_map;\nfloat curve(float x) { return x / (x + 7); }\n",
    "inc/gain.slang": "public float gain() { return 11; }\n",
    "out/.keep": "",
}
COMPILE = ["src/main.slang", "-Iinc"]
WARM_UPS = itertools.count()


@pytest.fixture
def tree(w):
    for name, text in TREE.items():
        w.write(f"one/{name}", text)


def start_worker(w):
    """A toolchain's first miss goes to the executable, and later ones to a worker."""
    w.write("warm.slang", MAIN.split("\n", 2)[2].replace("toneMap", ""))
    w.ok("shaderd-slangc", "warm.slang", "-DSCALE=1", f"-DOFFSET={next(WARM_UPS)}", "-o", "w.spv")


def outcome(w, *command, cwd="one", **options):
    return w.exact_outcome(*command, cwd=cwd, **options)


def check(w, *arguments, expect, **options):
    """Compares one run with slangc's. `expect` names the counter that the run must raise."""
    real = outcome(w, "slangc", *arguments, **options)
    before = w.report("stats").get(expect, 0)
    assert outcome(w, "shaderd-slangc", *arguments, **options) == real
    assert w.report("stats")[expect] == before + 1
    return real


def assert_worker_is_used(w, *arguments):
    """The worker has passed its comparison, so a further miss with these options runs no slangc."""
    log = w.base / "strace"
    w.turn_off_leak_check()
    w.write("one/common/offset.h", f"{TREE['common/offset.h']}// {next(WARM_UPS)}\n")
    assert outcome(w, *traced(log), "shaderd-slangc", *arguments)[0] == 0
    assert log.read_text().count("execve(") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "-o out/a.spv -depfile out/a.d -reflection-json out/a.json",
        "-target spirv -O2 -D OFFSET=2",
        "-target spirv-asm -o -",
        "-target hlsl -entry main",
        "-entry main -o out/a.metal -o out/a.wgsl -o out/a.glsl -depfile out/a.d",
        "-target spirv -target hlsl -entry main -o out/a.hlsl -o out/a.spv -depfile out/a.d",
        "-target spirv -source-embed-style u32 -o out/a.spv",
        "-o out/a.slang-module -depfile out/a.d",
        "-E",
        "-DOFFSET=1.5/0 -DSCALE=2 -o out/a.spv",
    ],
)
def test_a_command_hits_from_another_checkout(w, tree, arguments):
    start_worker(w)
    assert check(w, *COMPILE, *arguments.split(), expect="misses")[0] == 0
    shutil.copytree(w.dir / "one", w.dir / "a #$: é")
    check(w, *COMPILE, *arguments.split(), expect="hits", cwd="a #$: é")
    if "slang-module" not in arguments:
        assert_worker_is_used(w, *COMPILE, *arguments.split())


@pytest.mark.parametrize(
    "arguments",
    [
        "-O1 -DX=1 -g2 -DY -o out/a.spv",
        "-g -target spirv -o out/a.spv -separate-debug-info -separate-debug-info-output out/a.dbg",
        "-obfuscate -target hlsl -entry main",
    ],
)
def test_a_result_that_shows_its_location_hits_only_there(w, tree, arguments):
    start_worker(w)
    shutil.copytree(w.dir / "one", w.dir / "two")
    assert check(w, *COMPILE, *arguments.split(), expect="misses")[0] == 0
    check(w, *COMPILE, *arguments.split(), expect="hits")
    check(w, *COMPILE, *arguments.split(), expect="misses", cwd="two")
    assert_worker_is_used(w, *COMPILE, *arguments.split())


@pytest.mark.parametrize(
    "arguments",
    [
        "-v",
        "-o out/a.spv -no-such-option",
        "-o out/a.spv -profile no_such_profile",
        "-o absent/a.spv",
        "-o out/a.zip",
        "-target cuda",
        "-o out/a.spv -g -separate-debug-info",
        "-target spirv -source-embed-style none -o out/a.spv",
    ],
)
def test_what_is_not_understood_runs_untouched(w, tree, arguments):
    real = outcome(w, "slangc", *COMPILE, *arguments.split())
    for _ in range(2):
        ours = outcome(w, "shaderd-slangc", *COMPILE, *arguments.split())
        # An archive holds the time at which it was made.
        assert ours == real or (ours[:3] == real[:3] and set(ours[3]) == {"out/a.zip"})
    assert w.counts("passthrough", "hits") == (2, 0)


def test_an_error_is_replayed_until_the_missing_module_appears(w, tree):
    (w.dir / "one/inc/gain.slang").unlink()
    command = [*COMPILE, "-o", "out/a.spv"]
    assert check(w, *command, expect="misses")[0] == 255
    check(w, *command, expect="hits")
    w.write("one/inc/lib/gain.slang", TREE["inc/gain.slang"])
    assert check(w, *command, expect="misses")[0] == 0


def test_a_precompiled_module_wins_over_its_source_and_imports_others(w, tree):
    command = [*COMPILE, "-o", "out/a.spv", "-depfile", "out/a.d"]
    first = check(w, *command, expect="misses")
    library = "inc/lib/tone-map.slang"
    w.ok("slangc", library, "-Iinc", "-o", f"{library}-module", cwd="one")
    w.write("one/inc/lib/curve.slang", TREE["inc/lib/curve.slang"].replace("7", "8"))
    assert check(w, *command, expect="misses")[3]["out/a.spv"] == first[3]["out/a.spv"]
    check(w, *command, expect="hits")
    w.write("gain.slang", TREE["inc/gain.slang"].replace("11", "12"))
    w.ok("slangc", "gain.slang", "-o", "one/inc/gain.slang-module")
    assert check(w, *command, expect="misses")[3]["out/a.spv"] != first[3]["out/a.spv"]
    assert_worker_is_used(w, *command)


def test_a_module_that_is_precompiled_from_others_hits_from_another_checkout(w, tree):
    w.ok("slangc", "inc/gain.slang", "-o", "inc/gain.slang-module", cwd="one")
    command = ["inc/lib/tone-map.slang", "-Iinc", "-o", "out/a.slang-module"]
    assert check(w, *command, expect="misses")[0] == 0
    shutil.copytree(w.dir / "one", w.dir / "two")
    check(w, *command, expect="hits", cwd="two")


@pytest.mark.parametrize("resident", ["auto", "off"])
@pytest.mark.parametrize(
    "line",
    [
        "#define NAME gain\nimport NAME;",
        "#define USE(name) import name;\nUSE(gain)",
        "#define JOIN(a, b) a##b\nJOIN(im, port) gain;",
    ],
)
def test_an_import_behind_a_macro_is_never_stale(w, tree, line, resident):
    w.env["SHADERD_RESIDENT"] = resident
    w.write("one/a.slang", f"{line}\n" + MAIN.split("\n", 2)[2].replace("toneMap(", "(gain() + "))
    command = ["a.slang", "-Iinc", "-DSCALE=1", "-DOFFSET=0", "-target", "spirv"]
    modules = set()
    for folder, value in ("inc", "11"), ("inc", "12"), (".", "13"):
        w.write(f"one/{folder}/gain.slang", TREE["inc/gain.slang"].replace("11", value))
        module = w.ok("slangc", *command, cwd="one")
        assert [w.ok("shaderd-slangc", *command, cwd="one") for _ in range(2)] == [module] * 2
        modules.add(module)
    assert len(modules) == 3
    assert w.counts("hits") == (3 if resident == "auto" else 0,)


def test_a_standard_module_of_the_installation_is_cached(w, slangc, tree):
    if not list(slangc.resolve().parent.glob("../lib/slang-standard*/experimental/workgraph.*")):
        pytest.skip("this release has no such standard module")
    w.write("one/src/main.slang", f"import experimental.workgraph;\n{MAIN}")
    command = [*COMPILE, "-experimental-feature", "-o", "out/a.spv", "-depfile", "out/a.d"]
    assert check(w, *command, expect="misses")[0] == 0
    check(w, *command, expect="hits")


def test_a_source_that_reads_its_own_name_is_keyed_by_it(w, tree):
    command = ["-Iinc", "-DOFFSET=getStringHash(__FILE__)", "-target", "spirv"]
    first = check(w, "src/main.slang", *command, expect="misses")
    assert check(w, "./src/main.slang", *command, expect="misses") != first


def test_a_link_before_two_dots_runs_untouched(w, tree):
    """slangc finds the header through the link, and then reads it from the folded path."""
    w.write("one/far/common/scale.h", "#define SCALE 1\n#define OFFSET 1\n")
    shutil.move(w.dir / "one/src", w.dir / "one/far/src")
    (w.dir / "one/src").symlink_to("far/src")
    check(w, *COMPILE, "-target", "spirv", expect="passthrough")


def test_a_variable_that_slang_reads_turns_the_cache_off(w, tree):
    command = [*COMPILE, "-target", "spirv"]
    usual = check(w, *command, expect="misses")
    variable = {"SLANG_USE_SPV_SOURCE_LANGUAGE_UNKNOWN": "1"}
    assert check(w, *command, expect="passthrough", env=variable) != usual


def test_unchanged_text_keeps_its_time_as_with_slangc(w, tree):
    times = []
    for program in "slangc", "shaderd-slangc":
        command = [program, *COMPILE, "-o", f"out/{program}.metal"]
        w.ok(*command, cwd="one")
        os.utime(w.dir / "one" / command[-1], (1, 1))
        w.ok(*command, cwd="one")
        times.append((w.dir / "one" / command[-1]).stat().st_mtime == 1)
    assert times[0] == times[1]


def test_a_terminal_gets_a_listing_and_not_a_module(w, tree):
    ours, theirs = pty.openpty()
    client = w.start("shaderd-slangc", *COMPILE, "-target", "spirv", cwd="one", stdout=theirs)
    assert client.wait() == 0
    assert os.read(ours, 8) == b"; SPIR-V"
    os.close(ours)
    os.close(theirs)


def test_an_empty_depfile_beside_code_on_standard_output_is_no_failure(w, tree):
    line = [*COMPILE, "-entry", "main", "-target", "hlsl", "-depfile", "out/a.d"]
    plain = w.outcome("slangc", *line, cwd="one")
    assert plain[0] == 0 and plain[3] == {"out/a.d": []}
    assert w.outcome("shaderd-slangc", *line, cwd="one") == plain
