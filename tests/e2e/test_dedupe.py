"""A request whose compile cannot differ from another's is given that one's result."""

import contextlib
import json
import shutil

import pytest
from servers import Unreliable, start_shaderd
from world import need, wait_until

SOURCE = """#version 450
#extension GL_GOOGLE_include_directive : enable
// A comment.
#include "h.glsl"
#if MODE == 2
#include "skipped.glsl"
const uint skipped = 1;
#endif
layout(binding = 0) buffer B { uint b; };
void main() { b = VALUE; }
"""
LONGEST_FIRST_GAP = 24


@pytest.fixture(autouse=True)
def sources(w):
    w.write("a.comp", SOURCE)
    w.write("h.glsl", "#define VALUE (MODE + 5) /* note */\n")
    w.write("skipped.glsl", "const uint other = 1;\n")


def edit(w, name, old, new):
    assert old.encode() in w.read(name)
    w.write(name, w.read(name).replace(old.encode(), new.encode()))


def counts(w, **options):
    return w.counts("misses", "deduplicated", **options)


def write_calls(w, count):
    w.write("calls", "".join(f"a.comp -DMODE=1 -DUNREAD={i} -o {i}.spv\n" for i in range(count)))


@pytest.mark.parametrize(
    ("compiler", "is_named", "flags"),
    [
        ("glslc", False, ["-MD", "-MF", "a.d"]),
        ("glslc", True, ["-MD", "-MF", "a.d", "-O"]),
        ("glslangValidator", True, ["-V", "--depfile", "a.d"]),
    ],
)
def test_unread_defines_skipped_blocks_and_comments_are_shared(w, compiler, is_named, flags):
    wrapper = ["shaderd-client", compiler] if is_named else ["shaderd-glslc"]

    def same(*defines):
        real = w.assert_same(wrapper, compiler, *flags, *defines, "a.comp", "-o", "a.spv", times=1)
        assert real[0] == 0
        return counts(w)

    assert same("-DMODE=1") == (1, 0)
    assert same("-DMODE=1", "-DUNREAD=1") == (1, 1)
    edit(w, "a.comp", "// A comment.", "/* Two\n * lines. */")
    edit(w, "a.comp", "skipped = 1;", "skipped = 2;\nconst uint more = 3;")
    edit(w, "skipped.glsl", "1", "2")
    edit(w, "h.glsl", "note", "another note")
    assert same("-DMODE=1") == (1, 2)
    assert same("-DMODE=1") == (1, 2)
    assert same("-DMODE=2") == (2, 2)
    assert w.counts("hits") == (3,)


@pytest.mark.parametrize(
    ("flags", "old", "new"),
    [
        (["-g"], "", ""),
        ([], "b = VALUE", "b = __LINE__"),
        ([], "b = VALUE", "b = nothing"),
        ([], "#if MODE", "#extension GL_EXT_no_such_thing : warn\n#if MODE"),
    ],
)
def test_a_result_that_shows_a_line_is_not_shared_across_lines(w, flags, old, new):
    edit(w, "a.comp", old, new)
    command = [["shaderd-glslc"], "glslc", *flags, "-DMODE=1", "a.comp", "-o", "a.spv"]
    before = w.assert_same(*command, times=1)
    edit(w, "a.comp", "// A comment.", "// Two\n// lines.")
    assert w.assert_same(*command, times=1) != before
    assert counts(w) == (2, 0)


def test_another_checkout_gets_a_depfile_in_its_own_spelling(w):
    w.compile("a.comp", "-DMODE=2")
    shutil.copytree(w.dir, w.base / "copy")
    shutil.move(w.base / "copy", w.dir / "other")
    arguments = ["other/a.comp", "-DMODE=2", "-DUNREAD", "-MD", "-MF", "a.d", "-o", "a.spv"]
    made = w.assert_same(["shaderd-glslc"], "glslc", *arguments, times=1)[3]
    assert b"other/skipped.glsl" in made["a.d"]
    assert counts(w) == (1, 1)


