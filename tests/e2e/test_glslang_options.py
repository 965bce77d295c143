"""The options of glslang that are cached, and modules that hold their command line."""

import shlex

import pytest
from world import need

SOURCE = """#version 140
#ifndef V
#define V 1
#endif
uniform sampler2D image;
uniform Block { vec4 color; };
out vec4 result;
float uncalled() { return 3.0; }
void main() { result = V * color * texture(image, vec2(0)); }
"""


@pytest.fixture(params=["old", "new"])
def glslang(request, w):
    w.write("a.frag", SOURCE)
    return need("glslangValidator", newer=request.param == "new")


def same(w, glslang, line, **options):
    arguments = ["-V", "--amb", "--aml", *shlex.split(line)]
    return w.assert_same(["shaderd-client", glslang], glslang, *arguments, **options)


@pytest.mark.parametrize(
    "lines",
    [
        ["-DV=2 -UV", "-UV -DV=2", "--D V=3 --U V --define-macro V=4"],
        ["-l --enhanced-msgs", "--keep-uncalled -g", "-e other --sep main"],
        ["--shift-UBO-binding 3", "--sub frag 4", "--sub 5 0 6 1", "--stb 7 --sub 1", "--rsb 2"],
    ],
    ids=["undefine", "switches", "bindings"],
)
def test_each_makes_its_own_module_and_then_hits(w, glslang, lines):
    modules = {same(w, glslang, f"{line} a.frag")[3]["frag.spv"] for line in lines}
    assert len(modules) == len(lines)
    assert w.counts("misses", "hits", "passthrough") == (len(lines), len(lines), 0)


def test_a_preamble_keeps_its_place_among_the_defines(w):
    w.write("a.frag", SOURCE)
    lines = ["-DV=2 '-P#undef V'", "'-P#undef V' -DV=2", "--P '#define V 5'"]
    test_each_makes_its_own_module_and_then_hits(w, need("glslang", newer=True), lines)


def test_an_unlinked_module_hits(w):
    w.write("a.frag", "#version 140\nfloat twice(float x) { return 2.0 * x; }\n")
    assert same(w, need("glslang", newer=True), "--no-link a.frag")[0] == 0
    assert w.counts("misses", "hits") == (1, 1)


@pytest.mark.parametrize("include", ["""'-P#include "v.h"'""", """'-P#inc\\' '-Plude "v.h"'"""])
def test_a_header_that_the_preamble_includes_is_never_stale(w, glslang, include):
    line = f"'-P#extension GL_GOOGLE_include_directive : require' {include} -I. a.frag"
    for value in ("broken", "2"):
        w.write("v.h", f"#define V {value}\n")
        same(w, glslang, line, times=1)
    assert w.counts("passthrough") == (2,)


@pytest.mark.parametrize("line", ["a.frag --sub 5 0", "a.frag --sub", "--D '' a.frag"])
def test_values_that_a_miss_would_read_differently_pass_through(w, glslang, line):
    same(w, glslang, line, times=1)
    assert w.counts("passthrough") == (1,)


@pytest.mark.parametrize(
    "flags", ["-gV -o a.spv", "-gVS -Os -o 'a b.spv' '-DV=(1 + 1)'", "-gVS --vn code -o a.h"]
)
def test_source_debug_information_takes_one_run(w, flags):
    w.write("a.frag", SOURCE)
    real = need("glslang", newer=True)
    counter = w.script("../glslang-counted", f'echo run >>{w.base}/runs; exec {real} "$@"')
    line = ["-V", "--amb", "--aml", "a.frag", *shlex.split(flags)]
    assert w.assert_same(["shaderd-client", counter], real, *line, times=1)[0] == 0
    assert (w.base / "runs").read_text() == "run\n"
    w.assert_same(["shaderd-client", real], real, *line)
    assert w.counts("hits") == (1,)


def test_a_string_that_equals_the_command_line_keeps_its_id(w):
    line = "-V --amb --aml -gV a.frag"
    named = f'#extension GL_GOOGLE_cpp_style_line_directive : require\n#line 1 "{line}"\n#ifndef'
    w.write("a.frag", SOURCE.replace("#ifndef", named))
    assert same(w, need("glslang", newer=True), "-gV a.frag", times=1)[0] == 0
