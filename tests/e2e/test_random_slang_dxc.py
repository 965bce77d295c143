"""Random commands give what Slang and DXC give, also after a change to any path that they try.

Each command is compared cold, and as a hit from another checkout. Then every path that strace saw
the real compiler try is created or changed, one after the other, and the command is run again.
"""

import itertools
import os
from collections import Counter
from pathlib import Path

import pytest
from random_slang_dxc import random_tree_command
from test_random_commands import Trial, note
from traces import traced, tried_paths

CHECKOUT = "one"


class TracedTrial(Trial):
    def __init__(self, w, name, command, compiler, counts):
        super().__init__(w, name, command, compiler, is_newer=False)
        self.counts, self.numbers, self.changed = counts, itertools.count(1000), set()

    def trace(self):
        """Runs the real compiler, and returns the paths that it tried within the checkout."""
        log, top = self.w.base / "strace", self.w.dir / CHECKOUT
        self.expected = self.run([*traced(log), self.compiler], CHECKOUT, self.environment)
        paths = tried_paths(log, top / self.command.folder)
        return [self.resolve(p.relative_to(top)) for p in paths if p.is_relative_to(top / "top")]

    def resolve(self, path):
        for link, target in self.command.symbolic_links.items():
            if path.is_relative_to(link):
                return str(Path(link).parent / target / path.relative_to(link))
        return str(path)

    def change(self, path):
        """Creates or changes the file at `path`, or makes a missing folder. False for any other."""
        command = self.command
        if path in self.changed or f"/{os.path.dirname(path)}".endswith("/out"):
            return False
        self.changed.add(path)
        if (text := command.text_for(path, next(self.numbers))) is not None:
            command.files[path] = text
        elif path in command.files:
            command.files[path] = command.files[path].replace("[0] = ", "[0] = 1 + ")
        elif path.endswith(".slang-module"):
            command.files[path] = "This is no precompiled module, so the compiler passes over it."
        elif os.path.basename(path) in ("sub", "common") and path not in command.folders:
            command.folders.add(path)
        else:
            return False
        return True

    def compare_with_expected(self, checkout):
        expected = self.expected
        ours = self.run(self.wrapper, checkout, self.environment)
        return None if ours == expected else self.compare(checkout)

    def compare_after_each_change(self, paths):
        """The last path is changed first, so that each new file hides those changed before it.

        A compile of its own shows that the key covered the change. So the slow real compiler runs
        only after any other answer, and once after all the changes.
        """
        for path in reversed(paths):
            if not self.change(path):
                continue
            self.counts["changes"] += 1
            misses = self.w.counts("misses")
            self.run(self.wrapper, CHECKOUT, self.environment)
            self.expected = None
            if self.w.counts("misses") == misses and (difference := self.compare(CHECKOUT)):
                return f"after a change to {path}: {difference}"
        return self.compare(CHECKOUT)

    def check(self):
        paths = self.trace()
        self.counts["successes"] += self.expected.status == 0
        difference = self.compare_with_expected(CHECKOUT)
        hits = self.w.counts("hits")
        difference = difference or self.compare("another/check out")
        self.counts["hits"] += self.w.counts("hits") > hits
        return difference or self.compare_after_each_change(paths)


@pytest.mark.parametrize("name", ["slangc", "dxc"])
def test_random_commands_do_what_the_compiler_does(w, request, name):
    compiler, option = str(request.getfixturevalue(name)), request.config.option
    numbers = option.command or range(option.commands // 20)
    differences, counts = [], Counter()
    for number in numbers:
        command = random_tree_command(f"{option.seed} {number}", name)
        label = f"--seed {option.seed} --command {number}"
        note(TracedTrial(w, label, command, compiler, counts).check(), differences)
    print(f"{len(numbers)} commands, {len(differences)} differences, {dict(counts)}")
    assert not differences, f"the commands are printed below, and their files are in {w.base}"
    assert not w.report("toolchain", "--toolchain", name).get("limitation")
    # A handful of commands may all be of the kinds that fail, or that no other checkout shares.
    assert min(counts["hits"], counts["successes"]) >= 0.4 * len(numbers) - 3
    assert counts["changes"] >= len(numbers)
