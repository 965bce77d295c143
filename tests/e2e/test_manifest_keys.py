"""Globs, templates, includes, rules and the command line's additions, seen in --list-commands."""

import json
import re
import shlex

import pytest
from world import ROOT, holds, need, shader

BUILD = ["shaderd-client", "build", "m.yaml"]
FEATURES = "features: {coop: GL_EXT_no_such_thing}\n"


@pytest.fixture(autouse=True)
def project(w):
    for name in ("a.comp", "t.vert", "t.frag", "sub/u.frag", "sub/deep/t.frag", ".hidden.frag"):
        w.write(name, "#version 140\nvoid main() {}\n")


def commands(w, text, *options):
    """Each variant's arguments, by its name."""
    w.write("m.yaml", text)
    found = {}
    for line in w.ok(*BUILD, "--list-commands", *options).decode().splitlines():
        words = shlex.split(line)
        at = words.index("-o")
        found[words[at + 1].removesuffix(".spv")] = " ".join(words[:at] + words[at + 2 :])
    return found


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("source: 't.*'", {"t_frag": "t.frag", "t_vert": "t.vert"}),
        ("source: [t.vert, sub/u.frag]", {"t_vert": "t.vert", "u_frag": "sub/u.frag"}),
        ("source: 'sub/**/[!u].fra?'", {"deep/t_frag": "sub/deep/t.frag"}),
        ("source: '*.frag', axes: {N: [1]}", {"t_frag_1": "-DN=1 t.frag"}),
        ("source: '*/*.frag', name: '{ext}/{dir}{stem}'", {"frag/sub/u": "sub/u.frag"}),
        ("source: 't.{s}', axes: {s: {vert: , frag: }}", {"t_vert": "t.vert", "t_frag": "t.frag"}),
        (
            "source: a.comp, axes: {t: {s: }}, flags: ['-O{t}'], defines: {'D_{t:upper}': 'x{t}'}",
            {"a_s": "-Os -DD_S=xs a.comp"},
        ),
        (
            "source: a.comp, axes: {N: [1]}, defines: {A: '{M}{ N }{{N}}{N'}",
            {"a_1": "-DA={M}{ N }{1}{N -DN=1 a.comp"},
        ),
        (
            "source: a.comp, axes: {op: {<<: {defines: {L: 1}}, '>>': }}",
            {"a_<<": "-DL=1 a.comp", "a_>>": "a.comp"},
        ),
        (
            "x-a: &a {A: 1, B: 1}, x-b: &b {B: 2, C: 2}, <<: {source: a.comp},"
            "defines: {C: 3, <<: [*b, *a]}, axes: {t: {<<: {x: {}}, y: {}}}, exclude: [{t: y}]",
            {"a_x": "-DA=1 -DB=2 -DC=3 a.comp"},
        ),
        (
            "source: a.comp, axes: {A: [1, 2], B: [1, 2]}, when: "
            "[{match: {A: 1, B: [2, 2]}, defines: {X: 1}}, {match: {B: 2}, defines: {A: null}}]",
            {
                "a_1_1": "-DA=1 -DB=1 a.comp",
                "a_1_2": "-DB=2 -DX=1 a.comp",
                "a_2_1": "-DA=2 -DB=1 a.comp",
                "a_2_2": "-DB=2 a.comp",
            },
        ),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_shader_stands_for_these_commands(w, fields, expected):
    assert commands(w, f"shaders: [{{{fields}}}]") == expected


def test_a_file_with_a_wildcard_or_braces_in_its_name_is_itself(w):
    w.write("[a]{N}.comp", shader())
    found = commands(w, "shaders: [{source: '[a]{N}.comp', name: x, axes: {N: [1]}}]")
    assert found == {"x": "-DN=1 [a]{N}.comp"}


def test_an_initializer_list_that_names_an_axis_still_compiles(w):
    w.write("a.comp", shader("list[0]", "const uint list[1] = INIT;"))
    w.write("m.yaml", "shaders: [{source: a.comp, defines: {INIT: '{N}'}, axes: {N: [70001]}}]")
    assert b"kept as typed" in w.run(*BUILD, "-o", "out").stderr
    assert holds(w.read("out/a_70001.spv"), 70001)
    w.write("a.comp", shader("INIT + nothing"))
    assert "-DINIT=70001" in w.fails(*BUILD, "-o", "out")


