"""Finding an embedded variant by its axes, with strings and with the header's types."""

import pytest
from world import need, shader

MANIFEST = """
features: {absent: GL_EXT_no_such_thing}
shaders:
  - source: matmul.comp
    axes:
      TILE: [8, 16]
      type: {f32: {}, f16: {defines: {HALF: 1}}, i8: {requires: absent}}
    exclude: [{TILE: 16, type: f16}]
  - source: matmul.comp
    axes: {type: {f64: {}}, TILE: [8, 32]}
  - {source: matmul.comp, id: op, name: 'op{op}', axes: {op: {'+': , '-x': , '<<': , '"*/é': }}}
  - {source: [blur.vert, blur.frag], axes: {N: [1]}}
  - {source: [blur.vert, blur.frag], id: '{ext}', name: 'own_{ext}', axes: {N: [1]}}
  - {source: blur.vert, id: plain, name: plain}
  - {source: 'blur.{stage}', id: 'by_{ext}', name: 'by_{stage}', axes: {stage: [vert, frag]}}
"""
BUILD = ["shaderd-client", "build", "m.yaml", "-o", "out", "--embed", "k"]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror", "-Iout"]
PROGRAM = r"""
#include "k.h"
#include <stdio.h>
static void show(const struct k_shader *found)
{
    const char *name = found == NULL ? "null" : found->name;
    puts(found == k_find(name) && (found == NULL || found->code != NULL) ? name : "bad");
}
#define SELECT(id, ...) { const char *pairs[] = {__VA_ARGS__}; show(k_select(id, pairs)); }
int main(void) { %s return 0; }
"""
LOOKUPS = {
    'SELECT("matmul", "TILE", "8", "type", "f16", NULL)': "matmul_8_f16",
    'SELECT("matmul", "type", "f32", "TILE", "16", NULL)': "matmul_16_f32",
    'SELECT("matmul", "TILE", "32", "type", "f64", NULL)': "matmul_f64_32",
    'SELECT("matmul", "TILE", "16", "type", "f16", NULL)': "null",
    'SELECT("matmul", "TILE", "8", "type", "i8", NULL)': "null",
    'SELECT("matmul", "TILE", "9", "type", "f32", NULL)': "null",
    'SELECT("matmul", "TILE", "8", NULL)': "null",
    'SELECT("matmul", "TILE", "8", "TILE", "8", NULL)': "null",
    'SELECT("matmul", "TILE", "8", "type", NULL)': "null",
    'SELECT("matmul", "TILE", "8", "type", "f32", "more", "1", NULL)': "null",
    'SELECT("matmu", "TILE", "8", "type", "f32", NULL)': "null",
    'SELECT("op", "op", "\\"*/é", NULL)': 'op"*/é',
    'SELECT("blur", "N", "1", NULL)': "null",
    'SELECT("frag", "N", "1", NULL)': "own_frag",
    'SELECT("by_vert", "stage", "vert", NULL)': "by_vert",
    'SELECT("plain", NULL)': "plain",
    'show(k_select("plain", NULL));': "plain",
    "show(k_select_matmul(k_matmul_TILE_8, k_matmul_type_f16));": "matmul_8_f16",
    "show(k_select_matmul(k_matmul_TILE_32, k_matmul_type_f64));": "matmul_f64_32",
    "show(k_select_matmul(k_matmul_TILE_16, k_matmul_type_f16));": "null",
    "show(k_select_matmul(k_matmul_TILE_8, k_matmul_type_i8));": "null",
    "{ struct k_matmul_type t = {4}; show(k_select_matmul(k_matmul_TILE_16, t)); }": "null",
    "show(k_select_op(k_op_op_x3cx3c));": "op<<",
    "show(k_select_vert(k_vert_N_1));": "own_vert",
}


@pytest.fixture(autouse=True)
def project(w):
    w.write("m.yaml", MANIFEST)
    for name in ("matmul.comp", "blur.vert", "blur.frag"):
        w.write(name, shader())


