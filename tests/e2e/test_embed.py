"""Embedded sets, the CMake package, installation and the C API."""

import shutil
from pathlib import Path

import pytest
from world import ROOT, need, shader

MANIFEST = r"""
features: {subgroups: GL_KHR_shader_subgroup_basic}
flags: [--target-env=vulkan1.2]
shaders:
  - {source: a.comp, name: 'k{V}', axes: {V: [1, 2]}}
  - {source: a.comp, name: 'same "é" ??- */x', defines: {V: 1}}
  - {source: a.comp, name: wide, defines: {V: 3}, requires: subgroups}
"""
PROGRAM = r"""
#include <set.h>
#include <stdio.h>
int main(void)
{
    const struct set_shader *same = set_find("same \"é\" ?\?- */x");
    if (same == NULL || same->code != set_k1_spv || set_find("k3") != NULL)
        return 1;
#ifdef SET_HAS_SUBGROUPS
    fwrite(set_wide_spv, sizeof set_wide_spv, 1, stdout);
#endif
    fwrite(set_find("k2")->code, set_find("k2")->size, 1, stdout);
    return (size_t)set_k2_spv % 4 != 0;
}
"""
BUILD = ["shaderd-client", "build", "m.yaml", "-o", "o ut", "--embed", "set"]
STRICT = [
    "-Wall",
    "-Wextra",
    "-Wpedantic",
    "-Werror",
    "-O2",
    "-fdata-sections",
    "-Wl,--gc-sections",
]


@pytest.fixture
def project(w):
    w.write("m.yaml", MANIFEST)
    w.write("a.comp", shader("V"))
    w.write("main.c", PROGRAM)


@pytest.mark.parametrize("form", [[], ["--portable"]])
@pytest.mark.parametrize("compiler", ["cc -std=c99", "c++ -xc++", "clang"])
def test_a_set_embeds_in_c_and_cxx(w, project, compiler, form):
    name, *flags = compiler.split()
    w.ok(*BUILD, *form)
    w.ok(need(name), *flags, *STRICT, "-Io ut", "main.c", "o ut/set.c")
    assert w.ok("./a.out") == w.read("o ut/wide.spv") + w.read("o ut/k2.spv")


def test_disabling_a_feature_removes_its_variants_and_its_macro(w, project):
    w.ok(*BUILD)
    w.ok(*BUILD, "--disable", "subgroups")
    w.ok("cc", "-Io ut", "main.c", "o ut/set.c")
    assert w.ok("./a.out") == w.read("o ut/k2.spv")
    assert not (w.dir / "o ut/wide.spv").exists()


def test_a_stale_header_or_pack_fails_the_build(w, project):
    w.ok(*BUILD)
    shutil.copytree(w.dir / "o ut", w.dir / "old")
    w.write("a.comp", shader("V * b"))
    w.ok(*BUILD)
    assert "set_h_is_stale" in w.fails("cc", *STRICT, "-Iold", "-Io ut", "main.c", "o ut/set.c")
    shutil.copy(w.dir / "old/set.c.pack", w.dir / "o ut")
    assert "set.c.pack is stale" in w.fails("cc", "-c", "o ut/set.c")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_cmake_project_embeds_the_set_and_runs_it_on_lavapipe(w, installed, example, generator):
    # This is a file of the toolchain that the test may replace.
    compiler = installed / "libexec/shaderd/shaderd-builtin"
    if not compiler.exists():
        compiler = w.env["SHADERD_TOOLCHAIN"] = w.write(
            "../own/glslc", Path(need("glslc")).read_bytes(), 0o755
        )

    def build():
        return w.ok("cmake", "--build", "b uild").decode()

    w.ok(
        "cmake",
        "-G",
        generator,
        "-S",
        example / "examples/embed",
        "-B",
        "b uild",
        f"-DCMAKE_PREFIX_PATH={installed}",
    )
    build()
    assert w.ok("b uild/embed").startswith(b"240 of 240 numbers are right")
    assert "Building" not in build()

    program = w.read("b uild/embed")
    header = example / "shaders/include/heat.glsl"
    header.write_text(header.read_text().replace("3.0", "3.5"))
    assert "1 written" in build()
    assert w.read("b uild/embed") != program
    assert "Building" not in build()

    # As a package manager does it: a new file, with an old time.
    shutil.copy2(compiler, compiler.with_name("new"))
    compiler.with_name("new").rename(compiler)
    assert "Building the shaders" in build()


