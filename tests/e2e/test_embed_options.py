"""Embedding for code that exists: its own symbols, a stable header, and smaller modules."""

import shutil

import pytest
from world import holds, need, shader

MANIFEST = """
flags: [--target-env=vulkan1.2]
features: {subgroups: {probe: GL_KHR_shader_subgroup_basic, macro: HAVE_SUBGROUPS}}
shaders: [{source: a.comp, name: 'k{V}{same}', axes: {V: [1, 2], same: {'': , '-b': }}}]
"""
NAMES = ["k1", "k1-b", "k2", "k2-b"]
BUILD = ["shaderd-client", "build", "m.yaml", "-o", "out", "--embed", "set"]
SYMBOLS = ["--symbol", "{name}_data", "--size-symbol", "{name}_len"]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-O2", "-Iout"]
PRINT_ALL = """
#include <set.h>
#include <stdio.h>
#define PRINT(id, name, code, size) fwrite(code, 1, size, stdout); is_wrong |= !set_find(name);
int main(void)
{
    int is_wrong = set_find("k3") != NULL || set_find("k1") != set_find("k1");
    SET_LIST(PRINT)
    return is_wrong || !HAVE_SUBGROUPS;
}
"""


@pytest.fixture(autouse=True)
def project(w):
    w.write("m.yaml", MANIFEST)
    w.write("a.comp", shader("V"))
    w.write("main.c", PRINT_ALL)


def modules(w, folder="out"):
    return b"".join(w.read(f"{folder}/{name}.spv") for name in NAMES)


@pytest.mark.parametrize("form", [[], ["--portable"]])
def test_every_kind_of_set_gives_its_modules_through_the_list(w, form):
    for compiler, options in [
        ("cc -std=c99", []),
        ("c++ -xc++", ["--stable-header", *SYMBOLS]),
        ("cc -std=c99", ["--compress"]),
        ("c++ -xc++", ["--compress", "--stable-header", *SYMBOLS]),
        ("clang -DSET_EXPORT", ["--compress", "--stable-header"]),
    ]:
        name, *flags = compiler.split()
        w.ok(*BUILD, *form, *options)
        w.ok(need(name), *flags, *STRICT, "main.c", "out/set.c", "-lzstd")
        assert w.ok("./a.out") == modules(w), options
    assert form or len(w.read("out/set.c.pack")) < len(modules(w)) / 2


@pytest.mark.parametrize("form", [[], ["--portable"]])
def test_code_can_declare_the_symbols_for_itself(w, form):
    w.write(
        "own.cpp",
        """#include <cstdint>
        #include <cstdio>
        extern const uint64_t k2_b_len;
        extern const unsigned char k2_b_data[];
        int main() { fwrite(k2_b_data, 1, k2_b_len, stdout); }""",
    )
    w.ok(*BUILD, *SYMBOLS, *form)
    w.ok("cc", "own.cpp", "out/set.c")
    assert w.ok("./a.out") == w.read("out/k2.spv")


@pytest.mark.parametrize("form", [[], ["--portable"]])
def test_a_stable_header_changes_only_with_names_and_features(w, form):
    build = [*BUILD, "--stable-header", *form]
    w.ok(*build)
    w.ok("cc", *STRICT, "-c", "main.c")
    before = (w.dir / "out/set.h").stat().st_mtime_ns
    for value in ("b * b", "V + 7", "V + 8"):
        source = w.read("out/set.c")
        w.write("a.comp", shader(value))
        w.ok(*build)
        assert (w.dir / "out/set.h").stat().st_mtime_ns == before and w.read("out/set.c") != source
    w.ok("cc", "main.o", "out/set.c")
    assert w.ok("./a.out") == modules(w)

    shutil.copy(w.dir / "out/set.h", w.dir / "old.h")
    w.ok(*build, "--disable=subgroups")
    assert b"HAVE_SUBGROUPS" not in w.read("out/set.h")
    assert "set_h_is_stale" in w.fails("cc", "main.o", "out/set.c")
    shutil.copy(w.dir / "old.h", w.dir / "out/set.h")
    assert "set.h is stale" in w.fails("cc", "-c", "out/set.c")


