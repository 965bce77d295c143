"""A manifest's depfile, as the real Make, Ninja and CMake read it."""

import os
import re
import shutil

import pytest
from world import ROOT, holds, need, shader

ODD = [f"a{character}b" for character in "=;|'&%:#$*?[\\ \t<^é"] + ["[ab]", "x(y)", "a\\ b"]
BUILD = "shaderd-client build src/m.yaml -o spv --embed set --depfile set.d --depfile-target stamp"
MAKEFILE = f"stamp:\n\t{BUILD}\n\ttouch stamp\n-include set.d\n"
NINJA = f"rule set\n command = {BUILD} && touch stamp\n depfile = set.d\nbuild stamp: set\n"
CMAKE = """\
cmake_minimum_required(VERSION 3.21)
project(p C)
find_package(shaderd REQUIRED)
add_library(app STATIC)
shaderd_add_shaders(app MANIFEST m.yaml NAME set)
"""


def write_source(w, headers, folder="src"):
    """Writes a shader that includes one header from each of the folders `headers`."""
    flags = ", ".join("'-I../" + name.replace("'", "''") + "'" for name in headers)
    w.write(f"{folder}/m.yaml", f"flags: [{flags}]\nshaders: [{{source: a.comp, name: sub/a}}]")
    includes = "".join(f"#include <{i}.glsl>\n" for i in range(len(headers)))
    w.write(f"{folder}/a.comp", shader(before=includes))
    return [w.write(f"{name}/{i}.glsl", "\n") for i, name in enumerate(headers)]


def configure(w, generator, source="src", binary="b"):
    w.ok("cmake", "--install", w.build, "--prefix", w.base / "prefix")
    w.write(f"{source}/CMakeLists.txt", CMAKE)
    w.ok(
        "cmake", "-G", generator, "-S", source, "-B", binary, "-Dshaderd_ROOT=" + f"{w.base}/prefix"
    )
    return lambda: b"1 variant in" in w.ok("cmake", "--build", binary)


@pytest.fixture(params=["make", "ninja", "Ninja", "Unix Makefiles"])
def build(w, request):
    """Runs the build tool, and says whether it ran shaderd."""
    write_source(w, [])
    if request.param[0].isupper():
        return configure(w, request.param)
    w.write("Makefile", MAKEFILE)
    w.write("build.ninja", NINJA)
    return lambda: b"1 variant in" in w.ok(need(request.param))


def test_each_header_counts_whatever_its_path_and_may_go(w, build):
    headers = write_source(w, ODD)
    assert build() and not build()
    for header in headers if (w.dir / "Makefile").exists() else headers[:3] + headers[6:11:2]:
        header.write_text("// edited\n")
        assert build(), header
    assert not build()

    for name in ODD:
        shutil.rmtree(w.dir / name)
    for name in ("plain", "renamed"):
        shutil.rmtree(w.dir / "plain", ignore_errors=True)
        write_source(w, [name])
        assert build() and not build()


@pytest.mark.parametrize("folder", ["o=ut", "o%ut", "o;ut", "o|ut", "o'&[ut", "o:u#t$"])
def test_make_reads_targets_and_links_in_an_odd_folder(w, folder):
    (header,) = write_source(w, ["A=1"])
    w.ok("shaderd-client", "build", "src/m.yaml", "-o", folder, "--depfile", f"{folder}/set.d")
    rules = b"%.spv:\n\ttrue\n.DEFAULT_GOAL = $(value GOAL)\n"
    w.write("Makefile", w.read(f"{folder}/set.d") + rules)
    goal = {"GOAL": f"{folder}/sub/a.spv"}
    assert w.run("make", "-q", env=goal).returncode == 0
    os.utime(header, (2**32, 2**32))
    assert w.run("make", "-q", env=goal).returncode == 1


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake_makes_a_deleted_output_again(w, generator):
    write_source(w, [], "s=r'c & %")
    build = configure(w, generator, "s=r'c & %", "b=u'ild & %")
    assert build() and not build()
    folder = w.dir / "b=u'ild & %/app.shaders/set"
    for name in ("set.c.pack", "set.c", "set.h", "sub/a.spv"):
        (folder / name).unlink()
        assert build() and (folder / name).exists() and not build(), name
    shutil.rmtree(folder)
    assert build() and not build()


@pytest.mark.parametrize(("recipe", "goal"), [(0, "a.spv"), (1, "spv/kernels.c")])
def test_the_make_recipes_survive_a_renamed_header(w, recipe, goal):
    text = (ROOT / "docs/recipes.md").read_text()
    w.write("Makefile", re.findall(r"```make\n(.*?)```", text, re.DOTALL)[recipe])
    w.write("shaders/shaders.yaml", "shaders: [{source: ../a.frag}]")
    for value, name in enumerate(["old.glsl", "old.h", "new.glsl"], 70001):
        for old in w.dir.glob("old.*"):
            old.unlink()
        w.write(name, f"#define V {value}\n")
        w.write("a.frag", shader("V", f'#include "{name}"'))
        w.ok("make", goal)
        assert holds(w.read(["a.spv", "spv/a.spv"][recipe]), value)
    (w.dir / goal).unlink()
    w.ok("make", goal)
    assert (w.dir / goal).exists()
