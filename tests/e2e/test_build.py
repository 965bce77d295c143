"""shaderd-client build."""

import json
import os
import pty
import shutil

import pytest
from world import holds, shader, wait_until

MANIFEST = """\
flags: [--target-env=vulkan1.2, -O, -Iinc]
features:
  coopmat: GL_EXT_no_such_thing
  own: probe.comp
shaders:
  - source: k.comp
    name: k_{N}_{kind}
    defines: {BASE: 70000}
    axes:
      N: [1, 010, null]
      kind:
        plain: {}
        extra: {defines: {EXTRA: 1}, flags: [-O0], requires: [own]}
        coop: {requires: coopmat}
    exclude:
      - {N: null, kind: [extra, coop]}
  - source: other.comp
"""
KERNEL = shader(
    "BASE + N + E",
    """#ifndef N
#define N 500
#endif
#ifdef EXTRA
#include <extra.h>
#else
#define E 0
#endif""",
)
BUILD = ["shaderd-client", "build", "src/m.yaml", "-o", "out"]
NAMES = ["k_1_plain", "k_1_extra", "k_010_plain", "k_010_extra", "k_null_plain", "other"]


@pytest.fixture(autouse=True)
def project(w):
    w.write("src/m.yaml", MANIFEST)
    w.write("src/k.comp", KERNEL)
    w.write("src/inc/extra.h", "#define E 20\n")
    w.write("src/other.comp", shader())
    w.write("src/probe.comp", shader())


def modules(w):
    return {name[:-4]: data for name, data in w.files("out").items() if name.endswith(".spv")}


def times(w):
    return {path.name: path.stat().st_mtime_ns for path in (w.dir / "out").iterdir()}


def test_a_skipped_feature_says_what_the_compiler_objected_to(w):
    w.write(
        "old.yaml",
        "features: {sums: GL_KHR_shader_subgroup_arithmetic}\n"
        "shaders: [{source: src/other.comp, requires: [sums]}, {source: src/probe.comp}]",
    )
    errors = w.run("shaderd-client", "build", "old.yaml", "-o", "out").stderr
    assert b"fails in the front end: 'subgroup op' : requires SPIR-V 1.3\n" in errors


def test_a_manifest_expands_to_glslcs_modules(w):
    done = w.run(*BUILD)
    assert b"skipped 2 variants for the feature 'coopmat'" in done.stderr
    assert done.stdout.count(b"\n") == 1
    built = modules(w)
    assert sorted(built) == sorted(NAMES)
    assert holds(built["k_010_plain"], 70008) and holds(built["k_null_plain"], 70500)
    flags = ["--target-env=vulkan1.2", "-Isrc/inc", "-DBASE=70000", "-DN=1", "-DEXTRA"]
    assert built["k_1_extra"] == w.reference("src/k.comp", *flags)


def test_list_writes_nothing(w):
    assert w.ok(*BUILD, "--list").decode().split() == NAMES
    assert len(w.report("build", "src/m.yaml", "--list", "--require", "coopmat")["variants"]) == 8
    assert "did you mean 'coopmat'" in w.fails(*BUILD, "--disable", "copmat")
    assert not (w.dir / "out").exists()


def test_listed_commands_make_the_same_modules(w):
    (w.dir / "out").mkdir()
    w.ok("shaderd-client", "build", "--commands", "-", input=w.ok(*BUILD, "--list-commands"))
    assert sorted(modules(w)) == sorted(NAMES)
    assert "written" not in w.ok(*BUILD).decode()


