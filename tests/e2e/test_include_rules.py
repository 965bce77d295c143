"""The check of includes refuses what docs/architecture.md forbids."""

import sys

import pytest
from world import ROOT

CLEAN = {
    "proto/base/buf.h": "#include <stdio.h>\n",
    "proto/platform/file.h": '#include "proto/base/buf.h"\n',
    "proto/platform/linux/file.c": '#include "proto/platform/file.h"\n#include <unistd.h>\n',
    "proto/platform/posix/descriptor.h": "",
    "cache/store.h": '#include "proto/platform/file.h"\n#include <sqlite3.h>\n',
    "cache/db.h": '#include "cache/store.h"\n',
}


@pytest.mark.parametrize(
    ("path", "header", "message"),
    [
        ("proto/base/buf.c", '"proto/platform/file.h"', "proto/base may not include"),
        ("daemon/worker/compile.c", '"cache/store.h"', "daemon/worker may not include"),
        ("cache/db.c", "<unistd.h>", "outside a system's folder"),
        ("cache/db.c", '"proto/platform/posix/descriptor.h"', "for one system only"),
        ("cache/db.c", '"db.h"', "not a path from the root"),
        ("cache/store.c", '"cache/db.h"', "a circle of includes"),
    ],
)
def test_a_forbidden_include_is_named(w, path, header, message):
    for name, text in CLEAN.items():
        w.write(name, text)
    check = [sys.executable, ROOT / "scripts/check_includes.py", w.dir]
    w.ok(*check)
    w.write(path, f"#include {header}\n")
    assert message in w.fails(*check)
