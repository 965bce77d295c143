"""An embedded set through the tools that cache, move or merge objects, and cannot see its pack."""

import shutil

import pytest
from object_caches import start_ccache, start_sccache
from world import ROOT, need, shader

BUILD = ["shaderd-client", "build", "m.yaml", "-o", "out", "--embed", "set", "--stable-header"]
FORMS = [[], ["--compress"], ["--portable"], ["--portable", "--compress"]]
PROGRAM = """
#include "set.h"
#include <stdio.h>
int main(void) { return fwrite(set_find("a")->code, set_find("a")->size, 1, stdout) != 1; }
"""


@pytest.fixture(autouse=True)
def project(w):
    w.write("m.yaml", "shaders: [{source: a.comp}]")
    w.write("main.c", PROGRAM)


def build(w, value, *options):
    """Builds a module whose size does not depend on `value`, and returns it."""
    w.write("a.comp", shader(value))
    w.ok(*BUILD, *options)
    return w.reference("a.comp")


@pytest.mark.parametrize("start_cache", [start_ccache, start_sccache])
def test_a_cache_of_objects_never_gives_the_modules_from_before_an_edit(w, start_cache):
    cache = start_cache(w)
    for form in FORMS:
        for value in (70001, 70002):
            module = build(w, value, *form)
            w.ok(cache, "cc", "-c", "out/set.c")
            w.ok("cc", "-Iout", "main.c", "set.o", "-lzstd")
            assert w.ok("./a.out") == module, form


@pytest.mark.parametrize("form", [[], ["--compress"], ["--coff=x64"], ["--portable"]])
def test_the_preprocessed_source_changes_with_the_modules(w, form):
    texts = set()
    for value in (70001, 70002):
        build(w, value, *form)
        texts.add(w.ok("cc", "-E", "out/set.c"))
    assert len(texts) == 2


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_preprocessed_source_fails_to_compile_beside_another_pack(w, compiler):
    """This is what distcc does, on a machine that has a checkout of its own at the same path."""
    build(w, 70001)
    w.ok(need(compiler), "-E", "out/set.c", "-o", "set.i")
    w.ok(compiler, "-c", "set.i")
    build(w, 70002)
    assert "set.c.pack is stale" in w.fails(compiler, "-c", "set.i")


@pytest.mark.parametrize("form", [[], ["--compress"]])
@pytest.mark.parametrize("command", ["gcc -flto -flto-partition=max", "clang -flto -fuse-ld=lld"])
def test_link_time_optimization_gives_the_modules_of_the_compile_or_fails(w, command, form):
    name, *flags = command.split()
    link = [need(name), *flags, "-O1", "main.o", "set.o", "-lzstd"]
    module = build(w, 70001, *form)
    w.ok(name, flags[0], "-O1", "-Iout", "-c", "main.c", "out/set.c")
    w.ok(*link)
    assert w.ok("./a.out") == module
    build(w, 70002, *form)
    assert "set.c.pack is stale" in w.fails(*link)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_set_builds_without_its_id_file_but_not_with_a_pack_of_another_size(w, compiler):
    module = build(w, 70001)
    (w.dir / "out/set.c.pack.id").unlink()
    w.ok(need(compiler), "-Iout", "main.c", "out/set.c")
    assert w.ok("./a.out") == module
    for pack in (module[:-4], module + module):
        w.write("out/set.c.pack", pack)
        w.fails(compiler, "-c", "out/set.c")


def test_an_object_for_windows_is_stale_if_only_its_symbols_moved(w):
    markers = set()
    for third in (1, 2):
        values = enumerate((1, 2, third))
        shaders = [f"{{source: a.comp, name: k{i}, defines: {{V: {v}}}}}" for i, v in values]
        w.write("m.yaml", f"shaders: [{', '.join(shaders)}]")
        w.write("a.comp", shader("V"))
        w.ok(*BUILD, "--coff=x64")
        w.ok("cc", "-c", "out/set.c")
        markers |= {word for word in w.ok("nm", "-u", "set.o").split() if b"is_stale" in word}
    assert len(markers) == 2


@pytest.mark.parametrize("compiler", ["cc", "c++ -xc++"])
def test_several_sets_can_be_merged_into_one_unity_source(w, compiler):
    module = build(w, 70001)
    for name, form in (("two", []), ("three", ["--compress"]), ("four", ["--portable"])):
        w.ok(*BUILD, "--embed", name, *form)
    sources = ["out/two.c", "main.c", "out/set.c", "out/three.c", "out/four.c"]
    w.write("unity.c", "".join(f'#include "{source}"\n' for source in sources))
    w.ok(*compiler.split(), "-Wall", "-Werror", "-Iout", "unity.c", "-lzstd")
    assert w.ok("./a.out") == module


def test_the_meson_recipe_follows_an_edit_with_lto_unity_and_sccache(w):
    recipe = (ROOT / "examples/embed/meson.build").read_text()
    recipe = recipe[: recipe.index("executable(")].replace("../../shaders/shaders.yaml", "m.yaml")
    recipe = recipe.replace("'--embed',", "'--stable-header', '--embed',")
    w.write("meson.build", recipe + "executable('app', 'main.c', kernels)\n")
    w.write("main.c", PROGRAM.replace("set", "kernels"))
    w.write("a.comp", shader())
    compiler = {"CC": f"{start_sccache(w)} cc"}
    for options in (["--unity=on"], ["-Db_lto=true"]):
        shutil.rmtree(w.dir / "b", ignore_errors=True)
        w.ok(need("meson"), "setup", "b", *options, env=compiler)
        for value in (70001, 70002):
            w.write("a.comp", shader(value))
            w.ok("ninja", "-Cb")
            assert w.ok("b/app") == w.reference("a.comp"), options