def test_strip_leaves_a_valid_module_without_names(w):
    w.ok(*BUILD, "--flag=-g")
    w.ok(need("spirv-opt"), "--strip-debug", "out/k1.spv", "-o", "expected.spv")
    w.ok(*BUILD, "--flag=-g", "--strip")
    assert w.read("out/k1.spv")[20:] == w.read("expected.spv")[20:]
    assert b"a.comp" not in w.read("out/set.c.pack")

    w.write(
        "a.comp", shader('V; debugPrintfEXT("kept")', "#extension GL_EXT_debug_printf : enable")
    )
    w.ok(*BUILD, "--strip")
    w.ok(need("spirv-val"), "out/k1.spv")
    assert b"kept" in w.read("out/k1.spv")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--symbol", "data"], "with one {name} in it"),
        (["--size-symbol", "{name}-len"], "with one {name} in it"),
        (["--symbol", "{name}", "--size-symbol", "{name}_b"], "m.yaml:4: 'k1' and 'k1-b' would"),
        (["--coff", "mips"], "takes x64, x86 or arm64"),
        (["--coff", "x64", "--portable"], "name only one"),
        (["--symbol", "{name}", "--compress"], "needs --size-symbol"),
    ],
)
def test_a_bad_symbol_or_form_is_explained(w, options, cause):
    assert cause in w.fails(*BUILD, *options, "--disable=subgroups")


def test_a_file_of_commands_embeds_what_it_wrote(w):
    (w.dir / "spv").mkdir()
    lines = "".join(f"a.comp -DV={name[1]} -o spv/{name}.spv\n" for name in NAMES)
    w.write("calls", lines + "a.comp -DV=1 -S -o text\n")
    build = ["shaderd-client", "build", "--commands", "calls", "--embed", "set", "-o", "out"]
    w.ok(*build, *SYMBOLS)
    w.ok("cc", *STRICT, "-DHAVE_SUBGROUPS", "main.c", "out/set.c")
    assert w.ok("./a.out") == modules(w, "spv")
    w.write("calls", lines + "a.comp -DV=1 -o spv/k1_b.spv\n")
    assert w.fails(*build).startswith("calls:5: 'k1-b' and 'k1_b' would both be")


@pytest.mark.parametrize("toolchain, form", [("glslc", "-mfmt=c"), ("glslangValidator", "--vn a")])
def test_a_list_of_numbers_is_embedded_as_its_module(w, toolchain, form):
    flags = ["-V", "--quiet"] * (toolchain != "glslc")
    (w.dir / "spv").mkdir()
    lines = [" ".join([*flags, form, f"a.comp -DV={name[1]} -o spv/{name}.h\n"]) for name in NAMES]
    w.write("calls", "".join(lines))
    w.env["SHADERD_TOOLCHAIN"] = need(toolchain)
    w.ok("shaderd-client", "build", "--commands", "calls", "--embed", "set", "-o", "out")
    w.ok("cc", *STRICT, "-DHAVE_SUBGROUPS", "main.c", "out/set.c")
    for name in NAMES:
        w.ok(toolchain, *flags, "a.comp", f"-DV={name[1]}", "-o", f"spv/{name}.spv")
    assert w.ok("./a.out") == modules(w, "spv")


PROJECT = """cmake_minimum_required(VERSION 3.21)
project(p C)
find_package(shaderd REQUIRED)
add_custom_command(OUTPUT made/made.h COMMAND cmake -E copy ${CMAKE_SOURCE_DIR}/made.in made/made.h)
add_executable(app main.c)
shaderd_add_shaders(app MANIFEST m.yaml NAME set STABLE_HEADER COMPRESS VALIDATE OFF
  DEFINES "PAIR=uvec2(1,70002)" N INCLUDE_DIRS inc ${CMAKE_BINARY_DIR}/made
  FLAGS $<$<CONFIG:Debug>:-g> DEPENDS ${CMAKE_BINARY_DIR}/made/made.h)
"""


@pytest.mark.parametrize("generator", ["Ninja Multi-Config", "Unix Makefiles"])
def test_cmake_passes_its_lists_and_recompiles_no_user_of_a_stable_header(w, generator):
    w.ok("cmake", "--install", w.build, "--prefix", w.base / "prefix")
    w.write("CMakeLists.txt", PROJECT.replace("OFF", "on") if "Make" in generator else PROJECT)
    w.write("made.in", "#define MADE PAIR.y N\n")
    w.write("inc/own.h", "#define OWN MADE\n")
    w.write("a.comp", shader("OWN", "#include <made.h>\n#include <own.h>"))
    for configuration in ("Release", "Debug"):
        options = f"-DCMAKE_BUILD_TYPE={configuration}", f"-Dshaderd_ROOT={w.base}/prefix"
        w.ok("cmake", "-G", generator, "-Bb", *options)
        build = "cmake", "--build", "b", "--config", configuration
        w.ok(*build)
        program = f"b/{configuration}/app" if "Multi" in generator else "b/app"
        assert holds(w.ok(program), 70002)
        assert (b"a.comp" in w.ok(program)) == (configuration == "Debug")
    w.write("inc/own.h", "#define OWN 70003\n")
    printed = w.ok(*build)
    assert holds(w.ok(program), 70003) and b"main.c" not in printed
