"""Which files a manifest takes: globs, links, exceptions, rules that match a source, and --only."""

import fnmatch
import os
import random
import re
import shutil

import pytest
from world import ROOT, holds, need, shader

BUILD = ["shaderd-client", "build", "m.yaml"]
POST = ["post/blur.frag", "post/old.frag", "post/ray_a.frag", "post/rays/b.frag", "post/up.vert"]


def create(w, *names):
    for name in names:
        w.write(name, "#version 140\nvoid main() {}\n")


def listed(w, text, *options):
    w.write("m.yaml", text)
    return w.ok(*BUILD, "--list", *options).decode().splitlines()


def sources(w, source):
    """The files that `source` stands for, by their paths from its first wildcard on."""
    return listed(w, f"shaders: [{{source: {source}, name: '{{dir}}{{stem}}.{{ext}}'}}]")


def test_a_link_to_a_folder_leaves_that_folders_modules(w):
    w.write("src/v2/x.comp", shader())
    w.write("m.yaml", "shaders: [{source: 'src/*/x.comp'}]")
    w.ok(*BUILD, "-o", "out")
    (w.dir / "src/latest").symlink_to("v2")
    w.ok(*BUILD, "-o", "out")
    expected = w.reference("src/v2/x.comp")
    assert w.read("out/v2/x_comp.spv") == w.read("out/latest/x_comp.spv") == expected


def test_any_depth_follows_links_but_not_back_up(w):
    create(w, "src/v2/deep/x.vert", "other/x.vert")
    links = {"latest": "v2", "v2/up": "..", "v2/deep/self": ".", "a": "../other", "b": "../other"}
    for name, target in links.items():
        (w.dir / "src" / name).symlink_to(target)
    expected = ["a/x.vert", "b/x.vert", "latest/deep/x.vert", "v2/deep/x.vert"]
    assert sources(w, "'src/**/x.vert'") == sources(w, "'src/**/**/*.vert'") == expected
    assert sources(w, "'src/v2/*/*/x.vert'") == ["deep/self/x.vert", "up/a/x.vert", "up/b/x.vert"]


def test_folders_that_all_link_to_each_other_are_refused(w):
    names = [f"{number}{'x' * 100}" for number in range(14)]
    for name in names:
        create(w, f"src/{name}/x.vert")
        for other in names:
            (w.dir / "src" / name / other).symlink_to(f"../{other}")
    w.write("m.yaml", "shaders: [{source: 'src/**/*.vert'}]")
    assert "m.yaml:1: the glob leads to more than the limit" in w.fails(*BUILD, "--list")


def test_wildcards_match_characters_as_python_does(w, request):
    rng = random.Random(request.config.option.seed)
    letters = "aeéèß光影😀"
    stems = sorted({"".join(rng.choices(letters, k=rng.randint(1, 3))) for _ in range(80)})
    create(w, *(f"{stem}.vert" for stem in stems))
    items = [*letters, *"??**", "[éa]", "[!é]", "[è-ê]", "[光-😀]", "[!a-é]"]
    text, expected = "shaders:\n", set()
    for number in range(150):
        pattern = "".join(rng.choices(items, k=rng.randint(1, 3)))
        if matches := fnmatch.filter(stems, pattern):
            text += f"- {{source: '{pattern}.vert', name: '{number}/{{stem}}'}}\n"
            expected |= {f"{number}/{stem}" for stem in matches}
    assert set(listed(w, text)) == expected
    only = listed(w, "shaders: [{source: '*.vert', name: '{stem}'}]", "--only", "?")
    assert set(only) == {stem for stem in stems if len(stem) == 1}


def test_a_long_name_is_not_cut_inside_a_character(w):
    create(w, "a.vert")
    w.write("m.yaml", f"shaders: [{{source: a.vert, name: x{'é' * 200}}}]")
    assert f"'x{'é' * 124}' is longer" in w.run(*BUILD, "--list").stderr.decode()


