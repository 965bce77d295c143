"""Slang and DXC in manifests, `import`, `build --commands`, `--watch` and the C API."""

import pytest
from world import wait_until

BUILD = ["build", "m.yaml", "-o", "out"]
SLANG = """import common;
RWStructuredBuffer<uint> data;
[shader("vertex")] float4 vertexMain(float4 p : POSITION) : SV_Position { return p * N; }
// [shader("geometry")] void notThere() {}
[shader("fragment")] float4 shade() : SV_Target { return N; }
[numthreads(1, 1, 1)] void sum() { data[0] = base() + N; }
"""
HLSL = """#include "common.hlsli"
RWStructuredBuffer<uint> data;
[numthreads(1, 1, 1)] void CS() { data[0] = BASE + N; }
"""
# Each compiler's source, header, flags, plain flags for SPIR-V, output option and other target.
COMPILERS = {
    "slang": {
        "source": "src/lit.slang",
        "header": ("src/common.slang", "public uint base() { return %d; }\n"),
        "flags": ["-entry", "sum", "-stage", "compute"],
        "spirv": ["-target", "spirv"],
        "output": "-o",
        "other": (["-target", "metal"], "metal"),
    },
    "dxc": {
        "source": "src/blur.hlsl",
        "header": ("src/common.hlsli", "#define BASE %d\n"),
        "flags": ["-T", "cs_6_2", "-E", "CS"],
        "spirv": ["-spirv"],
        "output": "-Fo",
        "other": (["-dxil"], "dxil"),
    },
}


def real_flags(flags):
    """-dxil is a manifest's own word for DXC's default target."""
    return [flag for flag in flags if flag != "-dxil"]


class Project:
    def __init__(self, w, name, program):
        self.w, self.name, self.program = w, name, program
        vars(self).update(COMPILERS[name])
        w.write("src/lit.slang", "\ufeff" + SLANG)
        w.write("src/blur.hlsl", "\ufeff" + HLSL)
        self.set_base(70000)
        w.write("m.yaml", f"shaders: [{{{self.shader()}}}]")

    def set_base(self, value):
        self.w.write(self.header[0], self.header[1] % value)

    def shader(self, *flags):
        return (
            f"source: {self.source}, compiler: {self.name}, flags: {[*self.flags, *flags]}, "
            "name: 'k{N}', axes: {N: [1, 2]}"
        )

    def plain(self, *flags):
        self.w.ok(self.program, self.source, *real_flags(flags), self.output, "plain.out")
        return self.w.read("plain.out")

    def module(self, n):
        return self.plain(*self.flags, *self.spirv, f"-DN={n}")


@pytest.fixture(params=COMPILERS)
def project(w, request):
    fixture = {"slang": "slangc", "dxc": "dxc"}[request.param]
    return Project(w, request.param, request.getfixturevalue(fixture))


@pytest.fixture
def slang(w, slangc):
    return Project(w, "slang", slangc)


def test_a_mixed_manifest_gives_the_plain_compilers_modules(w, project):
    w.write("a.vert", "#version 450\nvoid main() {}\n")
    w.write("m.yaml", f"flags: [-O, -DN=7]\nshaders: [{{source: a.vert}}, {{{project.shader()}}}]")
    w.ok("shaderd-client", *BUILD, "--depfile=d")
    assert w.read("out/k2.spv") == project.module(2) != w.read("out/k1.spv")
    assert w.read("out/a.spv") == w.reference("-O", "a.vert")
    assert project.header[0] in w.read("d").decode()
    assert w.report(*BUILD)["cached"] == 3
    done = w.run(w.build / "tests/api-client", "open=m.yaml", "name=k2")
    assert (done.stdout, done.stderr) == (w.read("out/k2.spv"), b"cached\n")


def test_a_plain_request_names_its_compiler(w, project):
    flags = [f"flag={flag}" for flag in [*project.flags, "-DN=1"]]
    steps = [f"file={project.source}", f"compiler={project.name}", *flags]
    assert w.ok(w.build / "tests/api-client", *steps) == project.module(1)


