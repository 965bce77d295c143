"""`explain` compares each miss with that variant's own last build, and never with a sibling."""

import shutil

import pytest
from servers import Server

SOURCE = """#version 140
#extension GL_GOOGLE_include_directive : require
#include "a.h"
#include "b.h"
void main() { gl_Position = vec4(V + A + B); }
"""
MANIFEST = "shaders:\n  - source: s.vert\n    axes: {V: [1, 2, 3]}\n"


def by_wrapper(output):
    def build(w, cwd):
        for v in (1, 2, 3):
            (w.dir / cwd / str(v)).mkdir(exist_ok=True)
            w.ok("shaderd-glslc", w.dir / cwd / "s.vert", f"-DV={v}", "-o", output(v), cwd=cwd)

    return build


BUILDS = {
    "files": by_wrapper(lambda v: f"{v}.spv"),
    "files of one name": by_wrapper(lambda v: f"{v}/s.spv"),
    "standard output": by_wrapper(lambda v: "-"),
    "manifest": lambda w, cwd: w.ok("shaderd-client", "build", "m.yaml", "-o", "out", cwd=cwd),
}


@pytest.fixture(autouse=True)
def checkout(w):
    w.write("one/s.vert", SOURCE)
    w.write("one/m.yaml", MANIFEST)
    edit(w, "one", a=0, b=0)


def edit(w, folder, **values):
    for name, value in values.items():
        w.write(f"{folder}/{name}.h", f"#define {name.upper()} {value}\n")


def changes(w, count=3):
    """For each of the latest misses: the kind and the file name of each change."""
    misses = w.report("explain", "-n", count)["misses"]
    return [[(c["kind"], c["name"].split("/")[-1]) for c in miss["changes"]] for miss in misses]


@pytest.mark.parametrize("build", BUILDS.values(), ids=BUILDS)
def test_after_one_edit_every_variant_names_that_header_alone(w, build):
    build(w, "one")
    assert changes(w) == [[]] * 3
    edit(w, "one", a=1, b=1)
    build(w, "one")
    assert changes(w) == [[("file", "a.h"), ("file", "b.h")]] * 3

    edit(w, "one", a=0, b=0)
    build(w, "one")
    assert w.counts("hits") == (3,)
    edit(w, "one", a=1)  # one edit from the hits, and one from the last misses
    build(w, "one")
    assert changes(w) == [[("file", "a.h")]] * 3

    shutil.copytree(w.dir / "one", w.dir / "two")
    edit(w, "two", b=2)
    build(w, "two")
    assert changes(w) == [[("file", "b.h")]] * 3


@pytest.mark.linux
def test_a_last_build_from_the_team_cache_counts_and_is_not_listed(w):
    server = Server(w)
    w.env.update(SHADERD_REMOTE=server.url, SHADERD_REMOTE_TOKEN="writer")
    w.env.update(SHADERD_JOBS=1, SHADERD_VALIDATE="off")
    BUILDS["files"](w, "one")
    w.stop()
    shutil.rmtree(w.cache)
    holder = w.hold_slot(w.env)
    BUILDS["files"](w, "one")
    holder.kill()
    assert w.counts("remote_hits") == (3,) and changes(w) == []
    edit(w, "one", b=1)
    BUILDS["files"](w, "one")
    assert changes(w) == [[("file", "b.h")]] * 3


def test_an_include_folder_is_the_same_from_any_working_folder(w):
    (w.dir / "one/build").mkdir()
    edit(w, "one/inc", a=0, b=0)
    for name in ("a.h", "b.h"):
        (w.dir / "one" / name).unlink()
    w.ok("shaderd-glslc", "-I../inc", "-DV=1", "../s.vert", "-o", "s.spv", cwd="one/build")
    edit(w, "one/inc", b=1)
    w.ok("shaderd-glslc", "-Iinc", "-DV=1", "s.vert", "-o", "other.spv", cwd="one")
    assert changes(w, 1) == [[("file", "b.h")]]


def test_another_source_of_one_name_or_another_include_folder_is_no_earlier_build(w):
    w.write("other/s.vert", SOURCE + "// another\n")
    edit(w, "x", a=1, b=1)
    edit(w, "y", a=2, b=2)
    for words in (["one/s.vert"], ["other/s.vert", "-Ix"], ["other/s.vert", "-Iy"]):
        w.compile(*words, "-DV=1")
    assert changes(w) == [[]] * 3


def test_a_shared_cause_is_printed_once_with_its_count(w):
    w.write("one/m.yaml", MANIFEST.replace("[1, 2, 3]", str(list(range(25)))))
    BUILDS["manifest"](w, "one")
    edit(w, "one", a=1)
    BUILDS["manifest"](w, "one")
    lines = w.ok("shaderd-client", "explain").decode().splitlines()
    assert lines[0].startswith("25 misses, ") and lines[0].endswith("its inputs changed")
    assert lines[1].endswith("a.h changed") and "and 17 more" in lines[2]
    assert lines[3].startswith("25 misses, ") and len(lines) == 5
    assert len(w.ok("shaderd-client", "explain", "-n", 1).splitlines()) == 3
    assert changes(w, 25) == [[("file", "a.h")]] * 25

    w.write("one/a.h", "#error a shared mistake\n")
    w.fails("shaderd-client", "build", "m.yaml", "-o", "out", cwd="one")
    w.write("other.vert", "#version 140\n#error a lone mistake\n")
    w.fails("shaderd-glslc", "other.vert")
    text = w.ok("shaderd-client", "failures").decode()
    assert text.count("a shared mistake") == 1 and text.count("To repeat") == 2
    assert "s.vert: compile error in 25 variants, 25 times" in text
    assert "other.vert: compile error, 1 time" in text
    assert len(w.report("failures")["failures"]) == 20


def test_options_in_another_order_are_not_taken_for_an_eviction(w):
    w.ok("shaderd-glslc", "one/s.vert", "-DV=1", "-o", "a.spv")
    passes = ["--strip-debug", "--compact-ids"]
    for order in passes, reversed(passes):
        w.ok("shaderd-client", "spirv-opt", *order, "-O", "a.spv", "-o", "b.spv")
    assert "another order" in w.report("explain")["misses"][0]["reason"]