def test_a_file_name_that_is_not_utf8_is_listed_as_it_is(w):
    create(w, os.fsdecode(b"caf\xe9.vert"))
    w.write("m.yaml", "shaders: [{source: 'caf?.vert'}]")
    assert w.ok(*BUILD, "--list") == b"caf\xe9_vert\n"
    assert w.ok(*BUILD, "--list-commands").count(b"caf\xe9") == 2
    assert w.report(*BUILD[1:], "--list")["variants"] == ["caf\ufffd_vert"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("['post/*.frag', '!post/old.frag']", "blur.frag ray_a.frag"),
        ("['!./post//old.frag', 'post/*.frag']", "blur.frag ray_a.frag"),
        ("['post/**', '!post/ray*', '!**/*.vert']", "blur.frag old.frag rays/b.frag"),
        ("['post/**/*.frag', '!post/rays', '!post/[bo]*']", "ray_a.frag"),
        ("['post/**/*.frag', '!post/r*/', '!post/none*']", "blur.frag old.frag ray_a.frag"),
        ("['post/*', '!post/*.frag', post/old.frag]", "up.vert old.frag"),
        ("[post/up.vert, post/old.frag, '!post/*.frag']", "up.vert"),
        ("['!odd.vert']", "!odd.vert"),
    ],
)
def test_exceptions_leave_these_files(w, source, expected):
    create(w, *POST, "!odd.vert")
    assert sources(w, source) == expected.split()


def test_an_exception_for_a_file_that_is_not_there_is_only_a_warning(w):
    create(w, *POST)
    w.write("m.yaml", "shaders:\n- source: ['post/*.vert', '!post/gone.vert']")
    done = w.run(*BUILD, "--list")
    assert (done.returncode, done.stdout) == (0, b"up_vert\n")
    assert done.stderr == b"m.yaml:2: warning: the exception '!post/gone.vert' names no file\n"


def test_rules_and_exclusions_match_a_source_from_their_own_folder(w):
    create(w, *(f"a [b]/{name}" for name in POST))
    text = """
when: [{match: {source: "**/*.vert"}, defines: {VERTEX: 1}}]
x-rules: &rules
  - {match: {source: "post/ray*"}, flags: [--target-env=vulkan1.2]}
  - {match: {source: ["post/**", "!post/ray*"], N: 2}, defines: {TWO: 1}}
shaders:
  - source: post/**/*.frag
    axes: {N: [1, 2]}
    exclude: [{source: post/old.frag}, {source: [post/ray_a.frag, post/rays], N: 1}]
    when: *rules
  - {source: "post/{s}.vert", axes: {s: {up: , gone: }, N: [2]}, when: *rules,
     exclude: [{source: "*/gone.*"}]}
"""
    w.write("a [b]/inner.yaml", text)
    w.write("m.yaml", "include: a [b]/inner.yaml")
    lines = w.ok(*BUILD, "--list-commands").decode().splitlines()
    assert [line.partition(" '")[0] for line in lines] == [
        "-o blur_frag_1.spv -DN=1",
        "-o blur_frag_2.spv -DN=2 -DTWO=1",
        "--target-env=vulkan1.2 -o ray_a_frag_2.spv -DN=2",
        "-o rays/b_frag_2.spv -DN=2 -DTWO=1",
        "-o up_up_2.spv -DVERTEX=1 -DN=2 -DTWO=1",
    ]


def test_an_axis_named_source_is_still_matched_as_an_axis(w):
    create(w, "a.vert")
    text = "shaders: [{source: a.vert, axes: {source: [x, y]}, exclude: [{source: x}]}]"
    assert listed(w, text) == listed(w, text, "--only", "source=y") == ["a_y"]


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        (["lib/post/blur.frag"], "blur_1_lo blur_1_hi blur_2_lo blur_2_hi"),
        (["post/up.vert"], "up"),
        (["{here}/link/up.vert"], "up"),
        (["**/*.vert", "N=2,q=h*"], "blur_2_hi old_2_hi up"),
        (["q=lo,source=post/o*"], "old_1_lo old_2_lo"),
        (["*p*"], "up"),
    ],
)
def test_only_selects_by_source_and_by_axis(w, only, expected):
    create(w, *(f"lib/{name}" for name in POST))
    (w.dir / "link").symlink_to("lib/post")
    text = """shaders:
- {source: 'post/[bo]*', name: '{stem}_{N}_{q}', axes: {N: [1, 2], q: {lo: , hi: }}}
- {source: post/up.vert}"""
    w.write("lib/m.yaml", text)
    build = ["shaderd-client", "build", "lib/m.yaml", "--list"]
    options = [f"--only={value.format(here=w.dir)}" for value in only]
    assert w.ok(*build, *options).decode().split() == expected.split()
    assert "no shader has the axis 'Q'; did you mean 'q'" in w.fails(*build, "--only", "Q=lo")