def test_another_target_gets_its_own_extension_and_no_steps(w, project):
    flags, extension = project.other
    w.write("m.yaml", f"shaders: [{{{project.shader(*flags)}}}]")
    report = w.report(*BUILD, "--strip", "--embed=set")
    assert report["error"] is None and "descriptors" not in report["variants"][0]
    assert w.read(f"out/k1.{extension}") == project.plain(*project.flags, *flags, "-DN=1")
    assert not list(w.dir.glob("out/*.spv"))
    w.write("m.yaml", "then: [{tool: spirv-opt}]\n" + w.read("m.yaml").decode())
    assert w.fails("shaderd-client", *BUILD).startswith("m.yaml:1: a step needs SPIR-V")


def test_two_targets_may_differ_only_in_their_extensions(w, project):
    flags, extension = project.other
    other = project.shader(*flags).replace("k{N}", f"k{{N}}.{extension}")
    w.write("m.yaml", f"shaders: [{{{project.shader()}}}, {{{other}}}]")
    w.ok("shaderd-client", *BUILD)
    assert w.read("out/k1.spv") == project.module(1)
    assert w.read(f"out/k1.{extension}") == project.plain(*project.flags, *flags, "-DN=1")


def test_a_recorded_build_is_replayed_and_imported(w, project):
    (w.dir / "made").mkdir()
    targets = [(project.spirv, "spv"), project.other]
    for n, (flags, extension) in enumerate(targets * 2):
        call = [
            project.source,
            *project.flags,
            *real_flags(flags),
            f"-DN={n}",
            "-DN=9",
            "-Isrc",
            project.output,
        ]
        program = project.program.name
        w.ok(
            "shaderd-client", program, *call, f"made/k{n}.{extension}", env={"SHADERD_RECORD": "c"}
        )
    made = w.files("made")
    for name in made:
        (w.dir / "made" / name).unlink()
    w.ok("shaderd-client", "build", "--commands", "c")
    assert w.files("made") == made
    w.write("m.yaml", w.ok("shaderd-client", "import", "c"))
    w.ok("shaderd-client", *BUILD)
    assert {name: w.read(f"out/{name}") for name in made} == made


def test_the_listed_commands_run_as_they_stand(w, project):
    (w.dir / "out").mkdir()
    w.write("calls", w.ok("shaderd-client", *BUILD, "--list-commands"))
    w.ok("shaderd-client", "build", "--commands", "calls")
    assert w.read("out/k1.spv") == project.module(1)


def test_watch_sees_a_header_change(w, project):
    w.start("shaderd-client", *BUILD, "--watch")
    module = w.dir / "out/k1.spv"
    wait_until(module.exists)
    project.set_base(80000)
    expected = project.module(1)
    wait_until(lambda: module.read_bytes() == expected)


def test_an_error_has_its_file_and_line(w, project):
    w.write(project.header[0], "\n\nstatic const uint broken = missing;\n")
    message = w.report(*BUILD)["messages"][0]
    assert (message["line"], message["severity"]) == (3, "error")
    assert message["file"].endswith(project.header[0])


ENTRY_POINTS = """
compiler: slang
defines: {N: 1}
shaders:
  - source: src/*.slang
    name: "{stem}.{entry:ext}"
    axes: {entry: entry_points}
    when: [{match: {entry: shade}, defines: {N: 2}}]
"""


def test_entry_points_are_an_axis(w, slang):
    w.write("src/sky.slang", '[shader("vertex")] float4 main() : SV_Position { return N; }')
    w.write("m.yaml", ENTRY_POINTS)
    variants = w.report(*BUILD)["variants"]
    assert [(variant["name"], variant["axes"]["entry"]) for variant in variants] == [
        ("lit.vert", "vertexMain"),
        ("lit.frag", "shade"),
        ("lit.comp", "sum"),
        ("sky.vert", "main"),
    ]
    for name, flags in {
        "vert": ["-entry", "vertexMain", "-DN=1"],
        "frag": ["-entry", "shade", "-DN=2"],
        "comp": [*slang.flags, "-DN=1"],
    }.items():
        assert w.read(f"out/lit.{name}.spv") == slang.plain(*flags, *slang.spirv)
