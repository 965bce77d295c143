"""A recorded build, imported and built again, gives the same modules under the same names."""

import itertools
import os
import random

import pytest
from world import need

SOURCE = """#version 140
#extension GL_GOOGLE_include_directive : require
#include "h.glsl"
void main() { gl_Position = vec4(H, A, B, C); }
"""
DEFAULTS = "".join(f"#ifndef {name}\n#define {name} 0\n#endif\n" for name in "ABC")
RECORD = {"SHADERD_RECORD": "calls"}


@pytest.fixture(autouse=True)
def sources(w):
    for number, name in enumerate(["a.vert", "dé jà/b {x}.vert", "lib/c[1].vert"]):
        w.write(name, SOURCE.replace("(H,", f"(H + {number},"))
    for number, folder in enumerate(["inc", "other"]):
        w.write(f"{folder}/h.glsl", f"#define H {number}\n{DEFAULTS}")
    (w.dir / "out").mkdir()


def import_and_build(w):
    manifest = w.ok("shaderd-client", "import", "calls")
    w.write("m.yaml", manifest)
    w.ok("shaderd-client", "build", "m.yaml", "-o", "again")
    built = {name: data for name, data in w.files("again").items() if name.endswith(".spv")}
    return manifest.decode(), built


def random_axis(rng, macro):
    """Each choice is a part of a name, and its arguments."""
    values = rng.sample(["1", "16", "(2 + 3)", "-4", "0x10", "010", "1.0"], rng.randint(1, 3))
    if rng.random() < 0.3:
        return [("", []), ("_null", [f"-D{macro}={values[0]}", "-DEMPTY"])]
    if rng.random() < 0.2:
        return [("_twice", [f"-D{macro}={values[0]}"] * 2), ("-{y}", ["-Iother"])]
    return [(f"_{macro.lower()}{n}", [f"-D{macro}={value}"]) for n, value in enumerate(values)]


def random_calls(rng, flags, most):
    for number, source in enumerate(["a.vert", "dé jà/b {x}.vert", "lib/c[1].vert"]):
        axes = [random_axis(rng, macro) for macro in rng.sample("ABC", rng.randint(0, 3))]
        axes.append([(f"_f{n}", words) for n, words in enumerate(rng.sample(flags, 2))])
        rng.shuffle(axes)
        has_holes = rng.random() < 0.5
        for choices in list(itertools.product(*axes))[:most]:
            if not has_holes or rng.random() < 0.8:
                parts, words = zip(*choices, strict=True)
                yield source, f"s{number}{''.join(parts)}.spv", [w for ws in words for w in ws]


@pytest.mark.parametrize(
    ("wrapper", "flags", "most"),
    [
        (["shaderd-glslc"], [[], ["-O"], ["-Os", "-w"], ["--target-env=vulkan1.1"]], 36),
        (["shaderd-glslang", "-V"], [[], ["-Os"], ["--target-env", "vulkan1.1"]], 4),
    ],
)
@pytest.mark.parametrize("round", range(2))
def test_random_calls_come_back_as_the_same_modules(w, request, wrapper, flags, most, round):
    rng = random.Random(f"{request.config.option.seed} {round}")
    for source, output, words in random_calls(rng, flags, most):
        folder = rng.choice([".", "lib", "out"])
        root = rng.choice([str(w.dir), os.path.relpath(".", folder)])
        words = [word.replace("-I", f"-I{root}/") for word in [*words, "-Iinc"]]
        call = [*wrapper, *words, f"{root}/{source}", "-o", f"{root}/out/{output}"]
        w.ok(*call, cwd=folder, env={"SHADERD_RECORD": w.dir / "calls"})
    manifest, built = import_and_build(w)
    assert built == w.files("out") and str(w.dir) not in manifest, manifest


def test_a_grid_becomes_axes_and_what_is_shared_is_written_once(w):
    lines = [
        f"-O -Iinc -DC=7 -DA={a} -DB={b} a.vert -o out/blur_{a}_{label}.spv\n"
        for a in (16, 32, 64)
        for label, b in (("low", 1), ("high", 9))
    ]
    w.write("calls", "".join(lines))
    manifest, built = import_and_build(w)
    assert len(built) == 6
    assert manifest.splitlines()[2:] == [
        "compiler: glslc",
        "flags: [-O, -Iinc]",
        "defines: {C: 7}",
        "shaders:",
        "- source: a.vert",
        "  name: blur_{A}_{b}",
        "  axes:",
        "    A: [16, 32, 64]",
        "    b:",
        "      low: {defines: {B: 1}}",
        "      high: {defines: {B: 9}}",
    ]


@pytest.mark.parametrize("wrapper", [["shaderd-glslc"], ["shaderd-glslang", "-V"]])
def test_debug_information_keeps_its_paths_and_its_order(w, wrapper):
    w.ok(*wrapper, "-g", "-DB=1", "-DA=2", "-I./inc", "./a.vert", "-o", "out/x.spv", env=RECORD)
    w.ok(*wrapper, "-DA=2", "-DB=1", "-g", "-Iinc", w.dir / "a.vert", "-o", "out/y.spv", env=RECORD)
    assert import_and_build(w)[1] == w.files("out")


