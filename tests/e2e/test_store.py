"""The cache's life: damage, eviction, housekeeping and other releases' files."""

import os
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest
from world import ROOT, holds, is_alive, shader, wait_until


@pytest.fixture(autouse=True)
def source(w):
    w.write("a.comp", shader("V"))


def compile_checked(w, value=70001, *flags):
    assert holds(w.compile("a.comp", f"-DV={value}", *flags), value)


def alter(w, sql):
    w.stop()
    with closing(sqlite3.connect(w.cache / "cache.db")) as db:
        db.executescript(sql)


def test_results_and_counters_outlive_the_daemon(w):
    compile_checked(w)
    w.stop()
    compile_checked(w)
    assert w.counts("requests", "hits", "hit_rate", "entries") == (2, 1, 0.5, 1)
    assert b"Time saved" in w.ok("shaderd-client", "stats")
    w.ok("shaderd-client", "stats", "--zero")
    assert w.counts("requests", "entries") == (0, 1)


DAMAGE = [
    "UPDATE modules SET packed = substr(packed, 1, length(packed) - 3)",
    "UPDATE entries SET record = CAST(record || x'00' AS BLOB)",
    "UPDATE entries SET module = 3 - module",
    "DELETE FROM modules",
]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_a_miss_and_is_replaced(w, damage):
    compile_checked(w, 70001)
    compile_checked(w, 70002)
    alter(w, damage)
    compile_checked(w, 70001)
    w.stop()
    compile_checked(w, 70001)
    assert w.counts("hits", "misses") == (1, 3)


def test_verify_finds_damage_and_removes_it(w):
    compile_checked(w)
    assert w.report("verify")["checked"] == 2  # the result, and deduplication's link to it
    alter(w, DAMAGE[0])
    w.fails("shaderd-client", "verify")
    w.ok("shaderd-client", "verify")
    assert w.counts("entries") == (0,)


@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_database_is_set_aside(w, start):
    compile_checked(w)
    w.stop()
    bytes_before = (w.cache / "cache.db").read_bytes()
    (w.cache / "cache.db").write_bytes(bytes_before[:start].ljust(len(bytes_before), b"\xa5"))
    compile_checked(w)
    compile_checked(w)
    assert w.counts("hits") == (1,)
    assert (w.cache / "cache.db.damaged").exists()


def set_aside(w, size):
    w.write("../cache/cache.db", b"\xa5" * size)
    compile_checked(w)
    assert w.counts("bytes")[0] > size
    return w.cache / "cache.db.damaged"


@pytest.mark.parametrize("end", ["gc", "clear", "age", "size"])
def test_what_was_set_aside_counts_and_goes(w, end):
    damaged = set_aside(w, 1 << 20)
    if end in ("gc", "clear"):
        w.ok("shaderd-client", end)
    else:
        if end == "age":
            os.utime(damaged, (0, 0))
        else:
            w.env["SHADERD_MAX_SIZE"] = "1M"
        compile_checked(w, 70002)
        assert w.counts("entries") == (2,)
    assert not damaged.exists()


def test_a_plain_sql_error_is_not_damage(w):
    compile_checked(w)
    overflow = "SELECT abs(-9223372036854775807 - 1)"
    alter(w, f"CREATE TRIGGER failing BEFORE INSERT ON misses BEGIN {overflow}; END")
    compile_checked(w, 70002)
    assert w.counts("entries") == (2,)
    assert not (w.cache / "cache.db.damaged").exists()


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE modules",
        "ALTER TABLE misses RENAME COLUMN name TO other",
        "PRAGMA user_version = 0; PRAGMA application_id = 0; DROP TABLE counters",
    ],
)
def test_altered_tables_are_damage(w, damage):
    compile_checked(w)
    alter(w, damage)
    compile_checked(w, 70002)
    w.report("stats")
    compile_checked(w, 70003)
    assert w.counts("store_problem") == (None,)
    assert (w.cache / "cache.db.damaged").exists()


@pytest.mark.parametrize("names", [["cache.db"], ["cache.db-wal"], ["cache.db", "cache.db-wal"]])
def test_a_deleted_database_is_made_again(w, names):
    compile_checked(w)
    w.report("stats")
    for name in names:
        (w.cache / name).unlink()
    compile_checked(w, 70002)
    entries = 1 if "cache.db" in names else 2
    assert w.counts("entries", "store_problem") == (entries, None)
    pid = w.report("status")["pid"]
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not is_alive(pid))
    assert w.report("verify")["entries"] == entries


