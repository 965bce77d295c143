"""Random commands give what the real compiler gives, cold and as a hit from another checkout."""

import itertools
import os
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from random_commands import ROOT, random_command
from world import ZEROED_HEAP, is_portable, need, usual_glslang, wait_until

PARTS = 4  # for xdist to spread; the odd ones use the newer compilers
ROUND = 50  # commands between two readings of the daemon's counters
WARM_UPS = itertools.count()


@dataclass
class Outcome:
    status: int
    contents: dict  # of both streams and of every path, with its mode


def check_out(command, top):
    paths = [*command.files, *command.symbolic_links]
    for folder in command.folders | set(map(os.path.dirname, paths)):
        os.makedirs(os.path.normpath(f"{top}/{folder}"), exist_ok=True)
    for path, text in command.files.items():
        with open(f"{top}/{path}", "wb") as file:
            file.write(text.encode())
    for path, target in command.symbolic_links.items():
        os.symlink(target, f"{top}/{path}")
    for path, target in command.hard_links.items():
        os.link(f"{top}/{target}", f"{top}/{path}")


def take_files(folder, prefix=""):
    """Yields the name, mode and bytes of all that is in a folder, and removes it."""
    for entry in list(os.scandir(folder)):
        name, mode = prefix + entry.name, entry.stat(follow_symlinks=False).st_mode
        if entry.is_dir(follow_symlinks=False):
            yield name, mode, b""
            yield from take_files(entry.path, f"{name}/")
            continue
        if entry.is_symlink():
            yield name, mode, os.fsencode(os.readlink(entry.path))
        else:
            with open(entry.path, "rb") as file:
                yield name, mode, file.read()
        os.unlink(entry.path)
    os.rmdir(folder)


class Trial:
    """One command, for the real compiler and for its wrapper."""

    def __init__(self, w, name, command, compiler, is_newer):
        self.w, self.name, self.command, self.compiler = w, name, command, compiler
        self.is_newer = is_newer
        self.environment = dict(command.environment)
        if command.uses_launcher:
            self.wrapper = ["shaderd-client", compiler]
        else:  # glslang's messages show the name that it was called by
            self.wrapper = [f"shaderd-{command.compiler}"]
            self.compiler = os.path.basename(compiler)
        self.expected = None

    def run(self, program, checkout, environment):
        command, top = self.command, f"{self.w.dir}/{checkout}"
        check_out(command, top)
        words = [*program, *(word.replace(ROOT, top) for word in command.arguments)]
        if command.script != 'exec "$@"':
            words = ["/bin/sh", "-c", command.script, "sh", *words]
        done = self.w.run(*words, cwd=f"{checkout}/{command.folder}", env=environment)
        found = [("<stdout>", 0, done.stdout), ("<stderr>", 0, done.stderr), *take_files(top)]
        return Outcome(
            done.returncode, {name: (mode, self.in_order(name, data)) for name, mode, data in found}
        )

    def in_order(self, name, data):
        """glslc lists a rule's headers in a hash table's order."""
        is_rule = name.endswith(".d") or ("-M" in self.command.arguments and name != "<stderr>")
        if self.command.compiler != "glslc" or not is_rule:
            return data
        rules = (line.partition(b": ") for line in data.split(b"\n"))
        return [(target, sorted(rest.split(b" "))) for target, _, rest in rules]

    def compare(self, checkout):
        """Returns a report of the differences, or None."""
        if self.expected is None or self.command.depends_on_place:
            self.expected = self.run([self.compiler], checkout, self.environment | ZEROED_HEAP)
        real, ours = self.expected, self.run(self.wrapper, checkout, self.environment)
        has_crashed = not 0 <= real.status < 128
        if ours == real or (has_crashed and ours.status != 0):
            return None
        # Whether glslang 12 crashes under -gVS depends on what its memory held before.
        if has_crashed and "-gVS" in self.command.arguments and not self.is_newer:
            return None
        lines = [
            f"{self.name}, in {checkout}/{self.command.folder}, with {self.environment!s:.200}:",
            f"{self.command.script} -- {shlex.join(self.wrapper + self.command.arguments)}",
            f"status {ours.status}, and {real.status} from {self.compiler}",
        ]
        for name in sorted(real.contents | ours.contents):
            if ours.contents.get(name) != real.contents.get(name):
                lines.append(f"{name} is {ours.contents.get(name)!s:.400}")
                lines.append(f"    and not {real.contents.get(name)!s:.400}")
        check_out(self.command, self.w.base / self.name.split()[-1])
        return "\n  ".join(lines)


def choose_compilers(w, is_newer):
    if not is_newer:
        return {"glslc": need("glslc"), "glslang": usual_glslang()}
    compilers = {name: need(name, newer=True) for name in ("glslc", "glslang")}
    w.env["PATH"] = f"{w.build}/bin:{Path(compilers['glslc']).parent}:{w.env['PATH']}"
    assert shutil.which("glslc", path=w.env["PATH"]) == compilers["glslc"]
    return compilers


def start_fork_server(w, glslang):
    """Gets one ready for the usual glslang command, since misses that come alone start none."""
    w.write("warm.vert", "#version 140\nvoid main() { gl_Position = vec4(N); }\n")
    command = ["shaderd-client", glslang, "-V", "warm.vert", "-o", "/dev/null"]

    def is_ready():
        for client in [w.start(*command, f"-DN={next(WARM_UPS)}") for _ in range(2)]:
            client.communicate()
        servers = w.report("status")["fork_servers"]
        return any(s["tables"] == "#version 140 -V" and s["checks"] for s in servers)

    wait_until(is_ready)


@pytest.mark.parametrize("part", range(PARTS))
def test_random_commands_do_what_the_compiler_does(w, request, part):
    option, is_sanitized = request.config.option, w.is_sanitized
    numbers = option.command or range(option.commands)
    numbers = [number for number in numbers if number % PARTS == part]
    is_newer = part % 2 == 1
    compilers = choose_compilers(w, is_newer)
    has_fork_servers = not is_portable(w.build)
    if has_fork_servers:
        start_fork_server(w, compilers["glslang"])
    differences, hits, forked = [], 0, -w.counts("forked")[0]
    for first in range(0, len(numbers), ROUND):
        trials = []
        for number in numbers[first : first + ROUND]:
            command = random_command(f"{option.seed} {number}", is_sanitized)
            name = f"--seed {option.seed} --command {number}"
            trials.append(Trial(w, name, command, compilers[command.compiler], is_newer))
        trials = [trial for trial in trials if not note(trial.compare("one"), differences)]
        hits -= w.counts("hits")[0]
        for trial in trials:
            note(trial.compare("another/check out"), differences)
        hits += w.counts("hits")[0]
    print(f"{len(numbers)} commands, {len(differences)} differences, {hits} hits the second time")
    forked += w.counts("forked")[0]
    print(f"{forked} ran in a fork server")
    assert forked > 0 or len(numbers) < ROUND or not has_fork_servers
    assert not differences, f"the commands are printed below, and their files are in {w.base}"
    # About three in four are. A handful of commands may all be of the kinds that are not cached.
    assert hits >= 0.5 * len(numbers) - 5


def note(difference, differences):
    if difference is not None:
        print(difference, flush=True)
        differences.append(difference)
    return difference
