"""probe, inspect, explain, config, and the command line itself."""

import re
from pathlib import Path

import pytest
from world import ROOT, need, shader

PROBES = sorted((ROOT / "shaders/probes").iterdir())


@pytest.mark.parametrize("is_newer", [False, True])
def test_a_probe_passes_if_the_compiler_knows_its_extension(w, is_newer):
    glslc = w.env["SHADERD_TOOLCHAIN"] = need("glslc", newer=is_newer)
    for path in PROBES:
        real = w.run(glslc, "--target-env=vulkan1.3", path, "-o", "/dev/null")
        assert real.returncode == 0 or b"extension not supported" in real.stderr
        done = w.run("shaderd-client", "probe", path.stem)
        assert (done.returncode, b": yes" in done.stdout) == (real.returncode, not real.returncode)


def test_a_probe_says_whether_the_headers_know_the_extension(w):
    report = w.report("probe", "GL_EXT_no_such_thing")
    assert report["failed_step"] == "front end" and not report["headers_know"]
    assert w.report("probe", "GL_EXT_mesh_shader")["headers_know"]
    known = b"VK_KHR_cooperative_matrix" in Path("/usr/include/vulkan/vulkan_core.h").read_bytes()
    assert w.report("probe", "GL_KHR_cooperative_matrix")["headers_know"] == known


def test_a_probe_uses_the_callers_flags(w):
    assert (
        w.run("shaderd-client", "probe", "GL_EXT_ray_tracing", "--target-env=vulkan1.0").returncode
        == 1
    )


def test_a_probe_says_what_it_could_not_do(w, cases):
    assert b"Only its name was tried" in w.ok(
        "shaderd-client", "probe", "GL_EXT_scalar_block_layout"
    )
    for arguments in (["empty-braces.comp"], ["absent.comp"], ["GL_EXT_ray_query", "--fast"]):
        assert w.run("shaderd-client", "probe", *arguments).returncode == 2


def test_inspect_names_what_a_module_needs(w, cases):
    w.ok("shaderd-glslc", ROOT / "shaders/probes/GL_EXT_ray_query.comp", "--target-env=vulkan1.2")
    report = w.report("inspect", "a.spv")
    assert report["entry_points"] == [{"name": "main", "stage": "GLCompute"}]
    assert (report["validity"], report["vulkan_version"]) == ("valid", "1.2")
    assert (report["extensions"], report["features"]) == (["VK_KHR_ray_query"], ["rayQuery"])
    w.ok("shaderd-glslc", "invalid-module.comp", "--target-env=vulkan1.2")
    assert b"invalid: " in w.run("shaderd-client", "inspect", "a.spv").stdout
    assert "not a SPIR-V module" in w.fails("shaderd-client", "inspect", "invalid-module.comp")


def test_explain_names_what_changed(w):
    def why(*flags):
        w.ok("shaderd-glslc", "a.comp", "-Iinc", *flags)
        return [change["text"] for change in w.report("explain")["misses"][0]["changes"]]

    w.write("a.comp", shader("V", '#include "h.h"'))
    w.write("inc/h.h", "\n")
    assert why("-DV=1") == []
    assert why("-DV=2") == ["define V changed from '1' to '2'"]
    assert why("-DV=2", "-O") == ["flag -O added"]
    w.write("inc/h.h", "struct Edited { int a; };\n")
    assert why("-DV=2", "-O") == ["file inc/h.h changed"]
    w.write("h.h", "struct Shadows { int a; };\n")
    assert why("-DV=2", "-O") == ["file h.h changed (it was inc/h.h)"]
    assert b"file h.h changed" in w.ok("shaderd-client", "explain")


