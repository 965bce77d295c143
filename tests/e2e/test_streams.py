"""Inputs and outputs that are no ordinary files."""

import pytest
from world import ZEROED_HEAP, holds, need, shader

INCLUDES = "#extension GL_GOOGLE_include_directive : require\n"


def assert_same_in_shell(w, wrapper, compiler, line):
    real = w.outcome("bash", "-c", line.format(compiler), env=ZEROED_HEAP)
    for _ in range(2):
        assert w.outcome("bash", "-c", line.format(" ".join(wrapper))) == real
    return real


@pytest.fixture(autouse=True)
def sources(w):
    w.write("a.comp", shader())
    w.write("warns.comp", shader(before="#extension GL_NOT_here : warn"))
    w.write("includes.comp", shader("X", INCLUDES + '#include "stdin"'))
    w.write("x.h", "#define X 70001\n")
    (w.dir / "link.comp").symlink_to("/dev/stdin")


@pytest.mark.parametrize(
    "line",
    [
        "{} -fshader-stage=comp /dev/stdin < a.comp",
        "{} link.comp < a.comp",
        "{} -fshader-stage=comp /dev/fd/7 7< a.comp",
        "{} -fshader-stage=comp <(cat a.comp) -o /dev/fd/1 > out",
        "cat a.comp | {} link.comp -o /dev/stderr 2> out",
        "{} includes.comp -I/dev -MD < x.h",
        "{} a.comp -o /dev/stdout -MD -MF /dev/stdout | cat",
        "{} warns.comp -o /dev/stderr",
        "{} a.comp -o /dev/fd/7 -MD -MF /dev/fd/8 7> out 8> rule",
    ],
)
def test_glslc(w, wrapper, line):
    assert assert_same_in_shell(w, wrapper, "glslc", line)[0] == 0


@pytest.mark.parametrize("newer", [False, True], ids=["old", "new"])
@pytest.mark.parametrize(
    "line",
    [
        "{} -V -S comp /dev/stdin < a.comp",
        "{} -V a.comp -o /dev/stdout | cat",
        "{} -V -H a.comp -o /dev/stdout | cat",
        "{} -V a.comp --depfile /dev/stdout > out",
        "{} -V -gV a.comp -o /dev/fd/7 7>&1 > out | cat",
        "{} -V -gV a.comp --depfile /dev/fd/7 7>&1 > out | cat",
    ],
)
def test_glslang(w, newer, line):
    glslang = need("glslangValidator", newer=newer)
    assert assert_same_in_shell(w, ["shaderd-client", glslang], glslang, line)[0] == 0


def test_a_stored_error_is_not_replayed_for_standard_input(w):
    """Such an error may have come from a compiler that read its standard input as empty."""
    w.write("bad.comp", shader("nothing"))
    for _ in range(2):
        w.fails("bash", "-c", "shaderd-client glslc link.comp < bad.comp")
    assert w.counts("misses") == (2,)


def test_a_script_may_write_to_a_link_to_standard_output(w):
    w.write("a.comp", shader("70001"))
    w.script("wrapped", 'exec glslc "$@"')
    (w.dir / "out.spv").symlink_to("/dev/stdout")
    w.ok("bash", "-c", "shaderd-client ./wrapped a.comp -o out.spv > module")
    assert holds(w.read("module"), 70001)


@pytest.mark.parametrize("is_newer", [False, True])
@pytest.mark.parametrize("name", ["/dev/stdin", "shadowed.h"])
def test_an_include_of_a_pipe_or_a_folder_is_left_to_the_compiler(w, name, is_newer):
    glslc = need("glslc", newer=is_newer)
    w.env["SHADERD_TOOLCHAIN"] = glslc if is_newer else "auto"  # a worker is asked first
    w.write("i.comp", shader("V", f'#include "{name}"\n#ifndef V\n#define V 1\n#endif'))
    w.write("inc/shadowed.h", "")
    w.ok("shaderd-glslc", "-Iinc", "i.comp", "-o", "/dev/null")
    (w.dir / "shadowed.h").mkdir()
    real, ours = (
        w.outcome(program, "-Iinc", "i.comp", input=b"#define V 4\n", env=ZEROED_HEAP)
        for program in (glslc, "shaderd-glslc")
    )
    # For a folder glslc fails in silence, and shaderd says so.
    assert (ours[0], ours[3]) == (real[0], real[3])
