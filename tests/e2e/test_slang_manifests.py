"""The commands around a manifest, with Slang. These tests need TEST_SLANGC."""

import shutil

import pytest
from printer_project import configure_printer
from world import ROOT, holds

BUILD = ["shaderd-client", "build", "m.yaml", "-o", "built"]
MANIFEST = """
compiler: slang
flags: [-Ione, -Itwo]
defines: {VALUE: 1}
shaders:
  - {source: src/plain.slang, name: 'a{VALUE}', axes: {VALUE: [70001, 70002]}}
  - {source: src/computed.slang, name: b, flags: [-target, wgsl, -DMODULE=gain]}
"""


@pytest.fixture(autouse=True)
def project(w, slangc):
    shutil.copytree(ROOT / "tests/fixtures/slang", w.dir, dirs_exist_ok=True)
    w.write("m.yaml", MANIFEST)


def edit_source(w):
    w.write("src/plain.slang", w.read("src/plain.slang").replace(b"= VALUE", b"= VALUE + 1"))


def test_a_strict_build_is_reflected_and_explains_its_misses(w):
    done = w.run(*BUILD, env={"SHADERD_VALIDATE": "strict"})
    assert done.returncode == 0, done.stderr
    assert holds(w.read("built/a70001.spv"), 70001)
    report = w.report("inspect", "built/a70001.spv")
    assert report["workgroup_size"] == [8, 1, 1]
    assert [row["name"] for row in report["descriptors"]] == ["numbers"]
    w.write("one/gain.slang", w.read("two/gain.slang"))
    assert w.report(*BUILD[1:])["cached"] == 2
    assert b"one/gain.slang" in w.ok("shaderd-client", "explain")


def test_strict_validation_still_refuses_an_invalid_module(w):
    w.write(
        "bad.slang",
        'RWStructuredBuffer<uint> b; [shader("compute")] [numthreads(1, 1, 1)]\n'
        "void main() { b[0] = spirv_asm { result:$$uint = OpFAdd $(b[1]) $(b[2]) }; }\n",
    )
    command = ["shaderd-slangc", "bad.slang", "-O0", "-o", "bad.spv-asm", "-o", "bad.spv"]
    assert "FAdd" in w.fails(*command, env={"SHADERD_VALIDATE": "strict"})
    w.ok(*command)


def test_a_flag_that_a_manifest_cannot_use_is_named(w):
    assert "cannot use '-E': it names or formats an output" in w.fails(*BUILD, "--flag=-E")
    assert "unknown value" in w.fails(*BUILD, "--flag=-Ofastest")


def test_a_probe_is_a_file(w):
    w.write("bad.slang", "void f() { no_such_function(); }\n")
    probe = ["shaderd-client", "probe", "--toolchain", "slangc"]
    assert w.run(*probe, "src/plain.slang").returncode == 0
    done = w.run(*probe, "bad.slang")
    assert done.returncode == 1 and b"no_such_function" in done.stdout + done.stderr


def test_the_cmake_function_embeds_both_targets_and_follows_includes(w):
    configure_printer(w, "a70001", "b")
    w.ok("ninja", "-Cb")
    edit_source(w)
    w.ok("ninja", "-Cb")
    spirv = w.ok("slangc", "src/plain.slang", "-target", "spirv", "-DVALUE=70001")
    flags = ["-target", "wgsl", "-DMODULE=gain", "-Ione", "-o", "own"]
    assert w.ok("b/app") == spirv + w.outcome("slangc", "src/computed.slang", *flags)[3]["own"]


def test_the_example_builds(w, dxc):
    shutil.copytree(ROOT / "examples/slang-and-hlsl", w.dir / "example")
    w.ok("shaderd-client", "build", "shaders.yaml", "-o", "out", cwd="example")
    made = {name: data for name, data in w.files("example/out").items() if name[0] != "."}
    blurs = {f"blur_{radius}.spv" for radius in (1, 2, 4)}
    assert set(made) == {"lit.vert.spv", "lit.frag.spv", "lit.metal", *blurs}
    command = ["slangc", "lit.slang", "-entry", "fragmentMain", "-target", "spirv"]
    assert made["lit.frag.spv"] == w.ok(*command, cwd="example")
