"""shaderd_add_shaders() in the many kinds of project that call it."""

import shutil

import pytest
from world import holds, need, shader

PROGRAM = """
#include "set.h"
#include <stdio.h>
int main(void) { return fwrite(set_find("a")->code, set_find("a")->size, 1, stdout) != 1; }
"""
ADD_SHADERS = "shaderd_add_shaders(app MANIFEST m.yaml NAME set)"


@pytest.fixture(autouse=True)
def project(w):
    w.write("src/m.yaml", "shaders: [{source: a.comp}]")
    w.write("src/a.comp", shader("70001"))
    w.write("src/main.c", PROGRAM)
    w.write("src/main.cpp", PROGRAM)


def write_project(w, *lines, languages="C"):
    start = "cmake_minimum_required(VERSION 3.21)", f"project(p {languages})"
    w.write("src/CMakeLists.txt", "\n".join([*start, "find_package(shaderd REQUIRED)", *lines]))


def configure(w, *options, source="src", binary="b", generator="Ninja"):
    package = f"-Dshaderd_DIR={w.build}/lib/cmake/shaderd"
    w.ok("cmake", "-G", generator, "-S", source, "-B", binary, package, *options)


def test_a_cxx_target_may_have_a_precompiled_header_and_options_for_cxx_alone(w):
    write_project(
        w,
        "add_executable(app)",
        ADD_SHADERS,
        "target_sources(app PRIVATE main.cpp)",
        "target_precompile_headers(app PRIVATE <cstddef>)",
        "target_compile_options(app PRIVATE -std=c++14 -fno-rtti -Wold-style-cast -Werror)",
        languages="C CXX",
    )
    configure(w, "-DCMAKE_UNITY_BUILD=ON")
    w.ok("ninja", "-Cb")
    assert w.ok("b/app") == w.reference("src/a.comp")


def test_targets_in_a_subfolder_of_a_cxx_project_need_no_sources_of_their_own(w):
    options = "add_compile_options(-fno-rtti -Werror)"
    write_project(w, options, "add_subdirectory(sub)", languages="C CXX")
    w.write(
        "src/sub/CMakeLists.txt",
        """add_library(lib STATIC)
        shaderd_add_shaders(lib MANIFEST ../m.yaml NAME set)
        add_executable(app ../main.cpp)
        shaderd_add_shaders(app MANIFEST ../m.yaml NAME other)
        target_link_libraries(app lib)""",
    )
    configure(w, generator="Unix Makefiles")
    printed = w.ok("make", "-Cb")
    assert b"CXX object sub/CMakeFiles/app.dir/app.shaders/other/other.c" in printed
    assert w.ok("b/sub/app") == w.reference("src/a.comp")
    assert b"Building" not in w.ok("make", "-Cb")


def test_a_c_target_of_a_mixed_project_keeps_its_options_for_c_alone(w):
    write_project(
        w,
        "add_executable(app main.c)",
        "target_compile_options(app PRIVATE -std=c99 -Wstrict-prototypes -Werror)",
        ADD_SHADERS,
        languages="C CXX",
    )
    configure(w, "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON")
    w.ok("ninja", "-Cb")
    assert w.ok("b/app") == w.reference("src/a.comp")
    assert b"c++" not in w.ok("ninja", "-Cb", "-t", "commands")


def test_an_object_library_for_windows_hands_on_its_modules(w):
    write_project(
        w,
        "add_library(app OBJECT main.c)",
        "set(WIN32 TRUE)",
        ADD_SHADERS,
        "unset(WIN32)",
        "add_executable(whole $<TARGET_OBJECTS:app>)",
    )
    configure(w)
    w.ok("ninja", "-Cb")
    assert w.ok("b/whole") == w.reference("src/a.comp")


def test_each_of_the_cross_configurations_gets_its_own_flags(w):
    write_project(
        w,
        "add_executable(app main.c)",
        ADD_SHADERS.replace(")", ' FLAGS $<$<CONFIG:Debug>:-g> DEFINES "PAIR=uvec2(1, 2)")'),
    )
    options = "-DCMAKE_CROSS_CONFIGS=all", "-DCMAKE_CONFIGURATION_TYPES=Debug;Release"
    configure(w, *options, generator="Ninja Multi-Config")
    for value in (70002, 70003):
        w.write("src/a.comp", shader(f"{value} + b * PAIR.y"))
        w.ok("ninja", "-Cb", "app:Release")
        assert holds(w.ok("b/Release/app"), value) and b"a.comp" not in w.ok("b/Release/app")
        w.ok("ninja", "-Cb", "all:all")
        assert holds(w.ok("b/Debug/app"), value) and b"a.comp" in w.ok("b/Debug/app")
        assert b"no work to do" in w.ok("ninja", "-Cb", "all:all")


def test_the_package_is_found_for_a_target_without_shared_libraries(w):
    write_project(w, "add_library(app STATIC)", ADD_SHADERS)
    configure(w, "-DCMAKE_SYSTEM_NAME=Generic", f"-DCMAKE_C_COMPILER={need('cc')}", "-Werror=dev")
    w.ok("ninja", "-Cb")
    assert w.reference("src/a.comp") in w.read("b/libapp.a")


def test_a_second_checkout_hits_under_debug_information(w):
    folders = "INCLUDE_DIRS $<1:${CMAKE_SOURCE_DIR}/one> two FLAGS -g"
    write_project(w, "add_executable(app main.c)", ADD_SHADERS.replace(")", f" {folders})"))
    w.write("src/a.comp", shader("ONE + TWO", "#include <one.h>\n#include <two.h>"))
    w.write("src/one/one.h", "#define ONE 1\n")
    w.write("src/two/two.h", "#define TWO 2\n")
    shutil.copytree(w.dir / "src", w.dir / "deep/er/src")
    (w.dir / "link").symlink_to("deep/er/src")
    configure(w)
    assert b"1 compiled" in w.ok("ninja", "-Cb")
    configure(w, source=w.dir / "link", binary="other")
    assert b"1 cached" in w.ok("ninja", "-Cother")
    expected = w.reference("-g", "-Ione", "-Itwo", "a.comp", cwd="src")
    assert w.ok("b/app") == w.ok("other/app") == expected

    w.write("deep/er/src/one/one.h", "#define ONE 70000\n")
    w.ok("ninja", "-Cother")
    assert holds(w.ok("other/app"), 70002)


def test_a_relative_folder_in_a_flag_starts_at_the_binary_folder(w):
    write_project(w, "add_executable(app main.c)", ADD_SHADERS.replace(")", " FLAGS -Imade)"))
    w.write("src/a.comp", shader("MADE", "#include <made.h>"))
    w.write("b/made/made.h", "#define MADE 70004\n")
    w.write("src/made/made.h", "#define MADE 1\n")
    configure(w)
    w.ok("ninja", "-Cb")
    assert holds(w.ok("b/app"), 70004)


def test_the_depfile_for_msbuild_lists_no_folder(w):
    generator = 'set(CMAKE_GENERATOR "Visual Studio 17 2022")'
    write_project(w, "add_library(app STATIC)", generator, ADD_SHADERS, "unset(CMAKE_GENERATOR)")
    configure(w)
    w.ok("ninja", "-Cb")
    rule = w.read("b/app.shaders/set.d").decode().replace("\\\n", "").splitlines()[0]
    listed = [w.dir / "b" / path for path in rule.split()[1:]]
    assert w.dir / "src/a.comp" in listed and all(path.is_file() for path in listed)
