"""The reloading example and the walkthrough, run on lavapipe as a reader would run them."""

import contextlib
import os
import re
import signal
import subprocess

from world import ROOT, wait_until


class Transcript:
    """What a running program prints, read in order."""

    def __init__(self, path):
        self.path, self.offset = path, 0

    def wait_for(self, text):
        """Returns what was printed before `text`, since the last wait."""
        wait_until(lambda: text in self.path.read_text()[self.offset :], seconds=240)
        skipped = self.path.read_text()[self.offset :].partition(text)[0]
        self.offset += len(skipped) + len(text)
        return skipped


def start_logged(w, *command, **options):
    with open(w.base / "transcript", "wb") as log:
        process = w.start(*command, stdout=log, stderr=log, **options)
    return process, Transcript(w.base / "transcript")


def save(path, text):
    """As an editor does, so that the program never reads half a file."""
    path.with_name("saving").write_text(text)
    path.with_name("saving").rename(path)


def link_sanitizers(w):
    """A sanitized libshaderd needs the sanitizers in the program. Mesa does not free all."""
    if w.is_sanitized:
        w.env.update(CC="clang", CFLAGS="-fsanitize=address,undefined")
        w.turn_off_leak_check()


def test_an_edit_reaches_the_running_example_and_a_mistake_does_not(w, installed, example):
    link_sanitizers(w)
    source = example / "examples/reload"
    header, manifest = source / "shaders/factor.glsl", source / "shaders/shaders.yaml"
    w.ok("cmake", "-GNinja", "-S", source, "-Bb")
    w.ok("ninja", "-Cb")
    program, printed = start_logged(w, "b/scale")
    assert printed.wait_for("-2 -4 -6\n") == ""

    save(header, "const float factor = 5.0;\n")
    printed.wait_for("-5 -10 -15\n")

    good_manifest = manifest.read_text()
    for path, mistake, message in [
        (header, "const float factor = five;\n", "'five' : undeclared identifier"),
        (header, '#include "new.glsl"\n', "new.glsl"),
        (manifest, good_manifest.replace("axes", "axis"), "shaders.yaml:3:"),
    ]:
        save(path, mistake)
        printed.wait_for(message)
        printed.wait_for("-5 -10 -15\n")

    save(source / "shaders/new.glsl", "const float factor = 7.0;\n")
    save(manifest, good_manifest.replace("{defines: {FLIPS: 1}}", "{}"))
    printed.wait_for("7 14 21\n")
    program.send_signal(signal.SIGINT)
    assert program.wait() == 0

    w.ok("cmake", "-Bb", "-S", source, "-DRELOAD=OFF")
    w.ok("ninja", "-Cb")
    assert b"libshaderd" not in w.read("b/scale")
    program, printed = start_logged(w, "b/scale")
    assert printed.wait_for("7 14 21\n") == ""


def test_the_walkthrough_prints_what_it_says(w, installed, example):
    link_sanitizers(w)
    (w.dir / "empty").mkdir()
    text = (ROOT / "docs/walkthrough.md").read_text()
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)
    assert {kind for kind, _ in blocks} == {"sh", "text"}
    shell, printed = start_logged(
        w, "sh", "-e", cwd="empty", stdin=subprocess.PIPE, start_new_session=True
    )
    try:
        for kind, body in blocks:
            if kind == "text":
                printed.wait_for(body)
            else:
                shell.stdin.write(body.encode())
                shell.stdin.flush()
        shell.communicate(timeout=60)
        assert shell.returncode == 0
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
