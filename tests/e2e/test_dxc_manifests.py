"""Manifests, and the commands around them, with DXC. These tests need TEST_DXC."""

import shutil

import pytest
from printer_project import configure_printer
from world import ROOT, holds

BUILD = ["shaderd-client", "build", "m.yaml", "-o", "built"]
MANIFEST = """
compiler: dxc
flags: [-T, cs_6_2, -Ione]
defines: {VALUE: 1}
shaders:
  - {source: src/plain.hlsl, name: 'a{VALUE}', axes: {VALUE: [70001, 70002]}}
  - {source: src/plain.hlsl, name: b, id: b, flags: [-dxil, -T, cs_6_0]}
"""


@pytest.fixture(autouse=True)
def project(w, dxc):
    shutil.copytree(ROOT / "tests/fixtures/dxc", w.dir, dirs_exist_ok=True)
    w.write("m.yaml", MANIFEST)


def plain(w, *flags):
    return w.outcome("dxc", "src/plain.hlsl", *flags, "-Fo", "own")[3]["own"]


def modules(w, folder):
    return {n: data for n, data in w.files(folder).items() if n.endswith((".spv", ".dxil"))}


def test_the_target_is_spirv_unless_a_flag_names_dxil(w):
    done = w.run(*BUILD, env={"SHADERD_VALIDATE": "strict"})
    assert done.returncode == 0 and b"warning" not in done.stderr, done.stderr
    assert modules(w, "built") == {
        "a70001.spv": plain(w, "-spirv", "-Tcs_6_2", "-DVALUE=70001"),
        "a70002.spv": plain(w, "-spirv", "-Tcs_6_2", "-DVALUE=70002"),
        "b.dxil": plain(w, "-Tcs_6_0", "-DVALUE=1"),
    }
    assert w.report(*BUILD[1:])["cached"] == 3


def test_the_listed_commands_make_the_same_modules(w):
    w.ok(*BUILD)
    (w.dir / "again").mkdir()
    w.write("calls", w.ok(*BUILD[:-1], "again", "--list-commands"))
    w.ok("shaderd-client", "build", "--commands", "calls", "--toolchain", "dxc")
    assert modules(w, "again") == modules(w, "built")


def test_debug_information_is_the_same_in_every_build(w):
    flags = ["--flag=-Zi", "--flag=-Qembed_debug"]
    w.ok(*BUILD, *flags)
    w.ok(*BUILD[:-1], "again", *flags, env={"SHADERD_RECACHE": 1, "SHADERD_RESIDENT": "off"})
    assert modules(w, "again") == modules(w, "built")
    assert b"plain.hlsl" in w.read("built/a70001.spv") and b"ILDB" in w.read("built/b.dxil")


def test_a_flag_that_a_manifest_cannot_use_is_named(w):
    assert "cannot use '-Fha.h': it names or formats an output" in w.fails(*BUILD, "--flag=-Fha.h")
    assert "Cannot specify /Zpr and /Zpc" in w.fails(*BUILD, "--flag=-Zpr", "--flag=-Zpc")


def test_a_recorded_build_is_imported(w):
    (w.dir / "out").mkdir()
    for target, flags in ("spv", ["-spirv"]), ("dxil", []):
        for name, define in ("one", "VALUE"), ("two", "VALUE=2"):
            command = ["-nologo", "-Tcs_6_0", "-D", define, *flags, "src/plain.hlsl"]
            output = f"out/{name}_{target}.{target}"
            w.ok("shaderd-dxc", *command, "-Fo", output, env={"SHADERD_RECORD": "calls"})
    w.write("m.yaml", w.ok("shaderd-client", "import", "calls"))
    w.ok(*BUILD)
    assert modules(w, "built") == w.files("out")


def test_explain_names_the_header_that_changed(w):
    w.ok(*BUILD)
    w.write("src/body.hlsli", w.read("src/body.hlsli").replace(b"= VALUE", b"= VALUE + 1"))
    w.ok(*BUILD)
    assert holds(w.read("built/a70001.spv"), 70002)
    assert b"src/body.hlsli" in w.ok("shaderd-client", "explain")


def test_a_probe_is_a_file(w):
    w.write("bad.hlsl", "[numthreads(1, 1, 1)] void main() { no_such_function(); }\n")
    probe = ["shaderd-client", "probe", "--toolchain", "dxc"]
    assert w.run(*probe, "src/plain.hlsl").returncode == 0
    done = w.run(*probe, "bad.hlsl")
    assert done.returncode == 1 and b"no_such_function" in done.stdout + done.stderr


def test_a_module_is_reflected(w):
    w.ok(*BUILD)
    report = w.report("inspect", "built/a70001.spv")
    assert report["workgroup_size"] == [8, 1, 1]
    assert [row["name"] for row in report["descriptors"]] == ["numbers"]


def test_the_cmake_function_embeds_both_targets_and_follows_headers(w):
    configure_printer(w, "a70001", "b")
    for edit in b"= VALUE", b"= VALUE + 1":
        w.write("src/body.hlsli", w.read("src/body.hlsli").replace(b"= VALUE", edit))
        w.ok("ninja", "-Cb")
        spirv = plain(w, "-spirv", "-Tcs_6_2", "-DVALUE=70001")
        assert w.ok("b/app") == spirv + plain(w, "-Tcs_6_0", "-DVALUE=1")