def test_an_included_manifest_comes_first_and_once_with_its_own_paths(w):
    w.write("sub/base.yaml", "flags: [-Iinc]\ndefines: {A: 1}\n" + FEATURES)
    w.write("sub/more.yaml", "include: base.yaml\nshaders: [{source: u.frag, requires: coop}]")
    text = "include: [sub/base.yaml, sub/more.yaml]\ndefines: {A: 2}\nshaders: [{source: a.comp}]"
    assert commands(w, text, "--require=coop") == {
        "u": "-DA=1 -DA=2 -Isub/inc sub/u.frag",
        "a": "-DA=1 -DA=2 -Isub/inc a.comp",
    }
    w.write("sub/base.yaml", "\ninclude: ../m.yaml")
    assert w.fails(*BUILD, "--list").startswith("sub/base.yaml:2: the includes form a cycle")


def test_features_pick_rules_and_fallbacks(w):
    text = """
when: [{features: "!coop", defines: {SLOW: 1}}]
shaders:
  - {source: t.vert, name: k, requires: coop}
  - {source: t.frag, name: k, requires: ["!coop"]}
  - {source: a.comp, when: [{features: [coop], defines: {COOP: 1}}]}
"""
    assert commands(w, FEATURES + text) == {"k": "-DSLOW=1 t.frag", "a": "-DSLOW=1 a.comp"}
    assert commands(w, FEATURES + text, "--require=coop") == {"k": "t.vert", "a": "-DCOOP=1 a.comp"}


def test_the_command_line_beats_the_manifest(w):
    w.write("a.comp", shader("V + W", "#include <w.h>"))
    w.write("own/w.h", "#define W 100\n")
    w.write("extra/w.h", "#define W 200\n")
    w.write("m.yaml", "flags: [-O, -Iown]\nshaders: [{source: a.comp, axes: {V: [1, null]}}]")
    w.ok(*BUILD, "-o", "out", "-DV=70000", "-I", "extra", "--flag", "-O0")
    expected = w.reference("a.comp", "-DV=70000", "-Iextra")
    assert w.read("out/a_1.spv") == w.read("out/a_null.spv") == expected
    assert "'-c' is not a" in w.fails(*BUILD, "--list", "--flag=-c")


def test_only_builds_some_and_removes_none(w):
    w.write("a.comp", shader("N + 70000"))
    w.write("m.yaml", "shaders: [{source: a.comp, axes: {N: [1, 2, 3]}}]")
    build = [*BUILD, "-o", "out", "--embed", "set"]
    assert "build once without --only" in w.fails(*build, "--only", "a_1")
    w.ok(*build)
    before = w.files("out")
    w.write("a.comp", shader("N + 80000"))
    w.write("m.yaml", "shaders: [{source: a.comp, axes: {N: [1, 2]}}]")
    w.ok(*build, "--only", "*_[1]")
    after = w.files("out")
    assert [n for n in before if n.endswith(".spv") and before[n] != after[n]] == ["a_1.spv"]
    assert after["set.c.pack"] == after["a_1.spv"] + before["a_2.spv"]
    assert "matches no variant" in w.fails(*build, "--only", "b*")
    assert b"1 removed" in w.ok(*build)


def test_validation_is_set_for_one_choice(w, cases):
    text = """flags: [--target-env=vulkan1.2]
shaders: [{source: invalid-module.comp, name: '{v}', axes: {v: {lax: {validate: off}, other: }}}]"""
    w.write("m.yaml", text)
    assert "in 1 variant: other" in w.fails(*BUILD, "-o", "out", "--validate=strict")
    w.write("m.yaml", "validate: off\n" + text)
    w.ok(*BUILD, "-o", "out")


@pytest.mark.parametrize("tool", ["make", "ninja"])
def test_a_new_file_that_matches_is_built_by_the_next_run(w, tool):
    w.write("m.yaml", "include: more.yaml")
    w.write("more.yaml", "shaders: [{source: 'sub/**/*.frag'}]")
    line = " ".join(BUILD) + " -o out --depfile d --depfile-target stamp && touch stamp"
    w.write("Makefile", f"stamp:\n\t{line}\n-include d\n")
    w.write("build.ninja", f"rule r\n command = {line}\n depfile = d\nbuild stamp: r\n")
    assert b"2 variants" in w.ok(need(tool)) and b"variants" not in w.ok(tool)
    w.write("sub/deep/new.frag", w.read("t.frag"))
    assert b"3 variants" in w.ok(tool) and b"variants" not in w.ok(tool)
    w.write("more.yaml", "shaders: [{source: 'sub/*.frag'}]")
    assert b"2 removed" in w.ok(tool)


