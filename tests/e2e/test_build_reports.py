"""What a build says of its variants and its probes."""

from world import shader

BUILD = ["build", "m.yaml", "-o", "out"]


def test_json_gives_each_variant_and_the_unused_axes(w):
    w.write("a.comp", shader("N"))
    w.write("m.yaml", "shaders:\n  - {source: a.comp, axes: {N: [1, 2], IDLE: [0, 1], ONE: [0]}}")
    report = w.report(*BUILD)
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
    w.write("m.yaml", "features: {coop: GL_KHR_cooperative_matrix}\nshaders: [{source: a.comp}]")
    for options in ([], ["--list"]):
        assert not w.report(*BUILD, *options)["features"][0]["available"]
        assert w.counts("requests", "failures", "failure_hits") == (1, 0, 0)
    assert b"cooperative" not in w.ok("shaderd-client", "failures")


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
