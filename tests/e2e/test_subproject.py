"""shaderd as part of another CMake project, through FetchContent or add_subdirectory()."""

import shutil

import pytest
from world import ROOT, need, shader

SOURCES = ["cache", "client", "cmake", "contrib", "daemon", "include", "proto", "shaders"]
# An unoptimized build takes half as long.
QUICKLY = "-DSHADERD_CMAKE_ARGS=-DCMAKE_C_FLAGS_RELEASE=-O0"
PROGRAM = """#include "kernels.h"
#include <shaderd.h>
#include <stdio.h>
int main(void)
{
    shaderd_session_close(shaderd_session_open());
    return fwrite(a_spv, 1, sizeof a_spv, stdout) != sizeof a_spv;
}
"""


def write_project(w, *lines):
    w.write("app/a.comp", shader("70001"))
    w.write("app/kernels.yaml", "shaders: [{source: a.comp}]")
    header = ["cmake_minimum_required(VERSION 3.21)", "project(app C)"]
    w.write("app/CMakeLists.txt", "\n".join([*header, *lines]))


def cross_options():
    options = ["SYSTEM_NAME=Generic", "TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"]
    options += [f"C_COMPILER={need('clang')}", "C_COMPILER_TARGET=aarch64-none-elf"]
    return [f"-DCMAKE_{option}" for option in options]


def assert_cross_build_embeds(w, *options, env=None):
    write_project(
        w,
        f'add_subdirectory("{ROOT}" shaderd)',
        "add_library(set STATIC)",
        "shaderd_add_shaders(set MANIFEST kernels.yaml)",
        "target_compile_options(set PRIVATE -ffreestanding)",
    )
    w.ok("cmake", "-S", "app", "-B", "b", *cross_options(), *options, env=env)
    w.ok("cmake", "--build", "b", env=env, timeout=900)
    assert "AArch64" in w.ok("readelf", "--file-header", "b/libset.a").decode()
    assert w.reference("app/a.comp") in w.read("b/libset.a")


@pytest.mark.once
def test_a_project_fetches_shaderd_embeds_a_shader_and_runs(w):
    for name in SOURCES:
        shutil.copytree(ROOT / name, w.dir / "shaderd" / name)
    shutil.copy(ROOT / "CMakeLists.txt", w.dir / "shaderd")
    git = [need("git"), "-C", "shaderd", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in ("init -b main", "add .", "commit -m shaderd"):
        w.ok(*git, *command.split())
    write_project(
        w,
        "add_compile_options(-Werror -Wpadded)",  # shaderd does not compile with these.
        "add_custom_target(cache)",  # shaderd has a target of this name.
        "include(FetchContent)",
        f"FetchContent_Declare(shaderd GIT_REPOSITORY file://{w.dir}/shaderd GIT_TAG main)",
        "FetchContent_MakeAvailable(shaderd)",
        "add_executable(app main.c)",
        "set_source_files_properties(main.c PROPERTIES COMPILE_OPTIONS -Wno-padded)",
        "target_link_libraries(app PRIVATE shaderd::shaderd)",
        "shaderd_add_shaders(app MANIFEST kernels.yaml SYMBOL {name}_spv)",
    )
    w.write("app/main.c", PROGRAM)
    w.ok("cmake", "-G", "Ninja", "-S", "app", "-B", "b", QUICKLY)
    w.ok("cmake", "--build", "b", timeout=900)
    assert w.ok("b/app") == w.reference("app/a.comp")
    assert b"no work to do" in w.ok("cmake", "--build", "b")

    cache = w.read("b/CMakeCache.txt").decode()
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache and "CMAKE_CXX_COMPILER:" not in cache
    assert not [*w.dir.glob("b/**/bench-*"), *w.dir.glob("b/**/unit-*")]
    w.ok("cmake", "--install", "b", "--prefix", "installed")
    assert not (w.dir / "installed").exists()


@pytest.mark.once
def test_a_cross_build_makes_a_shaderd_for_its_host(w):
    assert_cross_build_embeds(w, QUICKLY, env={"CC": "/no/such/compiler"})


def test_a_cross_build_can_use_a_shaderd_that_is_built_already(w):
    assert_cross_build_embeds(w, f"-Dshaderd_DIR={next(w.build.glob('lib*/**/cmake/shaderd'))}")
    assert not (w.dir / "b/shaderd/host").exists()