@pytest.mark.parametrize(
    ("is_newer", "calls"),
    [
        (False, [["-DA=1", "-DB=2", "-UA"], ["-UA", "-DA=3"], ["-DA=1", "--U", "A", "-DA=3"]]),
        (False, [["-DGL_MINE=1"], ["-g", "-DA=1", "-DA=1"]]),
        (True, [["-DA=B", "-P#define B 5"], ["-DA=1", "-P#extension GL_EXT_multiview : enable"]]),
    ],
)
def test_glslangs_rarer_options_come_back(w, is_newer, calls):
    glslang = w.env["SHADERD_TOOLCHAIN"] = need("glslangValidator", newer=is_newer)
    for number, words in enumerate(calls):
        call = [glslang, "-V", "-Iinc", *words, "a.vert", "-o", f"out/{number}.spv"]
        w.ok("shaderd-client", *call, env=RECORD)
    assert import_and_build(w)[1] == w.files("out")


def test_blanks_after_a_line_are_no_part_of_its_folder(w):
    (w.dir / "sub ").mkdir()
    call = ["shaderd-glslc", "-I../inc", "../a.vert", "-o", "../out/a.spv"]
    w.ok(*call, cwd="sub ", env={"SHADERD_RECORD": w.dir / "calls"})
    w.write("calls", w.read("calls").replace(b"\n", b" \t\n"))
    assert import_and_build(w)[1] == w.files("out")


def test_an_unlinked_module_comes_back(w):
    glslang = w.env["SHADERD_TOOLCHAIN"] = need("glslang", newer=True)
    w.write("f.vert", "#version 140\nfloat twice(float x) { return 2 * x; }\n")
    w.ok("shaderd-client", glslang, "-V", "--no-link", "f.vert", "-o", "out/f.spv", env=RECORD)
    assert import_and_build(w)[1] == w.files("out")


def test_a_call_that_may_not_come_back_gets_a_note(w):
    w.ok("shaderd-glslang", "-V", "-gV", "-Iinc", "a.vert", "-o", "out/a.spv", env=RECORD)
    w.run("shaderd-glslang", "-V", "a.vert", "-o", "out/failed.spv", env=RECORD)
    notes = sorted(w.run("shaderd-client", "import", "calls").stderr.decode().splitlines()[:-1])
    assert len(notes) == 2 and "calls:1: a glslang that puts its command" in notes[0]
    assert "calls:2: its output is missing" in notes[1]


def test_calls_that_wrote_no_module_are_named_and_left_out(w):
    calls = ["--version", "-Iinc a.vert -o -", "-E a.vert -o e", "gone.vert -o out/g.spv"]
    calls += ["-Iinc -DA=1 a.vert -o out/a.spv", "-Iinc -DA=2 a.vert -o out/a.spv"]
    w.write("calls", "\ufeff" + "\r\n".join(calls))
    done = w.run("shaderd-client", "import", "calls")
    assert done.returncode == 0 and b"{A: 2}" in done.stdout
    assert [line[:17] for line in done.stderr.splitlines()[:-1]] == [
        f"calls:{number}: left out".encode() for number in range(1, 5)
    ]
    w.write("calls", "\n".join([*calls, "--unheard-of a.vert -o out/b.spv"]))
    assert "calls:7: left out: an option is not known" in w.fails(
        "shaderd-client", "import", "calls"
    )
    for words in "-g -DA -UA", "-UVULKAN", "'-P#define A' -UA", "-DA '-P#undef A'":
        w.write("calls", f"-V {words} a.vert -o out/a.spv # glslang in {w.dir}\n")
        assert "1: left out: a manifest cannot" in w.fails("shaderd-client", "import", "calls")
    w.write("calls", "--version\n")
    assert "no call in calls wrote a module" in w.fails("shaderd-client", "import", "calls")


@pytest.mark.parametrize(
    "call, reason",
    [
        ("-Iinc a.vert -o out/.hidden/b.spv", "starts with a dot"),
        ("-Iinc '-DA=1\n2' a.vert -o out/b.spv", "several lines"),
        ("-Iinc --unheard-of -c a.vert", "an option is not known"),
    ],
)
def test_a_call_that_no_manifest_can_hold_fails_the_import_and_the_rest_builds(w, call, reason):
    w.write("calls", f"-Iinc a.vert -o out/a.spv\n{call}\n")
    done = w.run("shaderd-client", "import", "calls")
    note = done.stderr.decode().splitlines()[0]
    assert done.returncode == 1 and note.startswith("calls:2: left out") and reason in note
    w.write("m.yaml", done.stdout)
    assert w.report("build", "m.yaml", "-o", "built")["total"] == 1
    assert w.read("built/a.spv") == w.reference("-Iinc", "a.vert")


def test_an_import_with_nothing_left_prints_no_manifest(w):
    w.write("calls", "-Iinc a.vert -o .a.spv\n")
    done = w.run("shaderd-client", "import", "calls")
    assert (done.returncode, done.stdout) == (1, b"") and b"every call" in done.stderr


def test_a_build_with_both_compilers_is_replayed_and_not_imported(w):
    w.ok("shaderd-glslc", "-Iinc", "a.vert", "-o", "out/a.spv", env=RECORD)
    w.ok("shaderd-glslang", "-V", "-Iinc", "a.vert", "-o", "out/b.spv", env=RECORD)
    first = w.files("out")
    for name in first:
        (w.dir / "out" / name).unlink()
    w.ok("shaderd-client", "build", "--commands", "calls")
    assert w.files("out") == first
    assert "calls:2: a manifest has one compiler" in w.fails("shaderd-client", "import", "calls")
