"""The records of Slang's and DXC's behaviour, which unit tests rely on, are what they really do."""

import os
import re
import shlex
import shutil

import pytest
from traces import named_paths, traced, tried_paths
from world import ROOT


def sources_tried_by_slang(w, slangc, log, made):
    own_folder = slangc.resolve().parent
    return [
        f"/slang/bin/{path.relative_to(own_folder)}"
        if path.is_relative_to(own_folder)
        else os.path.relpath(path, w.dir)
        for path in tried_paths(log, w.dir)
        if path.suffix in (".slang", ".slang-module", ".md", ".h")
        and (path.is_relative_to(own_folder) or path.is_relative_to(w.dir))
        and path.name not in (*made, "slang-cpp-prelude.h", "slang-cuda-prelude.h")
    ]


def sources_tried_by_dxc(w, dxc, log, made):
    """DXC tells files apart by their spelling, so the paths stay as it spelled them."""
    return {path for path in named_paths(log) if re.fullmatch(r"[^/].*\.hlsli?", path)}


def observe(w, compiler, line, sources_tried):
    """Returns the record's lines for one command."""
    log = w.base / "strace"
    status, _, _, made = w.outcome(*traced(log), compiler, *shlex.split(line)[1:])
    wrote = [f"wrote {shlex.join(sorted(made))}".strip()] if status == 0 else []
    return [line, f"tried {shlex.join(sorted(sources_tried(w, compiler, log, made)))}", *wrote]


@pytest.mark.parametrize(
    ("name", "folder", "sources_tried"),
    [("slangc", "slang", sources_tried_by_slang), ("dxc", "dxc", sources_tried_by_dxc)],
)
def test_the_record_is_true(w, request, name, folder, sources_tried):
    compiler = request.getfixturevalue(name)
    shutil.copytree(ROOT / "tests/fixtures" / folder, w.dir, dirs_exist_ok=True)
    recorded = w.read("recorded.txt").decode().splitlines()
    observed = [line for line in recorded if line.startswith("#")]
    for line in recorded:
        observed += observe(w, compiler, line, sources_tried) if line.startswith("command") else []
    new_record = w.write("recorded.txt", "\n".join(observed) + "\n")
    assert observed == recorded, f"compare {new_record}"