STEP = "shaders: [{source: a.comp, axes: {N: [1, 2]}, then: [{tool: spirv-cross, output: %s}]}]"
# The second line of a manifest, the cause, and whether the mistake is one of shape.
MISTAKES = [
    ("shaders: [{source: '*.nothing'}]", "no file matches the source *.nothing", False),
    (f"shaders: [{{source: '{'**/' * 334}'}}]", "limit of 1,000 bytes", False),
    ("shaders: [{source: []}]", "has no 'source'", True),
    ("shaders: [{source: '{N}*.comp', axes: {N: [a]}}]", "both {AXIS} and a wildcard", False),
    ("shaders: [{source: '{N}.comp', axes: {N: [a, b]}}]", "source b.comp: No such file", False),
    ("shaders: [{source: '**/t.frag', name: '{stem}'}]", "{dir}{stem}_{ext}", False),
    ("shaders: [{source: a.comp, axes: {N: [x]}, flags: ['-O{N}']}]", "'-Ox'", False),
    ("shaders: [{source: a.comp, axes: {N: [a-b]}, defines: {'D{N}': 1}}]", "'Da-b' cannot", False),
    ("shaders: [{source: a.comp, defines: {'D{M}': 1}}]", "'D{M}' cannot be the name", False),
    ("shaders: [{source: a.comp, validate: lax}]", "'strict' or 'off', and not 'lax'", True),
    ("shaders: [{source: a.comp, requires: '!cop'}]", "did you mean 'coop'", False),
    ("shaders: [{source: a.comp, requires: [!coop ]}]", "quote it if it starts with !", None),
    ("shaders: [{source: a.comp, requires: [!coop]}]", "quote", None),
    ("shaders: [{source: a.comp, requires: [! coop]}]", "quote it if it starts with !", None),
    ("defines: {V: !FOO }", "quote it if it starts with !", None),
    ("defines: {V: !!FOO }", "quote it if it starts with !", None),
    ("defines: {V: !defined (B)}", "quote it if it starts with !", None),
    ("shaders: [{source: a.comp, when: [{defines: {}}]}]", "neither 'match' nor 'features'", True),
    ("shaders: [{source: a.comp, when: [{match: {N: 1}}]}]", "'N', which is no axis", False),
    ("shaders: [{source: a.comp, when: [{feature: coop}]}]", "did you mean 'features'", True),
    ("shaders: [{source: a.comp, when: {features: coop}}]", "'when' must be a list", True),
    ("when: [{match: {N: 1}}]", "belongs in a shader", True),
    ("shaders: [{source: ['!a.comp']}]", "has only exceptions", False),
    ("shaders: [{source: ['*.comp', '!a.*']}]", "the exceptions leave no source", False),
    ("shaders: [{source: [a.comp, '!']}]", "the exception names no file", False),
    ("shaders: [{source: ['*.comp', !a.comp ]}]", "quote it if it starts with !", None),
    ("shaders: [{source: a.comp, exclude: [{source: b*}]}]", "'b*' matches none of the", False),
    ("shaders: [{source: a.comp, exclude: [{source: []}]}]", "names no source", True),
    ("shaders: [{source: a.comp, exclude: [{source: {a: b}}]}]", "'source' must be a list", True),
    ("when: [{match: {source: a.comp}}]", "'a.comp' matches none of the sources", False),
    ("shaders: [{source: a.comp, id: [a]}]", "'id' must be text", True),
    ("shaders: [{source: a.comp, id: }]", "the id is empty", True),
    ("shaders: [{source: a.comp, id: '{N}', axes: {N: [1]}}]", "cannot have the axis 'N'", False),
    ("shaders: [{source: a.comp, id: '{stem'}]", "the id has a '{' without its partner", False),
    ("shaders: [{source: a.comp, compiler: fxc}]", "and not 'fxc'; --toolchain takes", True),
    ("shaders: [{source: a.comp, compiler: [glslc]}]", "'compiler' must be text", True),
    ("shaders: [{source: a.comp, compiler: glslang, flags: [-c]}]", "cannot use '-c'", False),
    ("then: {tool: spirv-opt}", "'then' must be a list", True),
    ("then: [spirv-opt]", "a step of 'then' must be a map", True),
    ("then: [{flags: [-O]}]", "the step has no 'tool'", True),
    ("then: [{tool: glslc}]", "'tool' is 'spirv-opt' or 'spirv-cross', and not 'glslc'", True),
    ("then: [{tool: spirv-opt, flag: [-O]}]", "did you mean 'flags'", True),
    ("then: [{tool: spirv-opt, flags: -O}]", "'flags' must be a list", True),
    ("then: [{tool: spirv-opt, flags: [-o, x]}]", "must not name a file", False),
    ("then: [{tool: spirv-cross, flags: [--msl]}]", "needs an 'output'", True),
    ("then: [{tool: spirv-cross, output: }]", "'output' names no file", True),
    ("then: [{tool: spirv-cross, output: {name}}]", "quote it if it starts with {", True),
    (STEP % "'{nme}.metal'", "the output has 'nme', which is no axis", False),
    (STEP % "'{name.metal'", "a brace without its partner", False),
    (STEP % "'../{name}.metal'", "leaves the output folder", False),
    (STEP % "one.metal", "one.metal", False),
    (STEP % "'{name}.spv'", "a_1.spv", False),
    (STEP % "'{name}.metal', flags: ['{N}']", "must not name a file", False),
    ("shaders: [{source: a.comp, axes: {e: entry_points}}]", "needs 'compiler: slang'", False),
    ("shaders: [{source: a.comp, axes: {e: entry-points}}]", "and not entry_points", True),
    ("shaders: [{source: a.comp, compiler: spirv-opt}]", "and not 'spirv-opt'", True),
    ("\tflags: []", "indent with spaces", None),
    ("shaders: [{source: a.comp, exclude: [{source: [[a]]}]}]", "source must be text", True),
    ("include: absent.yaml", "absent.yaml: No such file", False),
    ("include: {a: b}", "'include' must be a list", True),
    ("defines: {<<: 1}", "<< takes a map", None),
    ("defines: &a {<<: *a}", "limit of 32", None),
    ("features: {f: {macro: M}}", "has no 'probe'", True),
    ("features: {f: {probe: GL_a, macro: 1x}}", "cannot be the name of a macro", True),
]