@pytest.mark.parametrize(
    ("compiler", "options"),
    [
        ("cc -std=c99", []),
        ("c++ -xc++ -std=c++11", ["--compress", "--stable-header"]),
        ("clang -DK_EXPORT", ["--portable"]),
    ],
)
def test_a_variant_is_found_by_its_axes(w, compiler, options):
    name, *flags = compiler.split()
    w.write("main.c", PROGRAM % "\n".join(LOOKUPS))
    w.ok(*BUILD, *options)
    w.ok(need(name), *flags, *STRICT, "main.c", "out/k.c", "-lzstd")
    assert dict(zip(LOOKUPS, w.ok("./a.out").decode().splitlines(), strict=True)) == LOOKUPS


@pytest.mark.parametrize("compiler", ["cc -Werror=implicit-function-declaration", "c++ -xc++"])
def test_a_wrong_label_does_not_compile(w, compiler):
    w.ok(*BUILD)
    assert b"There is no k_select_blur(): several shaders have that id" in w.read("out/k.h")
    for call, compiles in {
        "k_select_matmul(k_matmul_TILE_8, k_matmul_type_f32)": True,
        "k_select_matmul(k_matmul_type_f32, k_matmul_TILE_8)": False,
        "k_select_matmul(k_matmul_TILE_9, k_matmul_type_f32)": False,
        "k_select_matmul(8, k_matmul_type_f32)": False,
        "k_select_vert(k_frag_N_1)": False,
    }.items():
        w.write("main.c", f'#include "k.h"\nint main(void) {{ return !{call}; }}')
        done = w.run(*compiler.split(), "-Iout", "-fsyntax-only", "main.c")
        assert (done.returncode == 0) == compiles, call


def test_shaders_of_one_id_with_unlike_labels_get_no_huge_table(w):
    def axes(label):
        return ", ".join(f"A{i}: [{label}]" for i in range(40))

    shaders = [f"- {{source: matmul.comp, name: v{n}, axes: {{{axes(n)}}}}}\n" for n in (1, 2)]
    w.write("m.yaml", "shaders:\n" + "".join(shaders))
    w.write("main.c", PROGRAM % 'SELECT("matmul", %s NULL)')
    w.write("main.c", w.read("main.c") % b"".join(b'"A%d", "2", ' % i for i in range(40)))
    w.ok(*BUILD)
    w.ok("cc", *STRICT, "main.c", "out/k.c")
    assert w.ok("./a.out") == b"v2\n"


def test_a_look_up_gives_way_to_a_variant_that_has_its_name(w):
    shaders = (
        "{source: matmul.comp, name: select}, {source: blur.vert, axes: {N: [1]}, name: blur_N}"
    )
    w.write("m.yaml", f"shaders: [{shaders}]")
    w.write("main.c", '#include "k.h"\nint main(void) { return k_select[0] != k_blur_N[0]; }')
    w.ok(*BUILD, "--symbol=k_{name}")
    w.ok("cc", *STRICT, "main.c", "out/k.c")
    w.ok("./a.out")
    assert b"There is no k_select_blur(): k_blur_N would have two meanings" in w.read("out/k.h")


@pytest.mark.parametrize("compiler", ["cc -std=c89", "c++ -xc++ -std=c++98"])
@pytest.mark.parametrize("shaders", ["{source: blur.vert, axes: {N: [1]}}", None])
def test_the_files_compile_in_old_dialects_and_for_an_empty_set(w, compiler, shaders):
    shaders = shaders or "{source: blur.vert, requires: absent}"
    w.write("m.yaml", f"features: {{absent: GL_EXT_no_such_thing}}\nshaders: [{shaders}]")
    w.write("main.c", '#include "k.h"\nint main(void) { return k_select("x", 0) || k_find("x"); }')
    w.ok(*BUILD)
    w.ok(*compiler.split(), "-Wall", "-Wextra", "-Werror", "-Iout", "main.c", "out/k.c")
    w.ok("./a.out")