def test_the_setting_turns_it_off_and_recache_compiles(w):
    w.compile("a.comp", "-DMODE=1")
    off = {"SHADERD_DEDUPE": "off"}
    w.compile("a.comp", "-DMODE=1", "-DA", env=off)
    w.compile("a.comp", "-DMODE=1", "-DUNREAD", env={"SHADERD_RECACHE": 1})
    assert counts(w) == (3, 0)
    assert w.report("toolchain")["deduplicates"]
    assert "SHADERD_DEDUPE" in w.report("toolchain", env=off)["deduplication_limitation"]
    assert "auto or off" in w.fails("shaderd-glslc", "a.comp", env={"SHADERD_DEDUPE": "maybe"})


def test_a_batch_joins_in_flight_and_reports_what_each_variant_shares_with(w):
    w.env["SHADERD_JOBS"] = 1
    w.write("m.yaml", "shaders: [{source: a.comp, axes: {MODE: [1, 2], UNREAD: [0, 1, 2]}}]")
    holder = w.hold_slot(w.env)
    build = w.start("shaderd-client", "build", "m.yaml", "-o", "out", "--json")
    wait_until(lambda: w.report("status")["waiting"] == 2)
    holder.kill()
    variants = json.loads(build.communicate()[0])["variants"]
    assert w.counts("misses", "joined", "deduplicated") == (2, 4, 4)
    compiled = {v["axes"]["MODE"]: v["name"] for v in variants if not v["deduplicated"]}
    for variant in variants:
        mode = variant["axes"]["MODE"]
        assert variant["shares_with"] == (compiled[mode] if variant["deduplicated"] else None)
        assert w.read(f"out/{variant['name']}.spv") == w.reference("a.comp", f"-DMODE={mode}")


def test_requests_with_warnings_are_each_compiled_and_wait_only_once(w):
    w.env["SHADERD_JOBS"] = 1
    edit(w, "a.comp", "#if MODE", "#extension GL_EXT_no_such_thing : warn\n#if MODE")
    w.ok("shaderd-glslc", "a.comp", "-DMODE=1")
    write_calls(w, 4)
    holder = w.hold_slot(w.env)
    build = w.start("shaderd-client", "build", "--commands", "calls")
    wait_until(lambda: w.report("status")["waiting"] == 4)
    holder.kill()
    assert build.wait() == 0
    assert counts(w) == (5, 0)


def test_explain_names_the_edit_that_caused_the_miss(w):
    w.compile("a.comp", "-DMODE=1")
    edit(w, "a.comp", "A comment", "Another comment")
    w.compile("a.comp", "-DMODE=1")
    edit(w, "h.glsl", "5", "6")
    w.compile("a.comp", "-DMODE=1")
    latest, _ = w.report("explain")["misses"]
    assert [change["name"] for change in latest["changes"]] == ["h.glsl"]


@pytest.mark.linux
def test_an_equivalent_result_comes_from_the_team_cache(w):
    w.env.update(start_shaderd(w), SHADERD_JOBS=1)
    module = w.compile("a.comp", "-DMODE=1")
    w.stop()
    edit(w, "h.glsl", "note", "another note")
    w.env["SHADERD_DIR"] = w.base / "other"
    w.hold_slot(w.env)
    assert w.compile("a.comp", "-DMODE=1", "-DUNREAD") == module
    assert w.compile("a.comp", "-DMODE=1", "-DALSO_UNREAD") == module
    assert w.counts("misses", "deduplicated", "remote_hits") == (0, 2, 1)


def test_a_sample_is_compiled_anyway(w):
    write_calls(w, LONGEST_FIRST_GAP + 2)
    w.ok("shaderd-client", "build", "--commands", "calls")
    misses, shared = counts(w)
    assert misses in (2, 3) and misses + shared == LONGEST_FIRST_GAP + 2
    assert w.report("toolchain")["deduplicates"]