@pytest.mark.parametrize("replace", [os.rename, shutil.copyfile])
@pytest.mark.parametrize("stops_first", [False, True])
def test_a_replaced_database_is_taken_up_whole(w, replace, stops_first):
    compile_checked(w)
    w.report("stats")
    other = shutil.copyfile(ROOT / "tests/fixtures/format-1/cache.db", w.dir / "other.db")
    replace(other, w.cache / "cache.db")
    if stops_first:
        w.stop()
    report = w.report("verify")
    assert (report["entries"], report["damaged"], report["database_damaged"]) == (11, 0, False)


def test_a_newer_database_is_left_untouched(w):
    compile_checked(w)
    alter(w, "PRAGMA user_version = 99")
    before = (w.cache / "cache.db").read_bytes()
    compile_checked(w, 70002)
    assert "newer shaderd" in w.report("stats")["store_problem"]
    assert w.counts("not_stored") == (1,)
    w.fails("shaderd-client", "clear")
    w.stop()
    assert (w.cache / "cache.db").read_bytes() == before


def test_a_cache_of_format_1_opens_whole(w):
    shutil.copytree(ROOT / "tests/fixtures/format-1", w.cache)
    report = w.report("verify")
    assert (report["entries"], report["damaged"]) == (11, 0)
    assert len(w.report("explain")["misses"]) == 11
    assert w.counts("misses") == (11,)


def test_deleting_the_folder_under_the_daemon_is_harmless(w):
    compile_checked(w)
    old = w.report("status")["pid"]
    # Until its lock has gone, the daemon may make the database again.
    wait_until(lambda: shutil.rmtree(w.cache, ignore_errors=True) or not w.cache.exists())
    compile_checked(w)
    wait_until(lambda: not is_alive(old))
    compile_checked(w)
    assert w.counts("hits", "misses") == (1, 1)


def test_a_full_disk_stops_caching_and_nothing_else(w, faults):
    compile_checked(w)
    w.report("stats")
    faults("write", 100)
    compile_checked(w, 70002)
    assert "full" in w.report("stats")["store_problem"]
    compile_checked(w)
    faults("write", 0)
    compile_checked(w, 70003)
    assert w.report("verify")["entries"] == 2


def test_eviction_keeps_the_size_and_the_latest(w):
    w.env["SHADERD_MAX_SIZE"] = "200K"
    w.write("commands", "".join(f"a.comp -g -DV={70000 + i} -o /dev/null\n" for i in range(300)))
    w.ok("shaderd-client", "build", "--commands", "commands")
    entries, size = w.counts("entries", "bytes")
    assert 20 < entries < 300 and size <= 200 << 10
    w.ok("shaderd-client", "stats", "--zero")
    compile_checked(w, 70299, "-g")
    assert w.counts("hits") == (1,)
    assert w.report("gc", "--max-size", "100K")["bytes"] <= 100 << 10
    assert w.report("clear")["entries"] == 0


def test_recache_and_disable(w):
    compile_checked(w)
    assert holds(w.compile("a.comp", "-DV=70001", env={"SHADERD_RECACHE": 1}), 70001)
    for toolchain in ("auto", "builtin"):
        env = {"SHADERD_DISABLE": 1, "SHADERD_TOOLCHAIN": toolchain}
        assert holds(w.compile("a.comp", "-DV=70001", env=env), 70001)
    assert w.counts("requests", "misses") == (2, 2)


@pytest.mark.parametrize("toolchain", ["builtin", "new"])
def test_the_optimizer_is_skipped_when_its_input_is_unchanged(w, request, toolchain):
    real = "glslc" if toolchain == "builtin" else request.getfixturevalue("new_glslc")
    w.env["SHADERD_TOOLCHAIN"] = toolchain if toolchain == "builtin" else real
    steps = [
        ("", "-O"),
        ("struct Unused { int a; };", "-O"),
        ("#extension GL_no_such : warn", "-O"),
        ("", "-Os"),
    ]
    for before, level in steps:
        w.write("a.comp", shader("b * 4 + 0", before))
        w.assert_same(["shaderd-glslc"], real, "a.comp", level, times=1)
    assert w.counts("misses", "optimizer_skips") == (4, 2)
