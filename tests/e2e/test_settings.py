"""The config file, and the choice of a compiler."""

import pytest
from world import ROOT

SOURCE = "#version 330\nvoid main() {}\n"


@pytest.mark.parametrize(
    "line, value",
    [
        ("max_size = 2 GiB  # half of the disk", "2 GiB"),
        ("jobs = 3#at most", "3"),
        ("toolchain = builtin #faster", "builtin"),
        ("toolchain = # none", "auto"),
        ('record = "/a # b"\t# "calls"', "/a # b"),
        ("record = /c#/disk #2/my #dir/log # calls", "/c#/disk #2/my #dir/log"),
        ("record = #log", "#log"),
        ("remote = redis://me:a#b@127.0.0.1:1 # ours", "redis://***@127.0.0.1:1"),
    ],
)
def test_a_comment_may_follow_a_value(w, line, value):
    w.write("config/shaderd/config", f"{line}\r\n")
    report = w.report("config", env={"XDG_CONFIG_HOME": w.dir / "config"})
    assert report["settings"]["SHADERD_" + line.split()[0].upper()]["value"] == value


@pytest.mark.parametrize("wrapper, name", [("glslc", "glslc"), ("glslang", "glslangValidator")])
def test_the_sdks_compiler_comes_before_the_one_on_path(w, wrapper, name):
    w.script(f"the sdk/bin/{name}", "echo from the SDK")
    sdk = {"VULKAN_SDK": w.dir / "the sdk"}
    assert w.ok(f"shaderd-{wrapper}", "--version", env=sdk) == b"from the SDK\n"

    on_path = w.ok(name, "--version")
    (w.dir / name).symlink_to(w.build / f"bin/shaderd-{wrapper}")
    assert w.ok(f"./{name}", "--version", env=sdk) == on_path
    assert w.ok("shaderd-client", name, "--version", env=sdk) == on_path
    assert w.ok(f"shaderd-{wrapper}", "--version", env={"VULKAN_SDK": w.dir}) == on_path


def test_a_toolchain_that_cannot_be_honoured_is_an_error(w):
    w.write("a.vert", SOURCE)
    assert "leave one out" in w.fails("shaderd-client", "--toolchain=builtin", "glslc", "a.vert")
    w.env["SHADERD_TOOLCHAIN"] = "glslangValidator"
    probe = ["probe", "a.vert", "--target-env=vulkan1.1"]
    for command in (["build", ROOT / "shaders/shaders.yaml", "--list"], probe):
        assert "is a glslang" in w.fails("shaderd-client", *command)
    assert "glslang" in w.report("toolchain")["toolchain"]


@pytest.mark.parametrize("toolchain", ["glslangValidator", "builtin"])
def test_both_wrappers_work_under_one_setting(w, toolchain):
    w.write("a.vert", SOURCE)
    w.env["SHADERD_TOOLCHAIN"] = toolchain
    w.assert_same(["shaderd-glslc"], "glslc", "a.vert", times=1)
    w.assert_same(["shaderd-glslang"], "glslangValidator", "-V", "a.vert", "-o", "a.spv", times=1)
