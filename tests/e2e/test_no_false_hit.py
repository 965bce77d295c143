"""Random edits, with every answer compared with the real compiler's.

Each thing that can change has few states, so that the walk keeps coming back to where it has been.
"""

import os
import random

import pytest

SOURCE = """#version 450
#extension GL_GOOGLE_include_directive : require
#include "outer.h"
layout(binding = 0) buffer B {{ uint b; }};
void main() {{ b = {} + OUTER * INNER + D + gl_MaxDrawBuffers; }}
"""


class Project:
    def __init__(self, w, rng, is_glslang):
        self.w, self.rng, self.is_glslang = w, rng, is_glslang
        self.root, self.name = "one", "s.comp"
        self.defines, self.flags, self.folders, self.debug = ["-DD=1"], [], ["x", "y"], []
        for name in ("s.comp", "s.frag"):
            self.write(name, SOURCE.format(1))
        self.write("x/outer.h", '#define OUTER 2\n#include "inner.h"\n')
        self.write("y/outer.h", '#define OUTER 3\n#include "inner.h"\n')
        self.write("y/inner.h", "#define INNER 5\n")
        self.write("limits", "MaxDrawBuffers 4\n")

    def write(self, name, text):
        return self.w.write(f"{self.root}/{name}", text)

    def toggle(self, name, text):
        path = self.w.dir / self.root / name
        path.unlink() if path.exists() else self.write(name, text)

    def edit_source(self):
        self.write(self.name, SOURCE.format(self.rng.choice([1, 2])))

    def edit_nested_header(self):
        self.write("y/inner.h", f"#define INNER {self.rng.choice([5, 6])}\n")

    def edit_keeping_size_and_time(self):
        path = self.w.dir / self.root / "x/outer.h"
        before = path.stat()
        path.write_text(path.read_text().translate(str.maketrans("24", "42")))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def edit_shadow(self):
        self.toggle(self.rng.choice(["x/inner.h", "inner.h"]), "#define INNER 7\n")

    def edit_removing_header(self):
        self.toggle("y/inner.h", "#define INNER 5\n")

    def edit_defines(self):
        self.defines = self.rng.choice([["-DD=1"], ["-DD=2"], ["-DE", "-DD=1"], ["-DD=1", "-DE"]])

    def edit_flags(self):
        self.flags = self.rng.choice([[], ["-Os"]])

    def edit_search_order(self):
        self.folders.reverse()

    def edit_limits(self):
        self.write("limits", f"MaxDrawBuffers {self.rng.choice([4, 8])}\n")

    def edit_extension(self):
        self.name = "s.frag" if self.name == "s.comp" else "s.comp"

    def edit_debug(self):
        self.debug = [] if self.debug else ["-g"]

    def edit_moving_checkout(self):
        other = "two" if self.root == "one" else "one"
        (self.w.dir / self.root).rename(self.w.dir / other)
        self.root = other

    def arguments(self):
        own = (
            ["-V", "--depfile"]
            if self.is_glslang
            else ["-MD", "-flimit-file", f"{self.root}/limits", "-MF"]
        )
        folders = [f"-I{self.root}/{folder}" for folder in self.folders]
        return [
            *own,
            "a.d",
            *self.defines,
            *self.flags,
            *self.debug,
            *folders,
            f"{self.root}/{self.name}",
        ]


@pytest.mark.parametrize(
    "command", ["shaderd-glslc", "shaderd-client glslc", "shaderd-client glslangValidator"]
)
def test_random_edits_never_give_a_false_hit(w, request, command):
    rng = random.Random(f"{request.config.option.seed} {command}")
    is_glslang = "glslang" in command
    project = Project(w, rng, is_glslang)
    edits = [getattr(project, name) for name in dir(project) if name.startswith("edit_")]
    statuses = set()
    for edit in rng.sample(edits * 2, len(edits) * 2):
        for _ in range(rng.choice([2, 3])):
            edit()
            real = "glslangValidator" if is_glslang else "glslc"
            statuses.add(w.assert_same(command.split(), real, *project.arguments(), times=1)[0])
    hits, misses, passthrough = w.counts("hits", "misses", "passthrough")
    assert 0 in statuses
    assert hits >= 10 and misses >= 10 and passthrough == 0


def test_a_moved_checkout_hits_unless_the_result_shows_paths(w, wrapper):
    project = Project(w, random.Random(0), is_glslang=False)
    for _ in range(2):
        w.assert_same(wrapper, "glslc", *project.arguments(), times=1)
        w.assert_same(wrapper, "glslc", *project.arguments(), "-g", times=1)
        project.edit_moving_checkout()
    assert w.counts("hits", "misses") == (1, 3)
