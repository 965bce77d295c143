"""shaderd-glslc gives glslc's files, streams and exit status."""

import os
import resource
import shlex

import pytest
from world import holds, shader

HLSL = """Texture2D<float4> t : register(t1); RWBuffer<float4> o : register(u2);
[numthreads(1, 1, 1)] void entry() { o[0] = t[uint2(0, 0)]; }"""
FRAGMENT = """#version 450
#ifdef GL_FRAGMENT_SHADER
#include "inc/value.h"
#endif
layout(location = 0) out float o;
void main() { o = gl_MaxDrawBuffers; }
"""


@pytest.fixture
def project(w):
    w.write("a.comp", shader("VALUE", '#include "inc/value.h"'))
    w.write(
        "inc/value.h", '#include "../inc/inner.h"\n#ifndef VALUE\n#define VALUE INNER\n#endif\n'
    )
    w.write("inc/inner.h", "#define INNER 7\n")
    w.write("angled.comp", shader("VALUE", "#include <value.h>"))
    w.write("b.frag", FRAGMENT)
    w.write("warns.comp", shader(before="#extension GL_NOT_here : warn"))
    w.write("bad.comp", shader("nothing", '#include "inc/value.h"'))
    w.write("plain.glsl", shader())
    w.write("pragma.vert", shader(before="#pragma shader_stage(compute)"))
    w.write("t.rgen", "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}\n")
    w.write("k.hlsl", HLSL)
    w.write("m.spvasm", "OpCapability Shader\nOpMemoryModel Logical GLSL450\n")
    w.write("empty.spvasm", "")
    w.write("limits.txt", "MaxDrawBuffers 5\r\nwhileLoops 1\r\n")
    w.write("é dir/s p.comp", shader("VALUE", '#include "../inc/value.h"').replace("\n", "\r\n"))


CACHED = """
a.comp
a.comp -O -g -o out.spv -MD
-Os a.comp -DVALUE=1 -DVALUE=2 -DEMPTY -o -
-c a.comp bad.comp warns.comp absent.comp b.frag -MD
-c t.rgen --target-env=vulkan1.2
-S a.comp
a.comp -mfmt=c -o -
a.comp -mfmt=num
angled.comp -I nowhere -Iinc/ -MD -MF rule.d -MT one -MT two
angled.comp
angled.comp -I=inc
b.frag -MD -flimit-file limits.txt
warns.comp -Werror
warns.comp -Werror -w
warns.comp -DA__B
plain.glsl
plain.glsl -fshader-stage=compute
-fshader-stage=comp plain.glsl
pragma.vert
-fshader-stage=compute -fentry-point=entry k.hlsl -fhlsl-iomap -ftexture-binding-base compute 4
-fshader-stage=compute -fentry-point=entry k.hlsl -fresource-set-binding t1 3 4 u2 5 6
-c m.spvasm empty.spvasm
'é dir/s p.comp' -g -MD -o 'é dir/o u t.spv'
a.comp -o missing/a.spv
-fshader-stage=compute - -o - -DVALUE=3
"""
UNCACHED = """
-E a.comp b.frag
-M a.comp
-E a.comp -o a.txt -MD
-S m.spvasm
--version
--show-limits
a.comp --no-such-option
a.comp -D A
a.comp -DGL_x
a.comp b.frag
a.comp -std=1
a.comp -fpreserve-bindings
a.comp --target-env=vulkan1.4
a.comp -flimit-file absent.txt
"""


@pytest.mark.parametrize("line", CACHED.strip().splitlines())
def test_a_compile_equals_glslc_and_then_hits(w, project, wrapper, line):
    w.assert_same(wrapper, "glslc", *shlex.split(line), input=w.read("a.comp"))
    hits, misses, passthrough = w.counts("hits", "misses", "passthrough")
    assert hits == misses > 0 == passthrough


@pytest.mark.parametrize("line", UNCACHED.strip().splitlines())
def test_the_rest_equals_glslc_uncached(w, project, wrapper, line):
    status = w.assert_same(wrapper, "glslc", *shlex.split(line))[0]
    # A newer glslc knows these two options, and its results with them are cached.
    is_known = status == 0 and line.endswith(("-fpreserve-bindings", "vulkan1.4"))
    assert w.counts("hits", "entries") == ((1, 1) if is_known else (0, 0))


@pytest.mark.parametrize(
    "directive",
    [
        '  #  include "x.h"',
        '#include"x.h"',
        '/* a */ #/* b\n */include /* c */ "x.h"',
        '#inc\\\nlude "x\\\n.h"',
        '// a lone CR\r#include "x.h"\r',
    ],
)
def test_every_form_of_include_is_in_the_key(w, directive):
    w.write("a.comp", shader("X", directive))
    for value in (70001, 70002):
        w.write("x.h", f"#define X {value}\n")
        assert holds(w.compile("a.comp"), value)
    assert w.counts("misses", "passthrough") == (2, 0)


def test_an_include_that_the_scan_misses_is_served_uncached(w, wrapper):
    # So many comments that overlap make the scanner give up before it reaches the directive.
    w.write("a.comp", shader("X", "// " + "#/* " * 200 + '\n#include "x.h"'))
    for value in (70001, 70002):
        w.write("x.h", f"#define X {value}\n")
        assert holds(w.ok(*wrapper, "a.comp", "-o", "-", "-MD", "-MF", "a.d"), value)
        assert w.read("a.d") == b"-: a.comp x.h\n"
    assert w.counts("hits", "passthrough") == (0, 2)


