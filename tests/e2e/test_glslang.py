"""shaderd-glslang gives glslang's files, streams and exit status."""

import shlex

import pytest
from world import need, shader

INCLUDES = "#extension GL_GOOGLE_include_directive : require\n"


@pytest.fixture(params=["old", "new"])
def glslang(request, w):
    w.write("src/a.comp", shader("V", INCLUDES + '#include "sub dir/o$#.h"\n#include "far.h"'))
    w.write("src/sub dir/o$#.h", '#include "above.h"\n')
    w.write("src/above.h", "#ifndef V\n#define V 7\n#endif\n")
    w.write("inc/far.h", "\n")
    w.write("plain.txt", shader())
    w.write("b.frag.glsl", shader(before="#extension GL_no_such : warn"))
    w.write("bad.comp", shader("nothing"))
    w.write("unlinked.comp", "#version 450\n")
    return need("glslangValidator", newer=request.param == "new")


@pytest.mark.parametrize(
    "line",
    [
        "-V src/a.comp -Iinc",
        "-V src/a.comp -Iinc -DV=9 -o 'o u t.spv' --depfile a.dep",
        "-V src/a.comp -Iinc -g",
        "-V src/a.comp -Iinc -gVS",
        "-V src/a.comp -Iinc -gVS --vn code -o a.h --depfile a.dep",
        "-V src/a.comp -Iinc -x -o a.inc",
        "-V src/a.comp -Iinc --vn code -o a.h --quiet",
        "--target-env vulkan1.2 src/a.comp -Iinc",
        "-V -S comp plain.txt",
        "-V -S comp plain.txt -o - --depfile a.dep",
        "-V b.frag.glsl",
        "-V bad.comp --depfile a.dep",
        "-V --quiet unlinked.comp",
        "-V src/a.comp",
    ],
)
def test_a_compile_equals_glslang_and_then_hits(w, glslang, line):
    w.assert_same(["shaderd-client", glslang], glslang, *shlex.split(line))
    assert w.counts("hits", "misses", "passthrough") == (1, 1, 0)


@pytest.mark.parametrize(
    "line", ["-V -H b.frag.glsl", "b.frag.glsl", "--version", "-V absent.comp", "-V plain.txt"]
)
def test_the_rest_passes_through_with_its_reason(w, glslang, line):
    w.assert_same(["shaderd-client", glslang], glslang, *line.split())
    assert list(w.report("stats")["passthrough_reasons"].values()) == [2]


def test_another_checkout_hits_and_is_told_its_own_name(w):
    for name in ("one/a.comp", "two/a.comp"):
        w.write(name, shader())
        w.assert_same(["shaderd-glslang"], "glslangValidator", "-V", name, times=1)
    assert w.counts("hits") == (1,)


def test_a_usage_error_names_the_compiler_as_typed(w):
    w.assert_same(["shaderd-client", "glslangValidator"], "glslangValidator", "-V", "-o", times=1)


def test_a_failed_write_is_a_failure(w):
    w.write("a.comp", shader())
    assert "No space left" in w.fails("shaderd-glslang", "-V", "a.comp", "-o", "/dev/full")


def test_a_module_may_hold_its_own_command_line(w, glslang):
    for output in ("one.spv", "two.spv", "/dev/null"):
        w.assert_same(
            ["shaderd-client", glslang], glslang, "-gV", "-V", "b.frag.glsl", "-o", output
        )


@pytest.mark.parametrize("flags", ["-gV", "-gVS --vn code"])
def test_a_module_may_hold_its_working_folder(w, glslang, flags):
    modules = set()
    for folder in ("one", "two", "one", "two"):
        w.write(f"{folder}/a.comp", shader())
        line = ["-V", *flags.split(), "a.comp", "-o", "out"]
        real = w.assert_same(["shaderd-client", glslang], glslang, *line, times=1, cwd=folder)
        modules.add(real[3]["out"])
    assert w.counts("misses", "hits") == (len(modules), 4 - len(modules))
