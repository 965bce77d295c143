"""What a build says of its variants and its probes."""

import pytest
from servers import start_redis
from world import shader

BUILD = ["build", "m.yaml", "-o", "out"]


def test_json_gives_each_variant_and_the_unused_axes(w):
    w.write("a.comp", shader("N"))
    w.write("m.yaml", "shaders:\n  - {source: a.comp, axes: {N: [1, 2], IDLE: [0, 1], ONE: [0]}}")
    report = w.report(*BUILD, "--dedupe", "off")
    for variant in report["variants"]:
        assert variant["size"] == len(w.read(f"out/{variant['name']}.spv"))
        assert (variant["outcome"], variant["changed"]) == ("compiled", True)
        assert variant["milliseconds"] > 0 and variant["compile_milliseconds"] > 0
    assert [(axis["axis"], axis["line"]) for axis in report["unused_axes"]] == [("IDLE", 2)]

    (w.dir / "out/a_2_0_0.spv").unlink()
    variants = w.report(*BUILD)["variants"]
    assert {variant["outcome"] for variant in variants} == {"cached"}
    assert [variant["name"] for variant in variants if variant["changed"]] == ["a_2_0_0"]

    lines = w.ok("shaderd-client", *BUILD, "--slowest=2", "--unused-axes").decode().splitlines()
    slowest = max(variants, key=lambda variant: variant["compile_milliseconds"])
    assert len(lines) == 5 and lines[2].endswith(slowest["name"])
    assert lines[4].startswith("m.yaml:2: the axis 'IDLE' makes no difference")

    w.write("m.yaml", "shaders: [{source: a.comp, axes: {N: [3, x]}}]")
    outcomes = [(each["outcome"], each["changed"]) for each in w.report(*BUILD)["variants"]]
    assert outcomes == [("compiled", False), ("failed", False)]


def test_probes_are_no_failures_and_no_requests(w):
    w.write("a.comp", shader())
    w.write("m.yaml", "features: {coop: GL_EXT_no_such_thing}\nshaders: [{source: a.comp}]")
    for options in ([], ["--list"]):
        assert not w.report(*BUILD, *options)["features"][0]["available"]
        assert w.counts("requests", "failures", "failure_hits") == (1, 0, 0)
    assert b"no_such_thing" not in w.ok("shaderd-client", "failures")


def test_a_feature_that_no_variant_requires_is_probed_with_the_manifests_flags(w):
    w.write("a.comp", shader())
    features = "features: {subgroups: GL_KHR_shader_subgroup_basic}\n"
    flags = "flags: [--target-env=vulkan1.2]"
    for text, options, is_available in [
        ("shaders: [{source: a.comp}]", [], False),
        ("shaders: [{source: a.comp}]", ["--flag=--target-env=vulkan1.2"], True),
        (f"{flags}\nshaders: [{{source: a.comp}}]", [], True),
        (f"shaders: [{{source: a.comp, name: b}}, {{source: a.comp, {flags}}}]", [], True),
    ]:
        w.write("m.yaml", features + text)
        assert w.report(*BUILD, "--list", *options)["features"][0]["available"] == is_available


def test_axes_that_matter_under_a_condition_and_equal_values_are_found(w):
    w.write("a.comp", shader("(LIT == 0 ? 0 : 10 + SHADOW) + 100 * min(QUALITY, 2)"))
    axes = "{LIT: [0, 1], SHADOW: [0, 1], QUALITY: [1, 2, 3]}"
    w.write("m.yaml", f"shaders:\n  - {{source: a.comp, axes: {axes}}}")
    report = w.report(*BUILD)
    assert report["distinct_modules"] == len({p.read_bytes() for p in w.dir.glob("out/*.spv")}) == 6
    where = {"source": "a.comp", "manifest": "m.yaml", "line": 2}
    assert report["unused_axes"] == []
    assert report["conditional_axes"] == [
        {"axis": "SHADOW", **where, "when_axis": "LIT", "when_values": ["0"]}
    ]
    assert report["equal_values"] == [{"axis": "QUALITY", **where, "values": ["2", "3"]}]

    summary, *findings = w.ok("shaderd-client", *BUILD, "--unused-axes").decode().splitlines()
    assert summary.startswith("12 variants") and summary.endswith("; 6 distinct modules")
    assert findings == [
        "m.yaml:2: the axis 'SHADOW' makes no difference when LIT=0, in the modules of a.comp",
        "m.yaml:2: QUALITY=2 and QUALITY=3 give the same modules of a.comp",
    ]

    # A value is not called equal to another on the strength of only some of its variants.
    axes = "{LIT: [0, 1], QUALITY: [2], SHADOW: [0, 1, 2]}, exclude: [{LIT: 1, SHADOW: 2}]"
    w.write("m.yaml", f"shaders: [{{source: a.comp, axes: {axes}}}]")
    assert w.report(*BUILD)["equal_values"] == []


def test_a_file_of_commands_counts_its_distinct_modules(w):
    w.write("a.comp", shader("N"))
    w.write("calls", "".join(f"a.comp -DN={n % 2} -DIDLE={n} -o {n}.spv\n" for n in range(3)))
    assert w.report("build", "--commands", "calls")["distinct_modules"] == 2


def compile_times(w, outcome, **options):
    variants = w.report(*BUILD, **options)["variants"]
    assert {variant["outcome"] for variant in variants} == {outcome}
    return {variant["name"]: variant["compile_milliseconds"] for variant in variants}


@pytest.mark.linux
def test_a_hit_gives_the_time_of_its_compile_without_the_start_up(w):
    w.env.update(start_redis(w), SHADERD_JOBS=1, SHADERD_VALIDATE="off")
    w.env["SHADERD_TOOLCHAIN"] = "builtin"
    loop = "0; [[unroll]] for (int i = 0; i < N; i++) b += uint(sin(b * i))"
    w.write("a.comp", shader(loop, "#extension GL_EXT_control_flow_attributes : require"))
    w.write("m.yaml", "{flags: [-O], shaders: [{source: a.comp, axes: {N: [1, 2, 200]}}]}")
    cold = compile_times(w, "compiled")
    assert min(cold.values()) > 0 and max(cold, key=cold.get) == "a_200"
    assert compile_times(w, "cached") == cold
    assert w.ok("shaderd-client", *BUILD, "--slowest=1").endswith(b" a_200\n")

    # A hit saves a whole run, which for the worker's first and tiny variant is mostly start-up.
    w.ok("shaderd-client", "stats", "--zero")
    w.ok("shaderd-client", *BUILD, "--only=a_1")
    assert cold["a_1"] * 1000 < w.counts("saved_microseconds")[0] / 2

    w.stop()
    w.env["SHADERD_DIR"] = w.base / "another machine"
    w.hold_slot(w.env)
    assert compile_times(w, "cached") == cold and w.counts("remote_hits") == (3,)
