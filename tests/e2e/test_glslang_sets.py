"""Manifests, files of commands and probes, with glslang as the compiler."""

import shlex

import pytest
from world import ZEROED_HEAP, need

INCLUDES = "#extension GL_GOOGLE_include_directive : require"
SOURCE = f'#version 140\n{INCLUDES}\n#include "v.h"\nvoid main() {{ gl_Position = vec4(V + N); }}\n'
SHADERS = """
shaders:
  - {source: a.vert, name: "a{N}", defines: {N: 0}, axes: {N: [1, 2]}}
"""


@pytest.fixture(autouse=True)
def sources(w):
    w.write("src/a.vert", SOURCE)
    w.write("src/inc/v.h", "#define V 7\n")


def manifest(w, flags="", top="compiler: glslang"):
    w.write("src/m.yaml", f"{top}\nflags: [-Iinc, {flags}]{SHADERS}")
    return ["build", "src/m.yaml", "-o", "spv"]


def real(w, *arguments, glslang="glslangValidator"):
    w.ok(glslang, *arguments, "-o", "real.spv", env=ZEROED_HEAP)
    return w.read("real.spv")


@pytest.mark.parametrize(
    "top, toolchain",
    [("compiler: glslang", "auto"), ("compiler: glslang", "builtin"), ("", "glslangValidator")],
)
def test_a_manifest_gives_glslangs_modules_and_shares_its_cache(w, top, toolchain):
    w.env["SHADERD_TOOLCHAIN"] = toolchain
    w.ok("shaderd-client", *manifest(w, "--target-env, spirv1.3", top), "--depfile", "all.d")
    line = ["-V", "--target-env", "spirv1.3", "-Isrc/inc", "src/a.vert"]
    assert [w.read(f"spv/a{n}.spv") for n in (1, 2)] == [real(w, *line, f"-DN={n}") for n in (1, 2)]
    assert b"inc/v.h" in w.read("all.d")
    w.ok("shaderd-glslang", *line, "-DN=2")
    assert w.counts("misses", "hits") == (2, 1)


def test_listed_commands_build_the_same_files(w):
    build = manifest(w)
    w.ok("shaderd-client", *build)
    lines = w.ok("shaderd-client", *build, "--list-commands")
    made = {name: data for name, data in w.files("spv").items() if name.endswith(".spv")}
    for name in made:
        (w.dir / "spv" / name).unlink()
    w.ok("shaderd-client", "--toolchain=glslangValidator", "build", "--commands", "-", input=lines)
    assert len(made) == 2 and made.items() <= w.files("spv").items()
    assert w.counts("hits") == (2,)


def test_source_debug_information_holds_no_temporary_path(w):
    glslang = need("glslang", newer=True)
    build = [f"--toolchain={glslang}", *manifest(w, "-gV")]
    w.write("src/inc/v.h", "\ufeff#define V 7\n")  # so that the compiler reads a copy
    w.ok("shaderd-client", *build)
    line = shlex.split(w.ok("shaderd-client", *build, "--list-commands").decode().splitlines()[0])
    shown = " ".join(line).replace("spv/a1.spv", "/dev/null")
    # Debian 13's glslang does not yet put its command line into a module.
    w.write("plain.vert", "#version 140\nvoid main() {}\n")
    w.ok(glslang, "-V", "-gV", "plain.vert", "-o", "plain.spv")
    shows_command = b"-V -gV" in w.read("plain.spv")
    assert (shown.encode() + b"\0" in w.read("spv/a1.spv")) == shows_command
    assert b"shaderd-" not in w.read("spv/a1.spv").replace(bytes(w.dir), b"")


@pytest.mark.parametrize(
    "top, flags, setting, message",
    [
        ("compiler: glslang", "", "--toolchain=builtin", "is a glslc, which this manifest cannot"),
        ("compiler: glslang", "-Werror", "--toolchain=auto", "m.yaml:2: cannot use '-Werror'"),
        ("compiler: glslang", "--vn, x", "--toolchain=auto", "names or formats an output"),
        ("compiler: glslang", "-UV", "--toolchain=auto", "a define of null"),
        ("compiler: glslang", "-S, shader", "--toolchain=auto", "does not know its stage"),
        ("compiler: fxc", "", "--toolchain=auto", "m.yaml:1: 'compiler' is 'glslc'"),
    ],
)
def test_a_mistake_is_named(w, top, flags, setting, message):
    assert message in w.fails("shaderd-client", setting, *manifest(w, flags, top))


def test_a_manifest_for_glslc_refuses_only_a_glslang_that_the_command_names(w):
    w.write("m.yaml", "compiler: glslc\nshaders: []\n")
    build = ["build", "m.yaml", "--list"]
    assert "is a glslang" in w.fails("shaderd-client", "--toolchain=glslangValidator", *build)
    w.ok("shaderd-client", *build, env={"SHADERD_TOOLCHAIN": "glslangValidator"})


def test_a_probe_uses_glslang(w):
    w.env["SHADERD_TOOLCHAIN"] = "glslangValidator"
    assert w.report("probe", "GL_EXT_shader_16bit_storage")["supported"]
    assert w.report("probe", "GL_EXT_unheard_of")["failed_step"] == "front end"
    flags = ["--target-env", "vulkan1.1", "-Isrc/inc"]
    assert w.report("probe", "src/a.vert", *flags, "-DN=1")["supported"]
    assert not w.report("probe", "src/a.vert", *flags)["supported"]


def test_a_feature_is_probed_with_the_manifests_compiler(w):
    features = "features: {has: GL_EXT_shader_16bit_storage, lacks: GL_EXT_unheard_of}"
    report = w.report(*manifest(w, top=f"compiler: glslang\n{features}"), "--list")
    assert [feature["available"] for feature in report["features"]] == [True, False]


def test_strip_removes_source_level_debug_information(w):
    build = manifest(w, "-gVS")
    w.ok("shaderd-client", *build, "--validate=off")
    assert b"#version" in w.read("spv/a1.spv")
    w.ok("shaderd-client", *build, "--validate=off", "--strip")
    assert not any(text in w.read("spv/a1.spv") for text in (b"#version", b"a.vert", b"DebugInfo"))
    w.ok(need("spirv-val"), "spv/a1.spv")


def test_a_value_given_in_glslcs_way_is_explained(w):
    for flags, advice in ("--target-env=vulkan1.2", "as the next"), ("-I, inc", "in the same"):
        assert f"takes its value {advice} word" in w.fails("shaderd-client", *manifest(w, flags))
