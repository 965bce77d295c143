"""The steps of `then`, compared with the tools run by hand."""

import shutil

import pytest
from world import ROOT, holds, need, shader

BUILD = ["build", "m.yaml", "-o", "out"]
MSL, ES = ["--msl", "--msl-version", "20100"], ["--es", "--version", "310"]
MANIFEST = f"""
then: [{{tool: spirv-opt, flags: [-O]}}]
shaders:
  - source: a.comp
    axes: {{N: [1, 2], UNUSED: [1, 2]}}
    then:
      - {{tool: spirv-cross, flags: {MSL}, output: "{{name}}.metal"}}
      - {{tool: spirv-opt, flags: [--strip-debug], output: "small/{{stem}}{{N}}{{UNUSED}}.spv"}}
    when: [{{match: {{N: 2}}, then: [{{tool: spirv-cross, flags: {ES}, output: "{{name}}.glsl"}}]}}]
"""


@pytest.fixture(autouse=True)
def project(w):
    for tool in "spirv-opt", "spirv-cross":
        (w.dir / "tools").mkdir(exist_ok=True)
        (w.dir / "tools" / tool).symlink_to(need(tool))
    w.env["PATH"] = f"{w.dir}/tools:{w.env['PATH']}"
    w.write("a.comp", shader("f(70000) + N", "uint f(uint x) { return x; }"))
    w.write("m.yaml", MANIFEST)


def optimized(w, module, *flags):
    w.write("by hand.spv", module)
    return w.ok("spirv-opt", *flags, "by hand.spv", "-o", "-")


def crossed(w, module, flags):
    w.write("by hand.spv", module)
    return w.ok("spirv-cross", "by hand.spv", *flags)


def built(w):
    return {name: data for name, data in w.files("out").items() if not name.startswith(".")}


def test_every_file_is_that_of_the_tools_run_by_hand(w):
    expected = {}
    for n in 1, 2:
        module = optimized(w, w.reference("a.comp", f"-DN={n}"), "-O")
        assert holds(module, 70000 + n)
        for unused in 1, 2:
            expected[f"a_{n}_{unused}.spv"] = module
            expected[f"a_{n}_{unused}.metal"] = crossed(w, module, MSL)
            expected[f"small/a{n}{unused}.spv"] = optimized(w, module, "--strip-debug")
            if n == 2:
                expected[f"a_{n}_{unused}.glsl"] = crossed(w, module, ES)
    for options in [], ["--no-cache"]:
        shutil.rmtree(w.dir / "out", ignore_errors=True)
        w.ok("shaderd-client", *BUILD, *options)
        assert built(w) == expected


def runs(w):
    """How many compiles and steps have really run."""
    return w.counts("misses")[0]


def test_a_step_runs_once_for_equal_modules_and_never_for_an_unchanged_one(w):
    w.env["SHADERD_DEDUPE"] = "off"
    assert w.report(*BUILD)["compiled"] == 4
    compiles, steps = 4, 2 * 3 + 1
    assert runs(w) == compiles + steps
    assert w.report(*BUILD)["cached"] == 4 and runs(w) == compiles + steps
    w.write("a.comp", w.read("a.comp") + b"// The modules stay the same.\n")
    assert w.report(*BUILD)["written"] == 0 and runs(w) == 2 * compiles + steps


def test_a_file_goes_when_its_step_does(w):
    w.ok("shaderd-client", *BUILD)
    w.write("m.yaml", MANIFEST.partition("    then:")[0])
    w.ok("shaderd-client", *BUILD)
    assert all(name.startswith("a_") and name.endswith(".spv") for name in built(w))


def test_a_step_that_fails_replaces_nothing_and_is_named(w):
    w.ok("shaderd-client", *BUILD)
    before = w.files("out")
    w.write("m.yaml", MANIFEST.replace("--strip-debug", "--no-such-pass").replace("-O", "-Os"))
    error = w.fails("shaderd-client", *BUILD)
    assert "a.comp: the step `spirv-opt --no-such-pass` failed" in error and "4 variants" in error
    assert "Unknown flag '--no-such-pass'" in error and w.files("out") == before
    (message,) = w.report(*BUILD)["messages"]
    assert (message["file"], message["severity"]) == ("a.comp", "error")


def test_a_missing_tool_is_named_before_anything_compiles(w):
    (w.dir / "tools/spirv-cross").unlink()
    env = {"PATH": f"{w.dir}/tools:{w.build}/bin", "SHADERD_TOOLCHAIN": "builtin"}
    error = w.fails("shaderd-client", *BUILD, env=env)
    assert error.startswith("m.yaml:4: there is no spirv-cross on PATH")


def test_the_c_api_runs_the_same_steps(w):
    w.ok("shaderd-client", *BUILD)
    done = w.run(w.build / "tests/api-client", "open=m.yaml", "name=a_2_1")
    names = ["a_2_1.metal", "small/a21.spv", "a_2_1.glsl"]
    files = b"".join(f"\nfile {name}\n".encode() + w.read(f"out/{name}") for name in names)
    assert (done.stdout, done.stderr) == (w.read("out/a_2_1.spv") + files, b"cached\n")


def test_a_recorded_build_with_a_tool_is_replayed_and_its_import_says_what_is_left(w):
    record = {"SHADERD_RECORD": "calls"}
    w.ok("shaderd-glslc", "-DN=1", "a.comp", "-o", "raw.spv", env=record)
    w.ok("shaderd-client", "spirv-opt", "-O", "raw.spv", "-o", "done.spv", env=record)
    w.write("a.comp", shader("80000"))
    w.ok("shaderd-client", "build", "--commands", "calls")
    assert w.read("done.spv") == optimized(w, w.reference("a.comp"), "-O")
    assert "calls:2: left out: add this call" in w.fails("shaderd-client", "import", "calls")


def test_the_example_set_goes_through_both_tools(w):
    """Every twentieth variant is compared, so that the test stays quick."""
    steps = f"""then:
- {{tool: spirv-opt, flags: [-O]}}
- {{tool: spirv-cross, flags: {MSL}, output: "{{name}}.metal"}}
- {{tool: spirv-cross, flags: {ES + ["--vulkan-semantics"]}, output: "{{name}}.glsl"}}"""
    shutil.copytree(ROOT / "shaders", w.dir / "set")
    w.write("m.yaml", f"include: set/shaders.yaml\n{steps}")
    names = w.ok("shaderd-client", *BUILD, "--disable=coopmat", "--list").decode().split()[::20]
    options = ["--disable=coopmat", *(f"--only={name}" for name in names)]
    w.ok("shaderd-client", *BUILD, *options)
    w.ok("shaderd-client", "build", "set/shaders.yaml", "-o", "plain", *options)
    assert len(names) > 10
    for name in names:
        module = optimized(w, w.read(f"plain/{name}.spv"), "-O")
        assert w.read(f"out/{name}.spv") == module
        assert w.read(f"out/{name}.metal") == crossed(w, module, MSL)
        assert w.read(f"out/{name}.glsl") == crossed(w, module, [*ES, "--vulkan-semantics"])