@pytest.mark.parametrize("toolchain", ["auto", "glslc"])
def test_output_is_the_same_for_any_width_cache_or_way_of_saving(w, toolchain):
    w.env["SHADERD_TOOLCHAIN"] = toolchain
    w.ok(*BUILD, "--embed", "set", "-j1")
    first = w.files("out")
    for name, data in w.files("src").items():
        w.write(f"src/{name}", b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    for _ in range(2):
        shutil.rmtree(w.dir / "out")
        w.ok(*BUILD, "--embed", "set", "-j", "16")
        assert w.files("out") == first


def test_only_what_changed_is_touched_and_only_ours_is_removed(w):
    w.ok(*BUILD)
    w.write("out/mine.spv", "mine")
    before = times(w)
    w.write("src/inc/extra.h", "#define E 30\n")
    w.ok(*BUILD)
    changed = {name for name, time in times(w).items() if time != before[name] and name[0] != "."}
    assert changed == {"k_1_extra.spv", "k_010_extra.spv"}
    w.write("src/m.yaml", MANIFEST.replace("[1, 010, null]", "[1, null]"))
    w.ok(*BUILD)
    assert sorted(modules(w)) == sorted(["mine", *(n for n in NAMES if "010" not in n)])


def test_two_manifests_can_share_a_folder(w):
    w.write("src/second.yaml", "shaders: [{source: other.comp, name: sub/second}]")
    for _ in range(2):
        w.ok(*BUILD)
        w.ok("shaderd-client", "build", "src/second.yaml", "-o", "out")
    assert sorted(modules(w)) == sorted([*NAMES, "sub/second"])


@pytest.mark.parametrize("flags", [[], ["--keep-going"]])
def test_one_failing_variant_replaces_nothing(w, flags):
    w.ok(*BUILD, "--embed", "set")
    before = w.files("out")
    w.write("src/k.comp", KERNEL.replace("N 500", "N nothing").replace("BASE +", "BASE * 2 +"))
    w.write("src/other.comp", shader("also_nothing"))
    errors = w.fails(*BUILD, "--embed", "set", *flags)
    assert w.files("out") == before
    assert "in 1 variant: k_null_plain" in errors
    assert ("also_nothing" in errors) == bool(flags)


def test_a_shared_error_is_printed_once_with_a_command_that_repeats_it(w):
    w.write("src/m.yaml", f"shaders: [{{source: bad é.comp, axes: {{N: {list(range(300))}}}}}]")
    w.write("src/bad é.comp", shader("nothing"))
    errors = w.fails(*BUILD)
    assert errors.count("undeclared identifier") == 1 and "in 300 variants: bad é_0," in errors
    command = errors.split("to repeat: ")[1].splitlines()[0]
    assert "undeclared identifier" in w.fails("sh", "-c", command)


def test_validation_is_strict_unless_it_is_turned_off(w, cases):
    w.write(
        "src/m.yaml", "shaders: [{source: ../invalid-module.comp, flags: [--target-env=vulkan1.2]}]"
    )
    assert "invalid SPIR-V" in w.fails(*BUILD)
    w.ok(*BUILD, "--validate", "off")


def test_dropping_the_optimizer_is_opt_in_and_reported(w, cases):
    flags = "--target-env=vulkan1.1", "--target-spv=spv1.4"
    w.write("m.yaml", f"flags: [-O, {', '.join(flags)}]\nshaders: [{{source: newer-spirv.comp}}]")
    command = ["shaderd-client", "build", "m.yaml", "-o", "out", "--validate=off"]
    assert "failed to optimize" in w.fails(*command)
    assert b"-O was dropped" in w.run(*command, "--allow-unoptimized").stderr
    assert modules(w)["newer-spirv"] == w.reference("newer-spirv.comp", *flags)


HUGE_AXES = "".join(f"      A{i}: [0, 1, 2, 3]\n" for i in range(40))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        (
            "    defines:",
            "    define:",
            8,
            "unknown key 'define' in a shader; did you mean 'defines'",
        ),
        ("        plain: {}", "        plain: {}\n        plain: {}", 13, "duplicate key 'plain'"),
        ("k_{N}_{kind}", "k_{N}", 7, "two variants have the name 'k_1'"),
        ("other.comp", "other.comp\n    name: k_1_plain", 18, "the other is from line 7"),
        ("k_{N}_{kind}", "a/../../{N}{kind}", 7, "leaves the output folder"),
        ("k_{N}_{kind}", "/tmp/{N}{kind}", 7, "leaves the output folder"),
        ("k_{N}_{kind}", "k_{M}", 7, "'M', which is no axis"),
        ("{N: null,", "{M: null,", 16, "'M', which is no axis"),
        ("{N: null,", "{N: 8,", 16, "'8', which is no value of the axis 'N'"),
        ("other.comp", "absent.comp", 17, "src/absent.comp: No such file"),
        ("[own]", "[owm]", 13, "did you mean 'own'"),
        ("[-O0]", "[-o, x]", 13, "'-o' is not a glslc flag"),
        ("[1, 010, null]", "[]", 10, "has no values"),
        ("BASE: 70000", 'BASE: "1\\n#error"', 8, "one line"),
        ("BASE: 70000", "A=B: 1", 8, "cannot be the name of a define"),
        ("  own: probe", "\town: probe", 4, "not valid YAML"),
        ("[1, 010, null]", "[" * 100000, 10, "limit of 32"),
        ("    axes:\n", "    axes:\n" + HUGE_AXES, 6, "limit of 1,000,000 variants"),
        ("other.comp", "other.comp\n    name: k-1-plain", 18, "would both be set_k_1_plain_spv"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_gets_its_line_and_cause(w, old, new, line, cause):
    w.write("src/m.yaml", MANIFEST.replace(old, new))
    error = w.fails(*BUILD, "--embed", "set").splitlines()[-1]
    assert error.startswith(f"src/m.yaml:{line}: ") and cause in error
    assert not (w.dir / "out").exists()


def test_the_depfile_is_escaped_for_make(w):
    folder = "a b#$é"
    (w.dir / "src").rename(w.dir / folder)
    w.ok("shaderd-client", "build", f"{folder}/m.yaml", "-o", "o ut", "--depfile", "set.d")
    w.write("Makefile", "include set.d\n%.spv:\n\ttrue\n")
    for name in ("m.yaml", "inc/extra.h", "probe.comp", "other.comp"):
        assert w.run("make", "-q", "o ut/other.spv").returncode == 0
        os.utime(w.dir / folder / name, (2**32, 2**32))
        assert w.run("make", "-q", "o ut/other.spv").returncode == 1
        os.utime(w.dir / folder / name, (1, 1))


def test_watch_follows_edits_and_survives_mistakes(w):
    watcher = w.start(*BUILD, "--watch", "--disable", "coopmat")
    assert b"6 compiled" in watcher.stdout.readline()
    w.write("src/inc/extra.h", "#error broken\n")
    wait_until(lambda: b"broken" in watcher.stderr.readline())
    w.write("src/inc/extra.h", "#define E 40\n")
    wait_until(lambda: holds(w.read("out/k_1_extra.spv"), 70041))


def test_a_terminal_gets_a_progress_bar(w):
    reader, terminal = pty.openpty()
    assert w.start(*BUILD, stderr=terminal).wait() == 0
    assert b"] 1/6, 0 hits, " in os.read(reader, 1 << 16)


def test_a_trace_has_a_slice_for_each_variant(w):
    w.ok(*BUILD, "--trace", "trace.json")
    events = json.loads(w.read("trace.json"))["traceEvents"]
    assert [event["name"] for event in events] == NAMES
    assert all(event["ph"] == "X" for event in events) and any(event["dur"] > 0 for event in events)


def test_recorded_calls_give_the_same_files_as_a_batch(w):
    calls = [
        ["src/k.comp", "-DBASE=(1 + 2)", "-o", "out/it's.spv", "-MD"],
        ["-S", "src/other.comp", "-o", 'out/"$x".txt'],
        ["--version"],
    ]
    (w.dir / "out").mkdir()
    printed = b"".join(
        w.ok("shaderd-glslc", *call, env={"SHADERD_RECORD": "calls"}) for call in calls
    )
    one_by_one = w.files("out")
    for name in one_by_one:
        (w.dir / "out" / name).unlink()
    w.ok("shaderd-client", "clear")
    w.write("calls", b"\xef\xbb\xbf# a comment\r\n\r\n" + w.read("calls").replace(b"\n", b"\r\n"))
    assert w.ok("shaderd-client", "build", "--commands", "calls") == printed
    assert w.files("out") == one_by_one


def test_a_bad_line_is_named(w):
    w.write("calls", "src/other.comp\nsrc/absent.comp\n")
    assert "in 1 command: calls:2" in w.fails("shaderd-client", "build", "--commands", "calls")
    w.write("calls", "src/other.comp -o first.spv\n'unclosed\n")
    assert w.fails("shaderd-client", "build", "--commands", "calls").startswith("calls:2: ")
    assert not (w.dir / "first.spv").exists()


def test_a_variant_that_moves_to_another_manifest_stays(w):
    entry = "shaders: [{source: other.comp}]"
    for name, text in (("a", entry), ("b", entry), ("a", "shaders: []")):
        w.ok("shaderd-client", "build", w.write(f"src/{name}.yaml", text), "-o", "out")
    assert list(modules(w)) == ["other"]


def test_a_byte_order_mark_leaves_no_trace_in_a_real_compilers_debug_module(w):
    expected = w.reference("-g", w.dir / "src/other.comp")
    w.write("src/other.comp", b"\xef\xbb\xbf" + w.read("src/other.comp"))
    manifest = w.write("src/m.yaml", "shaders: [{source: other.comp, flags: [-g]}]")
    w.ok("shaderd-client", "build", manifest, "-o", "out", "--toolchain", "glslc")
    assert modules(w) == {"other": expected}
