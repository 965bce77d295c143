"""A manifest whose shaders have different compilers."""

import pytest
from world import ZEROED_HEAP, need, shader, usual_glslang, wait_until

BUILD = ["shaderd-client", "build", "m.yaml", "-o", "out"]
MANIFEST = """
flags: [-O, -Iinc]
defines: {A: 1}
shaders:
  - {source: a.comp, name: first}
  - {source: a.comp, name: 'other_{A}', compiler: glslang, flags: [-Os], axes: {A: [2, 3]}}
  - {source: a.comp, name: last, compiler: glslc}
"""


@pytest.fixture(autouse=True)
def project(w):
    need("glslangValidator")
    w.write("m.yaml", MANIFEST)
    include = '#extension GL_GOOGLE_include_directive : require\n#include "b.glsl"'
    w.write("a.comp", shader("A + MORE", include))
    w.write("inc/b.glsl", "#define MORE 5\n")


def glslang(w, *flags):
    w.ok("glslangValidator", "-V", *flags, "-Iinc", "a.comp", "-o", "own.spv", env=ZEROED_HEAP)
    return w.read("own.spv")


@pytest.mark.parametrize("toolchain", ["auto", "glslc", "glslangValidator"])
def test_each_shader_gets_its_own_compilers_module(w, toolchain):
    w.ok(*BUILD, "--toolchain", toolchain, "--flag=-g")
    by_glslc = w.reference("-O", "-g", "-Iinc", "-DA=1", "a.comp")
    assert w.read("out/first.spv") == w.read("out/last.spv") == by_glslc
    assert w.read("out/other_3.spv") == glslang(w, "-Os", "-g", "-DA=3")
    assert w.report(*BUILD[1:], "--toolchain", toolchain, "--flag=-g")["cached"] == 4


def test_the_listed_commands_name_their_compilers(w):
    w.ok(*BUILD)
    built = {name: data for name, data in w.files("out").items() if name.endswith(".spv")}
    (w.dir / "again").mkdir()
    w.write("calls", w.ok(*BUILD[:-1], "again", "--list-commands"))
    w.ok("shaderd-client", "build", "--commands", "calls")
    assert w.files("again") == built


def test_a_missing_compiler_fails_only_the_builds_that_need_it(w):
    env = {"SHADERD_TOOLCHAIN": "builtin", "PATH": f"{w.build}/bin"}
    assert w.fails(*BUILD, env=env).startswith("m.yaml:6: there is no glslang")
    w.ok(*BUILD, "--only", "first", env=env)


def test_no_flag_is_ignored_in_silence(w):
    assert "cannot use '-Werror'" in w.fails(*BUILD, "--flag=-Werror")
    w.write("m.yaml", "flags: [-Iinc,\n -O]\nshaders: [{source: a.comp, compiler: glslang}]")
    assert w.fails(*BUILD).startswith("m.yaml:2: this flag is for glslc, which no shader uses")


def test_the_depfile_lists_every_toolchain(w):
    w.ok(*BUILD, "--toolchain=glslc", "--depfile=d")
    assert {"glslc", usual_glslang().rpartition("/")[2]} <= {
        word.rpartition("/")[2] for word in w.read("d").decode().split()
    }


def test_watch_sees_either_toolchain_change(w):
    real = need("glslangValidator")
    w.script("bin/glslang", f'exec {real} "$@"')
    w.start(*BUILD, "--watch", env={"PATH": f"{w.dir}/bin:{w.env['PATH']}"})
    module = w.dir / "out/other_2.spv"
    before = wait_until(lambda: module.exists() and module.read_bytes())
    w.script("bin/next", f'exec {real} -g "$@"').rename(w.dir / "bin/glslang")
    wait_until(lambda: module.read_bytes() != before)
