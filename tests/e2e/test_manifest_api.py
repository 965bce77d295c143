"""Manifests and compilers in the C API, through tests/programs/api_client.c."""

import re

import pytest
from world import ZEROED_HEAP, holds, need, shader

BAD_REQUEST = 3
MANIFEST = """
flags: [-O, -Iinc]
defines: {BASE: 70000}
features: {wide: GL_EXT_shader_16bit_storage}
shaders:
  - source: a.comp
    axes: {N: [1, 2], kind: {plain: , debug: {flags: [-g]}, wide: {requires: wide}}}
    exclude: [{N: 2, kind: debug}]
  - {source: a.comp, id: other, name: other, compiler: glslang, flags: [-Os], defines: {N: 3}}
  - {source: 'pair/p.*', name: '{stem}_{ext}'}
"""
INCLUDE = '#extension GL_GOOGLE_include_directive : require\n#include "more.glsl"'


@pytest.fixture(autouse=True)
def project(w):
    need("glslangValidator")
    w.write("dé jà/m.yaml", MANIFEST)
    w.write("dé jà/a.comp", shader("BASE + MORE + N", INCLUDE))
    w.write("dé jà/inc/more.glsl", "#define MORE 100\n")
    for name in "p.vert", "p.frag":
        w.write(f"dé jà/pair/{name}", "#version 450\nvoid main() {}\n")


def api(w, *steps, **options):
    return w.run(w.build / "tests/api-client", *steps, **options)


def variant(w, *steps, before=(), **options):
    return api(w, *before, "open=dé jà/m.yaml", *steps, **options)


def test_every_variant_is_a_hit_after_a_build(w):
    report = w.report("build", "dé jà/m.yaml", "-o", "out")
    assert (report["total"], report["distinct_modules"]) == (8, 6)
    for built in report["variants"]:
        expected = (0, w.read(f"out/{built['name']}.spv"), b"cached\n")
        done = variant(w, f"name={built['name']}")
        assert (done.returncode, done.stdout, done.stderr) == expected
        if built["id"] != "p":
            axes = [f"axis={axis}={label}" for axis, label in reversed(built["axes"].items())]
            done = variant(w, *axes, f"id={built['id']}")
            assert (done.returncode, done.stdout, done.stderr) == expected


def test_a_build_hits_what_the_library_compiled_with_the_same_options(w):
    options = ["-DBASE=80000", "--disable=wide"]
    for name, value in ("a_1_plain", 80101), ("other", 80103):
        done = variant(w, f"name={name}", before=[f"option={option}" for option in options])
        assert holds(done.stdout, value) and done.stderr == b""
        assert w.report("build", "dé jà/m.yaml", "-o", "out", "--only", name, *options)["cached"]
    assert holds(variant(w, "name=a_1_plain", "flag=-DN=5").stdout, 70105)


def test_the_variants_and_the_files_to_watch_are_listed(w):
    listed = variant(w, "list", before=["option=--disable=wide"]).stdout.decode().splitlines()
    names = ["a_1_plain", "a_1_debug", "a_2_plain", "other", "p_frag", "p_vert"]
    assert listed == [*(f"variant {n}" for n in names), "input dé jà/m.yaml", "input dé jà/pair/"]
    w.write("dé jà/m.yaml", "include: more.yaml")
    w.write("dé jà/more.yaml", "\nshaders: [{sorce: a.comp}]")
    error, *inputs = variant(w, "list").stdout.decode().splitlines()
    assert error.startswith("error dé jà/more.yaml:2: unknown key")
    assert inputs == ["input dé jà/m.yaml", "input dé jà/more.yaml"]
    assert b"more.yaml:2: unknown key" in variant(w, "name=other").stderr


@pytest.mark.parametrize(
    ("before", "steps", "cause"),
    [
        ([], ["name=a_1_plane"], "did you mean 'a_1_plain'"),
        ([], ["id=othre"], "no shader has the id 'othre'; did you mean 'other'"),
        ([], ["axis=N=2", "axis=kind=debug", "id=a"], "has no variant with the axes"),
        ([], ["axis=N=1", "id=a"], "one has [N 1 kind plain]"),
        ([], ["axis=N=1", "axis=N=1", "axis=kind=plain", "id=a"], "has no variant with the axes"),
        ([], ["id=p"], "both 'p_frag' and 'p_vert' have the id 'p'"),
        ([], ["name=other", "flag=-Werror"], "cannot use '-Werror'"),
        ([], ["name=other", "compiler=glslc"], "the manifest chooses the compiler"),
        (["option=--unheard-of"], ["name=other"], "unknown option '--unheard-of'"),
        (["option=--toolchain=builtin"], ["name=other"], "pass it to shaderd_session_set"),
        (["set=toolchain=no-such-glslang"], ["name=other"], "cannot find the compiler"),
    ],
)
def test_a_request_for_no_variant_says_why(w, before, steps, cause):
    done = variant(w, *steps, before=before)
    assert done.returncode == BAD_REQUEST and cause in done.stderr.decode()


def test_the_sessions_settings_hold_for_the_manifest(w, cases):
    w.write("m.yaml", "flags: [--target-env=vulkan1.2]\nshaders: [{source: invalid-module.comp}]")
    assert api(w, "open=m.yaml", "name=invalid-module").returncode == 2
    assert api(w, "set=validate=off", "open=m.yaml", "name=invalid-module").returncode == 0


def test_a_plain_request_is_for_the_toolchains_compiler(w):
    w.write("b.comp", shader())
    w.ok("glslangValidator", "-V", "b.comp", "-o", "b.spv", env=ZEROED_HEAP)
    assert w.read("b.spv") != w.reference("b.comp")
    in_environment = {"env": {"SHADERD_TOOLCHAIN": "glslangValidator"}}
    assert api(w, "file=b.comp", **in_environment).stdout == w.read("b.spv")
    assert api(w, "set=toolchain=glslangValidator", "file=b.comp").stdout == w.read("b.spv")
    assert api(w, "file=b.comp", "compiler=glslang").stdout == w.read("b.spv")
    done = api(w, "file=b.comp", "flag=-O", **in_environment)
    assert done.stdout == w.reference("-O", "b.comp")
    assert b"glslc is used in place of the toolchain 'glslangValidator'" in done.stderr
    assert b"and not 'fxc'" in api(w, "file=b.comp", "compiler=fxc").stderr


def test_a_bad_setting_in_the_environment_fails_each_request(w):
    for steps in ["file=dé jà/a.comp"], ["open=dé jà/m.yaml", "name=other"]:
        done = api(w, *steps, env={"SHADERD_JOBS": "many"})
        assert done.returncode == BAD_REQUEST and b"SHADERD_JOBS" in done.stderr


@pytest.mark.linux
def test_the_library_loads_nothing_but_the_c_library(w):
    dynamic = w.ok(need("readelf"), "-d", next(w.build.glob("lib*/libshaderd.so"))).decode()
    needed = set(re.findall(r"NEEDED.*\[(?:lib)?([a-z+_]+)", dynamic))
    assert needed - {"asan", "ubsan", "tsan", "dl", "ld"} == {"c"}
