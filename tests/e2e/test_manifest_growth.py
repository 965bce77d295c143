"""Manifests that ask for much work. bench/growth_manifests.py measures them."""

import itertools
import random

import pytest
from world import shader


def numbers(count):
    return str(list(range(count)))


def listed(w, text, *options):
    w.write("a.comp", shader())
    w.write("m.yaml", text)
    return w.run("shaderd-client", "build", "m.yaml", *(options or ["--list"]))


def test_exclusions_leave_what_a_plain_filter_leaves(w, request):
    rng = random.Random(request.config.option.seed)
    text, expected = "shaders:\n", []
    for i in range(60):
        axes = {f"A{j}": list(range(rng.randint(1, 4))) for j in range(rng.randint(1, 4))}
        rules = [
            {a: rng.choices(axes[a], k=rng.randint(0, 3)) for a in rng.sample(list(axes), count)}
            for count in rng.choices(range(1, len(axes) + 1), k=rng.randint(0, 4))
        ]
        name = f"s{i}" + "".join(f"_{{{axis}}}" for axis in axes)
        text += f"  - {{source: a.comp, name: '{name}', axes: {axes}, exclude: {rules}}}\n"
        for values in itertools.product(*axes.values()):
            chosen = dict(zip(axes, values, strict=True))
            if not any(all(chosen[axis] in rule[axis] for axis in rule) for rule in rules):
                expected.append(name.format(**chosen))
    assert listed(w, text).stdout.decode().split() == expected


def test_null_removes_only_what_came_before_it(w):
    text = """
defines: {A: 1, AB: 1, C: 1}
shaders: [{source: a.comp, defines: {A: null, C: null}, flags: [-DC=2], axes: {AB: [null, 3]}}]
"""
    lines = listed(w, text, "--list-commands").stdout.decode().splitlines()
    defines = [[word for word in line.split() if word.startswith("-D")] for line in lines]
    assert defines == [["-DC=2"], ["-DAB=1", "-DC=2", "-DAB=3"]]


SQUARE = f"A: {numbers(1000)}, B: {numbers(1000)}"
TOO_MUCH = {
    "aliases": (
        f"shaders:\n- &s {{source: a.comp, axes: {{A: {numbers(5000)}}}}}\n" + "- *s\n" * 150,
        "64 MiB, through aliases",
    ),
    "a long define": (
        f"shaders: [{{source: a.comp, axes: {{? {'A' * 20000}: {numbers(5000)}}}}}]",
        "64 MiB, through aliases or long names",
    ),
    "a repeated label": (
        f"shaders: [{{source: a.comp, name: '{'{A}' * 9000}', axes: {{A: [{'x' * 9000}]}}}}]",
        "names add up to more than the limit of 64 MiB",
    ),
    "long arguments": (
        f"defines: {{D: {'x' * 1000}}}\nshaders: [{{source: a.comp, axes: {{{SQUARE}}}}}]",
        "defines add up to more than the limit of 256 MiB",
    ),
    "overlapping exclusions": (
        f"shaders: [{{source: a.comp, axes: {{{SQUARE}, C: [0]}}, exclude: [{'{C: 0},' * 101}]}}]",
        "limit of 100,000,000 times",
    ),
}


@pytest.mark.parametrize("kind", TOO_MUCH)
def test_a_small_manifest_that_expands_too_far_is_refused(w, kind):
    text, cause = TOO_MUCH[kind]
    done = listed(w, text)
    assert done.returncode == 1 and done.stderr.startswith(b"m.yaml:")
    assert cause in done.stderr[:1000].decode()