def test_reports_survive_names_that_are_not_utf8(w):
    w.write("caf\udce9.comp", shader("nothing"))
    w.fails("shaderd-glslc", "caf\udce9.comp")
    assert w.report("failures")["failures"][0]["source"] == "caf\ufffd.comp"


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_flag_beats_the_environment_which_beats_the_file(w, end):
    w.write(
        "../home/.config/shaderd/config",
        end.join(["\ufeff# mine", "max_size = 1G", "jobs=3", "timeout = 5"]),
    )
    w.env.update(SHADERD_JOBS=4, SHADERD_TIMEOUT=6, SHADERD_REMOTE_TOKEN="s3cret")
    settings = w.report("config", "--timeout=7")["settings"]
    rows = [settings[f"SHADERD_{name}"] for name in ("MAX_SIZE", "JOBS", "TIMEOUT")]
    assert [(row["value"], row["source"]) for row in rows] == [
        ("1G", "config file"),
        ("4", "environment"),
        ("7", "flag"),
    ]
    assert b"s3cret" not in w.ok("shaderd-client", "config")


def test_a_running_daemon_takes_a_setting_or_is_reported(w):
    w.compile(w.write("a.comp", shader()), env={"SHADERD_JOBS": 37})
    assert w.report("status")["job_limit"] == 37
    assert w.report("config")["settings"]["SHADERD_JOBS"]["daemon_value"] == "37"


def test_mistakes_get_the_nearest_right_name(w):
    assert "did you mean 'stats'" in w.fails("shaderd-client", "stat")
    assert "did you mean '--keep-going'" in w.fails("shaderd-client", "build", "--keep-goin")
    assert "did you mean '--listen'" in w.fails("shaderd", "--listn")
    done = w.run("shaderd-client", "config", env={"SHADERD_MAXSIZE": "1G"})
    assert b"did you mean 'SHADERD_MAX_SIZE'" in done.stderr
    assert "SHADERD_MAX_SIZE" in w.fails("shaderd-glslc", "a.comp", env={"SHADERD_MAX_SIZE": "big"})


def test_only_verbose_logs_to_the_client(w):
    w.write("a.comp", shader())
    w.compile("a.comp", env={"SHADERD_MAXSIZE": "1G"})
    assert (
        b"a.comp: success, hit"
        in w.run("shaderd-glslc", "a.comp", env={"SHADERD_VERBOSE": 1}).stderr
    )


def commands_of(w):
    listing = w.ok("shaderd-client", "--help").decode().split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_the_manual_has_every_command_option_and_setting(w):
    manual = "".join(page.read_text() for page in (ROOT / "docs/man").iterdir()).replace("\\-", "-")
    helps = [w.ok("shaderd-client", command, "--help") for command in commands_of(w)]
    assert all(b"Examples:\n  " in text for text in helps)
    text = b"".join([*helps, w.ok("shaderd", "--help"), w.ok("shaderd-client", "--help")]).decode()
    names = {
        *commands_of(w),
        *re.findall(r"^  (-[-a-z]+)", text, re.M),
        *re.findall(r"SHADERD_\w+", text),
    }
    assert [name for name in names if name not in manual] == []
    settings = (ROOT / "docs/settings.md").read_text()
    assert [name for name in re.findall(r"SHADERD_\w+", text) if name not in settings] == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("shaderd-client st", "stats status stop"),
        ("shaderd-client build --e", "--embed"),
        ("shaderd --li", "--listen"),
    ],
)
def test_bash_completes(w, line, expected):
    script = f"""source {ROOT}/contrib/completions/shaderd.bash
        COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _shaderd "${{COMP_WORDS[0]}}" "${{COMP_WORDS[-1]}}"; echo "${{COMPREPLY[@]}}" """
    assert w.ok("bash", "-c", script).decode().strip() == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [("shaderd-client st", "stats:hit rate"), ("shaderd-client build --e", "--embed:also")],
)
def test_zsh_completes(w, line, expected):
    script = f"""words=({line}); CURRENT=$#words; PREFIX=$words[-1]
        _describe() {{ print -l -- ${{(P)2}} }}
        () {{ source {ROOT}/contrib/completions/shaderd.zsh }}"""
    assert expected in w.ok(need("zsh"), "-fc", script).decode()