def manifest_with(line):
    lines = ["# a mistake follows", line]
    lines += [FEATURES] * (not line.startswith("features"))
    return "\n".join(lines + ["shaders: []"] * (not line.startswith("shaders")))


@pytest.mark.parametrize(
    ("line", "cause"), [mistake[:2] for mistake in MISTAKES], ids=lambda text: text[:50]
)
def test_a_mistake_gets_its_line_and_cause(w, line, cause):
    w.write("m.yaml", manifest_with(line))
    error = w.fails(*BUILD, "--list", "--disable=coop").splitlines()[-1]
    assert error.startswith("m.yaml:2: ") and cause in error


def test_the_schema_agrees_with_the_parser(w):
    import jsonschema
    import yaml

    schema = json.loads((ROOT / "docs/manifest.schema.json").read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    is_valid = jsonschema.Draft7Validator(schema).is_valid
    pages = "".join(page.read_text() for page in ROOT.glob("docs/manifest*.md"))
    examples = re.findall(r"```yaml\n(.*?)```", pages, re.DOTALL)
    for text in [*examples, (ROOT / "shaders/shaders.yaml").read_text()]:
        assert is_valid(yaml.safe_load(text)), text
    for line, _, is_of_shape in MISTAKES:
        if is_of_shape is not None:
            assert is_valid(yaml.safe_load(manifest_with(line))) != is_of_shape, line

    # Each kind of record takes the same keys in both, out of all the keys of either.
    definitions = schema["definitions"]
    records = {
        "{%s: }": schema,
        "shaders: [{%s: }]": definitions["shader"],
        "shaders: [{source: a.comp, axes: {A: {a: {%s: }}}}]": definitions["choice"],
        "shaders: [{source: a.comp, when: [{%s: }]}]": definitions["rule"],
        "{shaders: [], then: [{%s: }]}": definitions["step"],
        "{shaders: [], features: {f: {%s: }}}": definitions["feature"]["anyOf"][1],
    }
    code = "".join(path.read_text() for path in (ROOT / "client/sets/manifest").glob("*.c"))
    keys = set(re.findall(r'members_find\([^"]*"(\w+)"', code))
    assert keys == {key for record in records.values() for key in record["properties"]}
    for template, record in records.items():
        for key in keys:
            w.write("m.yaml", template % key)
            is_known = b"unknown key" not in w.run(*BUILD, "--list").stderr
            assert is_known == (key in record["properties"]), (template, key)


def test_a_no_break_space_after_a_key_is_named(w):
    w.write("m.yaml", "shaders:\n- source: a.comp\n  id:\u00a0a\n  name: a\n")
    error = w.fails(*BUILD, "--list")
    assert error.startswith("m.yaml:3: ") and "no-break space" in error
