"""Results reach the team cache although they were compiled earlier: by a hit, or by `push`."""

import json
import os
import pty
import shutil
import socket
import sqlite3
from contextlib import closing

import pytest
import servers
from world import ROOT, is_recent, need

SOURCE = "#version 140\nvoid main() { gl_Position = vec4(V); }\n"
# A plain result, one that shows its path, and an error, which also needs a marker.
CALLS = [["-DV=1"], ["-DV=2", "-g"], ["-DV=nothing"]]


def build(w, **env):
    w.write("a.vert", SOURCE)
    done = [w.run("shaderd-glslc", "a.vert", *call, "-o", "-", env=env) for call in CALLS]
    return [(each.returncode, each.stdout, each.stderr) for each in done]


def push(w, **env):
    done = w.run("shaderd-client", "push", "--json", env=env)
    report = json.loads(done.stdout)
    return done.returncode, report["uploaded"], report["present"], report["not_sent"]


def assert_second_machine_only_hits(w, env, expected):
    """With the only job slot taken, no compile can outrun the remote."""
    env = {**env, "SHADERD_DIR": w.base / "second", "SHADERD_JOBS": 1, "SHADERD_VALIDATE": "off"}
    holder = w.hold_slot(env)
    assert build(w, **env) == expected
    holder.kill()
    assert w.counts("remote_hits", env=env) == (len(CALLS),)


@pytest.fixture
def remote():
    server = servers.Unreliable()
    yield server
    server.close()


@pytest.mark.parametrize("kind", servers.KINDS)
def test_push_alone_fills_the_remote_once(w, kind):
    env = getattr(servers, f"start_{kind}")(w)
    expected = build(w)
    w.stop()
    assert push(w, **env) == (0, 3, 0, 0)
    assert push(w, **env) == (0, 0, 3, 0)
    assert_second_machine_only_hits(w, env, expected)


@pytest.mark.linux
def test_a_warm_build_fills_the_remote(w):
    env = servers.start_shaderd(w)
    expected = build(w)
    assert build(w, **env) == expected
    w.stop()
    assert w.counts("misses", "remote_uploads") == (3, 4)
    build(w, **env)
    w.stop()
    assert w.counts("remote_uploads") == (4,)
    assert_second_machine_only_hits(w, env, expected)


def test_hits_ask_once_and_only_for_writers(w, remote, monkeypatch):
    asked = []

    def head(handler):
        asked.append(handler.path)
        handler.answer(404)

    monkeypatch.setattr(servers.UnreliableHandler, "do_HEAD", head, raising=False)
    build(w)
    build(w, SHADERD_REMOTE=remote.url, SHADERD_REMOTE_READONLY="on")
    w.stop()
    assert (asked, remote.entries) == ([], {})
    for _ in range(3):
        build(w, SHADERD_REMOTE=remote.url)
    w.stop()
    assert sorted(asked) == sorted(remote.entries) and len(asked) == len(remote.seen) == 4


def test_push_covers_several_pages_and_shows_progress(w, remote):
    w.write("a.vert", SOURCE)
    w.write("m.yaml", f"shaders: [{{source: a.vert, axes: {{V: {list(range(300))}}}}}]")
    w.ok("shaderd-client", "build", "m.yaml", "-o", "out")
    screen, terminal = pty.openpty()
    child = w.start("shaderd-client", "push", "--remote", remote.url, stderr=terminal)
    os.close(terminal)
    assert child.communicate()[0] == b"300 uploaded, 0 already there, 0 not sent\n"
    assert b"/300" in os.read(screen, 1000)
    os.close(screen)
    assert len(remote.entries) == 300


@pytest.mark.linux
def test_push_says_why_it_cannot_send(w):
    env = servers.start_shaderd(w)
    build(w)
    command = ["shaderd-client", "push"]
    assert "set SHADERD_REMOTE" in w.fails(*command)
    assert "read-only" in w.fails(*command, env={**env, "SHADERD_REMOTE_READONLY": "on"})
    assert "403" in w.fails(*command, env={**env, "SHADERD_REMOTE_TOKEN": "reader"})
    assert push(w, SHADERD_REMOTE=f"http://127.0.0.1:{servers.free_port()}") == (1, 0, 0, 3)


def test_push_works_as_soon_as_the_remote_does(w, remote):
    build(w)
    remote.mode = "500"
    assert push(w, SHADERD_REMOTE=remote.url) == (1, 0, 0, 3)
    remote.mode = "sound"
    assert push(w, SHADERD_REMOTE=remote.url) == (0, 3, 0, 0)


def test_results_of_format_1_are_sent_after_their_next_hit(w, remote, cases):
    shutil.copytree(ROOT / "tests/fixtures/format-1", w.cache)
    done = w.run("shaderd-client", "push", "--remote", remote.url)
    assert (done.returncode, done.stdout) == (3, b"0 uploaded, 0 already there, 11 not sent\n")
    assert b"older shaderd" in done.stderr
    # Only Debian 12's compiler, which made the fixture, can hit its results.
    if not is_recent(need("glslc")):
        w.fails("shaderd-glslc", "./missing-extension.comp", "-o", "/dev/null")
        assert push(w, SHADERD_REMOTE=remote.url) == (3, 1, 0, 0)


def test_a_damaged_remote_key_is_never_sent(w, remote):
    build(w)
    w.stop()
    with closing(sqlite3.connect(w.cache / "cache.db")) as db, db:
        db.execute("UPDATE entries SET remote_keys = randomblob(32) WHERE is_listed")
    assert push(w, SHADERD_REMOTE=remote.url)[1:3] == (0, 0)
    assert remote.entries == {}


@pytest.mark.parametrize("scheme", ["http", "redis"])
def test_stop_gives_up_on_a_hung_remote(w, scheme):
    with socket.create_server(("127.0.0.1", 0), backlog=64) as silent:
        build(w, SHADERD_REMOTE=f"{scheme}://127.0.0.1:{silent.getsockname()[1]}")
        w.stop(timeout=19)  # less than one try of an upload
    causes = w.report("stats")["remote_error_causes"]
    assert any(cause.startswith("upload: dropped") for cause in causes)
