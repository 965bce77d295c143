"""The record of slangc's behaviour, which the unit tests rely on, is what the real slangc does."""

import os
import shlex
import shutil

from traces import traced, tried_paths
from world import ROOT

FIXTURES = ROOT / "tests/fixtures/slang"


def observe(w, slangc, line):
    """Returns the record's lines for one command."""
    log = w.base / "strace"
    status, _, _, made = w.outcome(*traced(log), slangc, *shlex.split(line)[1:])
    own_folder = slangc.resolve().parent
    paths = [
        f"/slang/bin/{path.relative_to(own_folder)}"
        if path.is_relative_to(own_folder)
        else os.path.relpath(path, w.dir)
        for path in tried_paths(log, w.dir)
        if path.suffix in (".slang", ".slang-module", ".md", ".h")
        and (path.is_relative_to(own_folder) or path.is_relative_to(w.dir))
        and path.name not in (*made, "slang-cpp-prelude.h", "slang-cuda-prelude.h")
    ]
    wrote = [f"wrote {shlex.join(sorted(made))}".strip()] if status == 0 else []
    return [line, f"tried {shlex.join(sorted(paths))}", *wrote]


def test_the_record_is_true(w, slangc):
    shutil.copytree(FIXTURES, w.dir, dirs_exist_ok=True)
    recorded = (FIXTURES / "recorded.txt").read_text().splitlines()
    observed = [line for line in recorded if line.startswith("#")]
    for line in recorded:
        observed += observe(w, slangc, line) if line.startswith("command") else []
    new_record = w.write("recorded.txt", "\n".join(observed) + "\n")
    assert observed == recorded, f"compare {new_record}"
