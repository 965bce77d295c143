"""A CMake project whose program prints variants of the embedded set m.yaml."""

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(p C)
find_package(shaderd REQUIRED)
add_executable(app main.c)
shaderd_add_shaders(app MANIFEST m.yaml NAME set REFLECT)
"""
PROGRAM = """
#include "set.h"
#include <stdio.h>
#define PUT(name) fwrite(set_find(name)->code, set_find(name)->size, 1, stdout)
"""


def configure_printer(w, *variants):
    """Afterwards, `ninja -Cb` builds b/app, which prints those variants in that order."""
    failure = " || ".join(f'!PUT("{name}")' for name in variants)
    w.write("main.c", f"{PROGRAM}int main(void) {{ return {failure}; }}\n")
    w.write("CMakeLists.txt", PROJECT)
    w.ok("cmake", "-GNinja", "-S.", "-Bb", f"-Dshaderd_DIR={w.build}/lib/cmake/shaderd")
