"""A recorded build, imported and built again, gives the same modules under the same names."""

import itertools
import os
import random
import shlex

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
    calls += ["-DA=2 -Iinc ./a.vert -o out/a.spv", "-Iinc -DA=2 a.vert -o out/a.spv"]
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


def test_a_build_with_both_compilers_is_replayed_and_imported(w):
    w.ok("shaderd-glslc", "-Iinc", "a.vert", "-o", "out/a.spv", env=RECORD)
    w.ok("shaderd-glslang", "-V", "-Iinc", "a.vert", "-o", "out/b.spv", env=RECORD)
    first = w.files("out")
    for name in first:
        (w.dir / "out" / name).unlink()
    w.ok("shaderd-client", "build", "--commands", "calls")
    assert w.files("out") == first
    assert import_and_build(w)[1] == first


def notes_of_import(w):
    done = w.run("shaderd-client", "import", "calls")
    assert done.returncode == 0, done.stderr
    return done.stderr.decode().splitlines()[:-1]


def test_different_calls_that_share_a_temporary_output_are_all_kept(w):
    w.ok("shaderd-glslc", "-Iinc", "a.vert", "-o", "out/tmp_1.spv", env=RECORD)
    expected = {"tmp_1.spv": w.read("out/tmp_1.spv")}
    for value, name in enumerate(["tmp_2.spv", "tmp_3.spv", "tmp.spv"], 1):
        w.ok("shaderd-glslc", "-Iinc", f"-DA={value}", "a.vert", "-o", "out/tmp.spv", env=RECORD)
        expected[name] = w.read("out/tmp.spv")
        (w.dir / "out/tmp.spv").unlink()
    (note,) = notes_of_import(w)
    assert note.startswith("calls:2: 3 different calls wrote out/tmp.spv")
    assert import_and_build(w)[1] == expected


def test_of_calls_that_rewrote_one_module_the_last_is_kept_with_a_note(w):
    for value in 1, 2, 1, 3:
        w.ok("shaderd-glslc", "-Iinc", f"-DA={value}", "a.vert", "-o", "out/a.spv", env=RECORD)
    (note,) = notes_of_import(w)
    assert note.startswith("calls:2: 3 different calls wrote out/a.spv, and only that of line 4")
    assert import_and_build(w)[1] == w.files("out")


@pytest.mark.parametrize(
    ("source", "heading", "age", "evidence"),
    [
        ("src/g.vert", "", 3600, None),
        ("out/g.vert", "", 3600, None),
        ("src/g.vert", "// Made from g.tmpl. DO NOT EDIT.\n", 3600, "its first lines say so"),
        ("src/g.vert", "", -10, "written after the build's first module"),
        ("generated/g.vert", "", 3600, "in a folder for generated"),
        ("release/shaders/g.vert", "", 3600, "in a folder for generated"),
        ("out/g.vert", "", 1, "written into the output folder"),
    ],
)
def test_a_source_that_seems_generated_gets_a_note(w, source, heading, age, evidence):
    w.write("release/CMakeCache.txt", "")
    w.write(source, SOURCE + heading)
    w.write("calls", f"-Iinc {source} -o out/g.spv\n")
    built = w.write("out/g.spv", "").stat().st_mtime
    os.utime(w.dir / source, (built - age, built - age))
    notes = notes_of_import(w)
    assert len(notes) == (evidence is not None)
    for note in notes:
        assert note.startswith(f"calls:1: its source {source} seems to be generated")
        assert evidence in note and "go stale" in note


@pytest.mark.linux
@pytest.mark.confined
def test_names_that_share_a_start_or_an_end_but_form_no_grid_are_imported(w):
    """As a full grid, these names would have 49,000,000 places."""
    names = [name for n in range(7000) for name in (f"a_{n}", f"{n}_0")]
    w.write("calls", "".join(f"a.vert -DA={n} -o out/{name}.spv\n" for n, name in enumerate(names)))
    w.write("m.yaml", w.ok("prlimit", "--as=400000000", "shaderd-client", "import", "calls"))
    listed = w.ok("shaderd-client", "build", "m.yaml", "--list").decode().split()
    assert sorted(listed) == sorted(names)


