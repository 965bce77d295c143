"""Embedded files that are not SPIR-V: what steps write beside a module, and other targets."""

import pytest
from world import need, shader

MANIFEST = """
shaders:
  - source: a.comp
    axes: {V: [1, 22, 333, 4444]}
    then:
      - {tool: spirv-cross, flags: [--msl], output: "{name}.metal"}
      - {tool: spirv-cross, flags: [--es, --version, "310"], output: "es/{name}.glsl"}
"""
LABELS = [1, 22, 333, 4444]
BUILD = ["shaderd-client", "build", "m.yaml", "-o", "out", "--embed", "k"]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Iout"]
PROGRAM = """
#include "k.h"
#include <assert.h>
#include <stdio.h>
#include <string.h>
static void print(const struct k_shader *file)
{
    assert((size_t)file->code % 4 == 0 && strlen((const char *)file->code) == file->size);
    assert(file->reflection == NULL);
    fputs((const char *)file->code, stdout);
}
int main(void)
{
    const char *const pairs[] = {"V", "22", NULL};
    print(k_find("a_1.metal"));
    print(k_select("a.metal", pairs));
    print(k_select_a_metal(k_a_metal_V_333));
    print(k_select_a_glsl(k_a_glsl_V_4444));
    assert(k_select("a", pairs)->code[0] == 0x07230203 && k_select("a", pairs)->reflection);
#ifndef IS_COMPRESSED
    assert(strlen(k_es_a_1_glsl) == k_es_a_1_glsl_size);
#endif
    return 0;
}
"""


@pytest.fixture(autouse=True)
def project(w):
    need("spirv-cross")
    w.write("m.yaml", MANIFEST)
    w.write("a.comp", shader("V"))


@pytest.mark.parametrize(
    ("compiler", "options"),
    [
        ("cc -std=c99", []),
        ("c++ -xc++", ["--portable", "--strip"]),
        ("cc -DIS_COMPRESSED", ["--compress"]),
    ],
)
def test_a_steps_file_is_a_c_string_in_the_program(w, compiler, options):
    w.write("main.c", PROGRAM)
    names = ["a_1.metal", "a_22.metal", "a_333.metal", "es/a_4444.glsl"]
    for only in ([], ["--only=a_22"] * ("--strip" not in options)):
        w.ok(*BUILD, "--reflect", *options, *only)
        w.ok(*compiler.split(), *STRICT, "main.c", "out/k.c", "-lzstd")
        assert w.ok("./a.out") == b"".join(w.read(f"out/{name}") for name in names)


@pytest.mark.parametrize("form", ["--incbin", "--portable"])
def test_only_the_modules_change_with_the_targets_byte_order(w, form):
    w.ok(*BUILD, form)
    w.ok(need("clang"), "--target=s390x-linux-gnu", "-ffreestanding", "-c", "out/k.c")
    for label in LABELS:
        assert w.read(f"out/a_{label}.metal") + b"\0" in w.read("k.o")
        assert w.read(f"out/a_{label}.spv") not in w.read("k.o")


def test_a_steps_file_cannot_take_the_place_of_another(w):
    w.write("m.yaml", MANIFEST.replace("[1, 22, 333, 4444]", "[1]").replace("{name}.metal", "k.h"))
    assert "the file 'k.h' would be written twice" in w.fails(*BUILD)
    w.write("m.yaml", MANIFEST + "  - {source: a.comp, name: a_1.metal}\n")
    assert "two embedded files have the name 'a_1.metal'" in w.fails(*BUILD)
    assert not (w.dir / "out").exists()


@pytest.mark.parametrize("name", ["a.comp", "a.glsl", "m.yaml"])
def test_a_steps_file_cannot_take_the_place_of_an_input(w, name):
    step = f"{{tool: spirv-cross, output: {name}}}"
    w.write("m.yaml", f"shaders: [{{source: a.comp, then: [{step}]}}]")
    w.write("a.comp", shader("ONE", '#include "a.glsl"'))
    w.write("a.glsl", "const uint ONE = 1;\n")
    before = w.read(name)
    for _ in range(2):
        errors = w.fails("shaderd-client", "build", "m.yaml", "-o", w.dir)
        assert f"{name}, which the build reads" in errors
        w.ok("shaderd-client", "build", "m.yaml", "-o", "out")
    assert w.read(name) == before and not (w.dir / "a.spv").exists()


def test_an_embedded_set_cannot_take_the_place_of_a_header(w):
    w.write("m.yaml", "shaders: [{source: a.comp}]")
    w.write("a.comp", shader("ONE", '#include "common.h"'))
    w.write("common.h", "const uint ONE = 1;\n")
    errors = w.fails("shaderd-client", "build", "m.yaml", "-o", ".", "--embed", "common")
    assert "common.h, which the build reads" in errors
    assert w.read("common.h") == b"const uint ONE = 1;\n"


def test_explain_does_not_take_one_step_for_an_earlier_build_of_the_next(w):
    w.ok("shaderd-client", "build", "m.yaml", "-o", "out", "--only=a_1")
    explanation = w.ok("shaderd-client", "explain").decode()
    assert "a_1 (step 2)" in explanation and "inputs changed" not in explanation


KERNEL = """RWStructuredBuffer<uint> b;
[shader("compute")] [numthreads(1, 1, 1)] void main() { b[0] = 7; }
"""


def assert_embedded(w, symbol, expected):
    program = f"int main(void) {{ return !fwrite({symbol}, {symbol}_size, 1, stdout); }}"
    w.write("main.c", '#include "k.h"\n#include <stdio.h>\n' + program)
    w.ok("cc", *STRICT, "main.c", "out/k.c")
    assert w.ok("./a.out") == w.read(expected)


def test_dxil_is_embedded_from_a_manifest_and_from_commands(w, dxc):
    w.write("a.hlsl", KERNEL)
    w.ok(dxc, "-T", "cs_6_0", "a.hlsl", "-Fo", "expected")
    w.write("m.yaml", "shaders: [{source: a.hlsl, compiler: dxc, flags: [-T, cs_6_0, -dxil]}]")
    w.ok(*BUILD, "--reflect", "--strip")
    assert_embedded(w, "k_a_dxil", "expected")
    w.write("calls", "-T cs_6_0 a.hlsl -Fo b.dxil\n")
    w.ok("shaderd-client", "build", "--commands=calls", f"--toolchain={dxc}", *BUILD[3:], "--strip")
    assert_embedded(w, "k_b_dxil", "expected")


def test_slangs_text_is_embedded(w, slangc):
    w.write("a.slang", KERNEL)
    w.ok(slangc, "a.slang", "-target", "wgsl", "-o", "expected")
    w.write("m.yaml", "shaders: [{source: a.slang, compiler: slang, flags: [-target, wgsl]}]")
    w.ok(*BUILD, "--reflect")
    assert_embedded(w, "k_a_wgsl", "expected")
