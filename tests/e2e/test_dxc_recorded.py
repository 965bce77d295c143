"""The record of DXC's behaviour, which the unit tests rely on, is what the real DXC does."""

import re
import shlex
import shutil

from world import ROOT, need

FIXTURES = ROOT / "tests/fixtures/dxc"


def observe(w, dxc, line):
    """Returns the record's lines for one command."""
    log = w.base / "strace"
    traced = [need("strace"), "-o", log, "-e", "trace=%file", dxc, *shlex.split(line)[1:]]
    status, _, _, made = w.outcome(*traced)
    paths = set(re.findall(r'^\w+\((?:AT_FDCWD, )?"([^/"][^"]*\.hlsli?)"', log.read_text(), re.M))
    wrote = [f"wrote {shlex.join(sorted(made))}".strip()] if status == 0 else []
    return [line, f"tried {shlex.join(sorted(paths))}", *wrote]


def test_the_record_is_true(w, dxc):
    shutil.copytree(FIXTURES, w.dir, dirs_exist_ok=True)
    recorded = (FIXTURES / "recorded.txt").read_text().splitlines()
    observed = [line for line in recorded if line.startswith("#")]
    for line in recorded:
        observed += observe(w, dxc, line) if line.startswith("command") else []
    new_record = w.write("recorded.txt", "\n".join(observed) + "\n")
    assert observed == recorded, f"compare {new_record}"