def test_each_variant_is_reported_with_its_id_and_its_axes(w):
    create(w, *POST)
    text = """shaders:
- {source: post/blur.frag, axes: {N: [1], q: {lo: }}}
- {source: '**/b.frag', id: '{dir}{stem}_{ext}'}"""
    w.write("m.yaml", text)
    variants = w.report(*BUILD[1:], "-o", "out")["variants"]
    assert [(variant["id"], variant["axes"]) for variant in variants] == [
        ("blur", {"N": "1", "q": "lo"}),
        ("post/rays/b_frag", {}),
    ]


def test_the_recipe_for_generated_sources_follows_its_generator(w):
    recipe = (ROOT / "docs/recipes.md").read_text().partition("## Generated sources")[2]
    manifest, rules = re.findall(r"```\w+\n(.*?)```", recipe, re.DOTALL)[:2]
    w.write("shaders.yaml", manifest)
    w.write("Makefile", rules)
    w.write("generate.py", "import shutil\nshutil.copytree('templates', 'generated')\n")
    for name, value in ("a", 70001), ("b", 70002):
        shutil.rmtree(w.dir / "templates", ignore_errors=True)
        w.write(f"templates/{name}.comp", shader(value))
        w.ok(need("make"), "-W", "generate.py", "spv/stamp")
        assert [path.name for path in (w.dir / "spv").glob("*.spv")] == [f"{name}.spv"]
        assert holds(w.read(f"spv/{name}.spv"), value)


ENTRY_POINTS = "compiler: slang\nshaders:\n- {source: %s, axes: {e: entry_points%s}%s}"


@pytest.fixture
def slang_files(w):
    w.write("a.slang", '[shader("vertex")] void v() {}\n[shader("fragment")] void f() {}\n')
    w.write("b.slang", "[numthreads(1, 1, 1)] void c() {}\n")
    w.write("module.slang", "void helper() {}\n")


def test_each_slang_file_has_its_own_entry_points(w, slang_files):
    more = ", name: '{stem}_{e}_{e:stage}_{e:ext}_{N}', exclude: [{e: f, N: 2}]"
    assert listed(w, ENTRY_POINTS % ("'*.slang'", ", N: [1, 2]", more)) == [
        "a_v_vertex_vert_1",
        "a_v_vertex_vert_2",
        "a_f_fragment_frag_1",
        "b_c_compute_comp_1",
        "b_c_compute_comp_2",
    ]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (("[a.slang, module.slang]", "", ""), "module.slang has no function with [shader("),
        (("'m*.slang'", "", ""), "module.slang has no function with [shader("),
        (("'{N}.slang'", ", N: [a]", ""), "a source with {AXIS} cannot have an axis of entry"),
        (("a.slang", ", f: entry_points", ""), "has an axis of entry_points already"),
        (("'*.slang'", "", ", exclude: [{e: [v, x]}]"), "'x' is no entry point of the sources"),
        (("a.slang", ", N: [1]", ", name: '{N:stage}'"), "'N:stage', which is no axis"),
    ],
)
def test_a_mistake_with_entry_points_gets_its_line_and_cause(w, slang_files, fields, cause):
    w.write("m.yaml", ENTRY_POINTS % fields)
    error = w.fails(*BUILD, "--list")
    assert error.startswith("m.yaml:3: ") and cause in error


def test_a_probe_that_no_compiler_of_the_manifest_reads_is_a_mistake(w, slang_files):
    w.write("m.yaml", "features: {rays: GL_EXT_ray_query}\n" + ENTRY_POINTS % ("a.slang", "", ""))
    assert w.fails(*BUILD, "--list").startswith("m.yaml:1: no compiler of this manifest reads")