@pytest.fixture
def misled(w):
    """Returns the right module, and a build in which deduplication gives some wrong ones.

    The odd compiler obeys a define that the source never names.
    """
    if not (w.build / "tests/odd-glslc").exists():
        need("shaderc's static libraries")
    compiler = shutil.copy(w.build / "tests/odd-glslc", w.base / "glslc")
    w.env.update(SHADERD_TOOLCHAIN=compiler, SHADERD_RESIDENT="off")
    w.write("a.vert", "#version 140\nvoid main() { gl_Position = vec4(float(1)); }\n")
    w.compile("a.vert")
    numbers = range(LONGEST_FIRST_GAP + 2)
    w.write("calls", "".join(f"a.vert -DALWAYS_NEGATES -DN={i} -o {i}.spv\n" for i in numbers))

    def modules(*options):
        w.ok("shaderd-client", "build", "--commands", "calls", *options)
        return {w.read(f"{i}.spv") for i in numbers}

    w.ok(compiler, "a.vert", "-DALWAYS_NEGATES", "-o", "right.spv")
    return w.read("right.spv"), modules


@pytest.mark.linux
def test_a_difference_takes_the_shared_results_back_for_good(w, misled):
    right, modules = misled
    w.env.update(start_shaderd(w))
    assert modules() > {right}
    assert b"deduplication mismatch" in w.ok("shaderd-client", "failures")
    w.stop()
    assert "differed" in w.ok("shaderd-client", "toolchain").decode()
    assert modules("--dir", w.base / "other", "--dedupe", "off") == {right}
    assert modules() == {right}


class WriteOnce(dict):
    def __setitem__(self, key, value):
        self.setdefault(key, value)


@pytest.mark.linux
def test_a_team_cache_that_still_has_a_wrong_result_is_not_asked_for_it(w, misled):
    right, modules = misled
    with contextlib.closing(Unreliable()) as remote:
        remote.entries = WriteOnce()
        w.env["SHADERD_REMOTE"] = remote.url
        assert modules() > {right}
        assert modules() == {right}
        w.stop()


HLSL = """#include "once.h"
#include "once.h"
// A comment.
#if MODE == 2
static const int skipped = 1;
#endif
float4 main() : SV_Position { return value(); }
"""


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("dxc", "-T vs_6_0 -E main a.hlsl -Fo a.dxil"),
        ("slangc", "a.hlsl -target spirv -entry main -stage vertex -O0 -o a.spv -depfile a.d"),
    ],
)
def test_dxc_and_slang_share_too(w, request, name, arguments):
    compiler = request.getfixturevalue(name)
    w.write("a.hlsl", "#ifndef MODE\n#define MODE 1\n#endif\n" + HLSL)
    w.write("once.h", "#pragma once\nint value() { return MODE; }\n")

    def same(*defines):
        command = [["shaderd-client", compiler], compiler, *arguments.split(), *defines]
        assert w.assert_same(*command, times=1)[0] == 0
        return counts(w)

    assert same() == (1, 0)
    edit(w, "a.hlsl", "A comment", "Two\n// lines")
    edit(w, "a.hlsl", "skipped = 1", "skipped = 2")
    assert same("-DUNREAD=1") == (1, 1)
    assert same("-DMODE=3") == (2, 1)


def test_a_define_that_only_an_imported_module_reads_is_not_shared(w, slangc):
    w.write("a.slang", "import m;\nfloat4 main() : SV_Position { return value(); }\n")
    w.write("m.slang", "module m;\npublic int value() { return MODE; }\n")
    arguments = "a.slang -target spirv -entry main -stage vertex -O0 -o a.spv".split()
    for defines in (["-DMODE=1"], ["-DMODE=2"], ["-DMODE=2", "-DUNREAD"]):
        w.assert_same(["shaderd-client", slangc], slangc, *arguments, *defines, times=1)
    assert counts(w) == (2, 1)