def record_files(w, output, names, *flags):
    for name in names:
        w.write(f"src/{name}", SOURCE.replace("(H,", f"(H + {len(name)},"))
    for name in names:
        path = output.format(name=name, flat=name.rpartition("/")[2].replace(".", "_"))
        (w.dir / path).parent.mkdir(parents=True, exist_ok=True)
        w.ok("shaderd-glslc", "-Iinc", *flags, f"src/{name}", "-o", path, env=RECORD)


def test_a_folder_that_was_compiled_alike_becomes_a_glob_that_finds_new_files(w):
    for value in 1, 2:
        names = ["post/a.vert", "post/bb.vert", "post/ccc.vert"]
        record_files(w, f"out/{{flat}}_{value}.spv", names, f"-DA={value}")
    record_files(w, "out/{flat}.spv", ["post/odd.vert"], "-O")
    manifest, built = import_and_build(w)
    assert built == w.files("out")
    assert "source: [src/post/*.vert, '!src/post/odd.vert']" in manifest
    w.write("src/post/new.vert", SOURCE)
    listed = w.ok("shaderd-client", "build", "m.yaml", "--list").decode().split()
    assert set(listed) - {name[:-4] for name in built} == {"new_vert_1", "new_vert_2"}


def test_a_tree_becomes_a_glob_and_a_part_of_a_folder_does_not(w):
    record_files(w, "out/{name}.spv", ["a.vert", "x/a.vert", "x/y/bb.vert"])
    manifest, built = import_and_build(w)
    assert built == w.files("out")
    assert "{source: src/**/*.vert, name: '{dir}{stem}.{ext}'}" in manifest
    w.write("src/x/unused.vert", SOURCE)
    w.write("src/x/unused2.vert", SOURCE)
    manifest, built = import_and_build(w)
    assert built == w.files("out") and "*" not in manifest


def test_random_trees_of_calls_come_back_as_the_same_commands(w, request):
    rng = random.Random(request.config.option.seed)
    stems = ["a", "a_b", "b", "vert", "é", "x.y", "sub", "[1]", ".dot"]
    outputs = ["{path}", "{stem}_{ext}", "p/{ext}/{stem}", "{ext}_{stem}"]
    lines = {}
    for tree in range(60):
        output = rng.choice(outputs)
        folders = rng.sample(["", "sub/", "sub/a/", "b/"], rng.randint(1, 3))
        for folder, stem in itertools.product(folders, rng.sample(stems, rng.randint(1, 5))):
            ext = rng.choice(["vert", "frag"])
            source = f"t{tree}/{folder}{stem}.{ext}"
            w.write(source, "")
            name = output.format(path=f"{folder}{stem}.{ext}", stem=stem, ext=ext)
            name = f"t{tree}/{name}".replace("/.", "/")
            for value in range(tree % 3 + 1) if rng.random() < 0.9 else []:
                flags = ["-O"] if rng.random() < 0.05 else []
                lines[name, value] = [*flags, "-o", f"{name}_{value}.spv", f"-DA={value}", source]
    w.write("calls", "".join(shlex.join(words) + "\n" for words in lines.values()))
    w.write("m.yaml", manifest := w.ok("shaderd-client", "import", "calls"))
    listed = w.ok("shaderd-client", "build", "m.yaml", "--list-commands").decode().splitlines()
    assert sorted(map(shlex.split, listed)) == sorted(lines.values()) and b"*." in manifest


def test_a_carriage_return_alone_ends_a_line_and_its_comment(w):
    lines = [f"-Iinc -DA={n} a.vert -o out/a_{n}.spv # glslc in {w.dir}\r" for n in (1, 2)]
    w.write("calls", "".join(lines))
    assert set(import_and_build(w)[1]) == {"a_1.spv", "a_2.spv"}


def test_lines_that_name_no_compiler_are_for_the_toolchain_flags_kind(w):
    w.write("calls", "-V -Iinc a.vert -o out/a.spv\n")
    manifest = w.ok("shaderd-client", "import", "calls", "--toolchain=glslangValidator")
    assert b"compiler: glslang" in manifest