def test_the_meson_recipe(w, installed, example):
    # Without CC, Meson would use any sccache that it finds, and so a server that is not the test's.
    w.env["CC"] = "cc"
    w.ok(need("meson"), "setup", "build", example / "examples/embed")
    w.ok("ninja", "-C", "build")
    assert w.ok("build/embed").startswith(b"240 of 240")
    assert b"no work to do" in w.ok("ninja", "-C", "build")


def test_the_c_example_builds_with_pkg_config(w, installed):
    w.env["PKG_CONFIG_PATH"] = next(installed.rglob("shaderd.pc")).parent
    flags = w.ok("pkg-config", "--cflags", "--libs", "shaderd").decode().split()
    compiler = ["clang", "-fsanitize=address,undefined"] if w.is_sanitized else ["cc"]
    w.ok(*compiler, ROOT / "examples/reload/reload.c", *flags)
    env = {"LD_LIBRARY_PATH": w.env["PKG_CONFIG_PATH"].parent, "PATH": "/nowhere"}
    assert b"heat.glsl" in w.ok("./a.out", ROOT / "shaders/preview.frag", "-DHEAT", env=env)


@pytest.mark.parametrize("toolchain", ["auto", "glslc"])
def test_the_c_api(w, cases, toolchain):
    w.ok(w.build / "tests/api-test", env={"SHADERD_TOOLCHAIN": toolchain})


LIBRARY = """
#include "set.h"
__attribute__((visibility("default"))) const uint32_t *NAME(int way)
{
    return way == 0 ? set_k1_spv : way == 1 ? set_find("k1")->code : set_shaders[0].code;
}
"""
TWO_LIBRARIES = """
#include <stdint.h>
const uint32_t *one(int), *two(int);
int main(void) { return one(0) == two(0) || one(1) == two(1) || one(2) == two(2); }
"""


@pytest.mark.parametrize("form", [[], ["--portable"]])
def test_two_libraries_each_use_their_own_set_of_one_name(w, project, form):
    w.write("library.c", LIBRARY)
    w.write("two.c", TWO_LIBRARIES)
    for name, value in (("one", "V"), ("two", "V + 1")):
        w.write("a.comp", shader(value))
        w.ok(*BUILD, *form, "-o", name)
    for flag in ("-fvisibility=hidden", "-fvisibility=default", "-DSET_EXPORT"):
        for name in ("one", "two"):
            sources = f"-I{name}", f"-DNAME={name}", "library.c", f"{name}/set.c"
            w.ok("cc", "-shared", "-fPIC", flag, *sources, "-o", f"{name}.so")
        w.ok("cc", "two.c", "./one.so", "./two.so")
        w.ok("./a.out")
        assert (b"set_" in w.ok("nm", "-D", "one.so")) == (flag == "-DSET_EXPORT")


@pytest.mark.parametrize("preset", ["default", "hidden"])
def test_cmake_exports_a_shared_librarys_set_unless_it_hides_all(w, project, installed, preset):
    w.write("main.c", PROGRAM.replace("same->code != set_k1_spv", "same->code[0] != set_k1_spv[0]"))
    w.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.21)
        project(p C)
        find_package(shaderd REQUIRED)
        add_library(lib SHARED)
        shaderd_add_shaders(lib MANIFEST m.yaml NAME set)
        add_executable(app main.c)
        target_link_libraries(app lib)""",
    )
    w.ok("cmake", "-GNinja", "-Bb", f"-DCMAKE_C_VISIBILITY_PRESET={preset}")
    w.ok("ninja", "-Cb", "lib")
    assert (b"set_" in w.ok("nm", "-D", "b/liblib.so")) == (preset == "default")
    if preset == "default":
        w.ok("ninja", "-Cb")
        assert w.ok("b/app").endswith(w.read("b/lib.shaders/set/k2.spv"))


@pytest.mark.parametrize("form", [[], ["--portable"]])
def test_the_words_are_in_the_targets_byte_order(w, project, form):
    w.ok(*BUILD, *form)
    # A cross compiler without a C library: these are all that the source needs of one.
    w.write("libc/string.h", "int strcmp(const char *, const char *);")
    w.write("libc/stdlib.h", "void *bsearch();")
    module = w.read("o ut/k2.spv")
    swapped = b"".join(module[i : i + 4][::-1] for i in range(0, len(module), 4))
    for target in ("powerpc64", "s390x", "armeb", "aarch64"):
        flags = f"--target={target}-linux-gnu", "-ffreestanding", "-Ilibc"
        w.ok(need("clang"), *flags, "-c", "o ut/set.c")
        found = module in w.read("set.o"), swapped in w.read("set.o")
        assert found == (target == "aarch64", target != "aarch64")
