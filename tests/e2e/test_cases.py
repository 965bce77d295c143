"""The shaders in tests/cases, each of which shows a kind of fault."""

import pytest
from toolchains import copy_thin_glslc, library_with_glslang
from world import shader

pytestmark = pytest.mark.usefixtures("cases")

STRICT = {"SHADERD_VALIDATE": "strict"}
VULKAN_1_2 = "--target-env=vulkan1.2"
VULKAN_1_3 = "--target-env=vulkan1.3"


@pytest.fixture(params=["old", "new"])
def compilers(request):
    """A wrapper that runs resident, and the real compiler that it stands for."""
    if request.param == "old":
        return ["shaderd-glslc"], "glslc"
    new = request.getfixturevalue("new_glslc")
    return ["shaderd-client", new], new


def test_a_missing_extension_is_recorded_and_replayed(w):
    _, _, errors, _ = w.assert_same(["shaderd-glslc"], "glslc", "unknown-extension.comp")
    assert b"extension not supported: GL_EXT_no_such_thing" in errors
    assert w.counts("misses", "failure_hits") == (1, 1)
    (failure,) = w.report("failures")["failures"]
    assert (failure["kind"], failure["count"]) == ("compile error", 2)
    assert w.run("sh", "-c", failure["command"]).stderr == errors


def test_one_toolchain_never_answers_for_another(w):
    other = copy_thin_glslc(w, w.base / "sdk")
    library = library_with_glslang(w.base / "sdk/lib")
    library.write_bytes(
        library.read_bytes().replace(b"GL_EXT_debug_printf", b"GL_EXT_debug_printg")
    )
    w.write("a.comp", shader(before="#extension GL_EXT_debug_printf : require"))
    w.compile("a.comp", env={"LD_LIBRARY_PATH": None})
    assert "extension not supported" in w.fails("shaderd-client", other, "a.comp")


def test_the_optimizers_rejection_keeps_its_words(w):
    flags = ["-O", "-g", VULKAN_1_2]
    # Only older optimizers reject the first shader, and all of them reject the second.
    w.assert_same(["shaderd-glslc"], "glslc", "optimizer-rejects.comp", *flags)
    _, _, errors, _ = w.assert_same(["shaderd-glslc"], "glslc", "invalid-module.comp", *flags)
    assert b"failed to optimize" in errors
    assert w.report("probe", "invalid-module.comp", *flags)["failed_step"] == "optimizer"
    assert w.run("shaderd-client", "probe", "invalid-module.comp", *flags).returncode == 1


def test_newer_spirv_is_valid_but_cannot_be_optimized(w, compilers):
    arguments = ["newer-spirv.comp", "--target-env=vulkan1.1", "--target-spv=spv1.4"]
    assert w.assert_same(*compilers, *arguments)[0] == 0
    assert w.assert_same(*compilers, *arguments, "-O")[0] == 1
    w.ok(*compilers[0], *arguments, env=STRICT)


def test_an_invalid_module_fails_only_under_strict_validation(w, compilers):
    assert w.assert_same(*compilers, "invalid-module.comp", VULKAN_1_2)[0] == 0
    for _ in range(2):
        assert "UConvert" in w.fails(*compilers[0], "invalid-module.comp", VULKAN_1_2, env=STRICT)
    assert not (w.dir / "a.spv").exists()
    assert w.report("probe", "invalid-module.comp", VULKAN_1_2)["failed_step"] == "validator"


def test_scalar_layout_is_valid(w):
    w.compile("scalar-layout.comp", VULKAN_1_2, env=STRICT)
    assert w.counts("not_validated") == (0,)


def test_a_module_newer_than_the_validator_is_not_invalid(w):
    w.ok("shaderd-glslc", "newer-than-validator.comp", VULKAN_1_3, env=STRICT)
    assert w.counts("not_validated") == (1,)
    assert w.report("inspect", "a.spv")["validity"] == "not validated"


def test_a_result_does_not_depend_on_earlier_compiles(w, compilers):
    wrapper, real = compilers
    w.env.update(SHADERD_JOBS=1, SHADERD_RECACHE=1)
    expected = w.reference("half-zero.comp", VULKAN_1_2, compiler=real)
    for size in range(1, 6):
        w.write("dirt.comp", shader(" + ".join(["uint(-1.0e38 * b)"] * size * 40)))
        w.ok(*wrapper, "dirt.comp", "-O")
        assert w.ok(*wrapper, "half-zero.comp", VULKAN_1_2, "-o", "-") == expected


def test_a_crash_names_its_signal_and_is_never_replayed(w, wrapper):
    for _ in range(2):
        assert "SIGSEGV" in w.fails(*wrapper, "empty-braces.comp")
    assert w.counts("hits", "misses") == (0, 2)
    assert w.report("failures")["failures"][0]["kind"] == "crash"


def test_a_slow_compile_is_stopped_at_the_time_limit(w, wrapper):
    errors = w.fails(*wrapper, "slow-optimizer.comp", "-O", env={"SHADERD_TIMEOUT": "0.5"})
    assert "time limit of 0.5 s (SHADERD_TIMEOUT)" in errors
    assert w.report("failures")["failures"][0]["kind"] == "limit"
    assert w.counts("entries") == (0,)


def test_a_large_compile_is_stopped_at_the_memory_limit(w, wrapper):
    errors = w.fails(*wrapper, "slow-optimizer.comp", "-O", env={"SHADERD_MAX_MEMORY": "10M"})
    assert "memory limit of 10 MiB (SHADERD_MAX_MEMORY)" in errors


def test_an_include_cycle_shows_its_chain(w, wrapper):
    errors = w.fails(*wrapper, "s.comp", cwd="include-cycle")
    assert "limit of 200: s.comp -> light.glsl -> surface.glsl -> light.glsl" in errors


def test_a_wrong_entry_point_warns_on_hits_and_fails_when_strict(w, compilers):
    arguments = ["-x", "hlsl", "-fshader-stage=compute", "wrong-entry.hlsl"]
    assert b"Entry point not found" in w.assert_same(*compilers, *arguments)[2]
    assert "entry point was not found" in w.fails(*compilers[0], *arguments, env=STRICT)


def test_a_request_past_the_size_limit_is_refused(w):
    with open(w.write("huge.h", ""), "wb") as huge:
        huge.truncate(65 << 20)
    w.write("a.comp", shader(before='#include "huge.h"'))
    assert "64 MiB: huge.h" in w.fails("shaderd-glslc", "a.comp")
    assert "64 MiB" in w.fails("shaderd-glslc", "-fshader-stage=comp", "huge.h")