def test_a_device_is_read_only_if_the_compiler_asks(w, wrapper):
    w.write("a.comp", shader(before="#include <null>\n#if 0\n#include <zero>\n#endif"))
    assert w.assert_same(wrapper, "glslc", "a.comp", "-I/dev")[0] == 0


def test_a_linked_header_has_the_neighbours_of_each_link(w, wrapper):
    w.write("a.comp", shader("ONE * TWO", '#include "one/h.h"\n#include "two/h.h"'))
    w.write("one/h.h", '#include "next.h"\n')
    w.write("one/next.h", "#define ONE 1000\n")
    for value in (71, 72):
        w.write("two/next.h", f"#define TWO {value}\n")
        (w.dir / "two/h.h").unlink(missing_ok=True)
        os.link(w.dir / "one/h.h", w.dir / "two/h.h")
        assert holds(w.ok(*wrapper, "a.comp", "-o", "-"), 1000 * value)


def test_guarded_headers_may_include_each_other(w, wrapper):
    w.write("a.comp", shader("A + C", '#include "a/a.h"'))
    w.write("a/a.h", '#ifndef A\n#define A 1\n#include "../b/b.h"\n#endif\n')
    w.write("b/b.h", '#ifndef C\n#define C 2\n#include "../a/a.h"\n#endif\n')
    assert w.assert_same(wrapper, "glslc", "a.comp", "-MD")[0] == 0
    assert w.counts("hits") == (1,)


def test_a_module_that_shows_its_path_is_not_shared(w):
    text = shader(before='#extension GL_EXT_debug_printf : require\n#line 1 "x"\n#include "p.h"')
    for folder in ("one", "two"):
        w.write(f"{folder}/a.comp", text.replace("b = 1", "p()"))
        w.write(f"{folder}/p.h", "void p() { debugPrintfEXT(__FILE__); }\n")
        w.assert_same(["shaderd-glslc"], "glslc", f"{folder}/a.comp")


def test_outputs_are_written_in_place(w, project):
    target = w.write("target.spv", "old", 0o604)
    (w.dir / "link.spv").symlink_to("target.spv")
    os.link(target, w.dir / "hard.spv")
    w.ok("shaderd-glslc", "a.comp", "-o", "link.spv")
    assert w.read("hard.spv") == w.reference("a.comp")
    assert target.stat().st_mode & 0o777 == 0o604
    w.fails("shaderd-glslc", "bad.comp", "-o", "link.spv")
    assert w.read("hard.spv") == w.reference("a.comp")
    w.ok("shaderd-glslc", "a.comp", "-o", "/dev/null")


def test_a_byte_order_mark_is_named_as_the_cause(w, wrapper):
    w.write("a.comp", "\ufeff" + shader())
    assert "a.comp starts with a byte order mark" in w.fails(*wrapper, "a.comp")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf16_is_named_as_the_cause(w, wrapper, encoding):
    w.write("a.comp", shader().encode(encoding))
    assert "a.comp is UTF-16" in w.fails(*wrapper, "a.comp")
    w.write("m.yaml", "shaders: [{source: a.comp}]")
    assert "a.comp is UTF-16" in w.fails("shaderd-client", "build", "m.yaml", "-o", "out")
    assert "a.comp is UTF-16" in w.fails("shaderd-glslang", "-V", "a.comp")

    w.write("wide.glsl", "const uint ONE = 1;\n".encode(encoding))
    w.write("b.comp", shader("ONE", '#include "wide.glsl"'))
    assert "wide.glsl is UTF-16" in w.fails(*wrapper, "b.comp")


def test_without_any_glslc_it_speaks_for_itself(w, project):
    alone = {"PATH": w.build / "bin"}
    assert w.compile("a.comp", env=alone) == w.reference("a.comp")
    assert b"-fshader-stage" in w.ok("shaderd-glslc", "--help", env=alone)
    # A newer glslc adds limits at the end of the list.
    limits = w.ok("shaderd-glslc", "--show-limits", env=alone)
    assert limits.endswith(b"MaxSamples 4\n") and w.ok("glslc", "--show-limits").startswith(limits)
    assert "unknown argument: '-Z'" in w.fails("shaderd-glslc", "-Z", "a.comp", env=alone)


class TestWhereGlslcIsWrong:
    def test_a_full_disk(self, w, project, wrapper):
        assert "No space left on device" in w.fails(*wrapper, "a.comp", "-o", "/dev/full")

    def test_a_short_write_leaves_no_file(self, w, project):
        w.ok("shaderd-glslc", "a.comp")

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        assert "File too large" in w.fails("shaderd-glslc", "a.comp", preexec_fn=limit)
        assert not (w.dir / "a.spv").exists()

    def test_a_folder_as_input(self, w, project, wrapper):
        assert "'inc': Is a directory" in w.fails(*wrapper, "-fshader-stage=comp", "inc")

    def test_a_depfile_in_a_missing_folder(self, w, project, wrapper):
        assert "missing/a.d" in w.fails(*wrapper, "a.comp", "-MD", "-MF", "missing/a.d")
        assert not (w.dir / "a.spv").exists()

    def test_invalid_assembly(self, w):
        w.write("a.spvasm", "OpNonsense\n")
        assert "OpNonsense" in w.fails("shaderd-glslc", "a.spvasm")
