"""shaderd-dxc gives the real DXC's files, messages and status. These tests need TEST_DXC."""

import shlex
import shutil

import pytest
from world import ROOT, holds, need

PROFILE = ["-T", "cs_6_0"]
CHAIN = [*PROFILE, "-Ione", "-Itwo", "src/chain.hlsl"]
# ShaderMake makes these two lines for DXIL with --PDB, and for SPIR-V.
SHADERMAKE = "-nologo -Fo out/a.bin -T cs_6_5 -E main -D VALUE=3 -I one -O3 -enable-16bit-types -WX"
SHIFTS = " ".join(f"-fvk-{r}-shift {n}00 {s}" for s in range(8) for n, r in enumerate("stbu", 1))
CACHED = [
    "-Fo a.dxil",
    "-spirv -Fo a.spv",
    "-spirv -Fh a.h -Fc a.txt",
    "/Foa.dxil /Fh a.h /Fc a.txt /DVALUE=7 /Zpr",
    "-Fh a.h -Vn name -T lib_6_3",
    "-Fh a.h -T lib_6_3",
    "-Fo a.dxil -Fre a.reflection -Frs a.signature -Fsh a.hash",
    "-Fo a.dxil -Zi",
    "-Fo a.dxil -DVALUE=1.5 -no-warnings",
    "-Fo a.dxil /Zi /DA -Qembed_debug -D B=é -Fc a.txt",
    "-Fo a.dxil -Zi -Fd a.pdb",
    "-Fo a.dxil -Zs -Fd out/",
    "-Fo a.spv -spirv -fspv-debug=vulkan-with-source -fspv-target-env=vulkan1.3",
    "-Fo a.bin -fcgl",
    "-Fo a.dxil -DVALUE=1 -DVALUE=2",
    "-Fo a.dxil -DVALUE=1.5",
    "-Fo a.dxil -T cs_5_0",
    "-Fo a.dxil -Vi",
    "-Fo a.dxil -extractrootsignature",
    "",
    "-spirv '' -Cc",
    "-P -Fi a.i",
    "-P",
    "-M -Fo 'a b.dxil'",
    "-MD -MF a.rule -Fo a.dxil",
    "-MD",
    f"{SHADERMAKE} -all_resources_bound -Zpr -HV 2021 -Zi -Zsb -Qstrip_reflect -Fd out/",
    f"{SHADERMAKE} -spirv -fspv-target-env=vulkan1.3 -fspv-extension=KHR {SHIFTS}",
]
UNTOUCHED = [
    "--version",
    "-Fo a.dxil -no-such-option",
    "-Fo a.dxil -Fe a.log -DVALUE=1.5",
    "-Fo a.dxil -Fo b.dxil",
    "-Fo a.dxil -Fd a.pdb",
    "-Fo a.dxil -Vn name",
    "-Fo a.dxil -setprivate src/plain.hlsl",
    "-Fo a.dxil -external no.so -external-fn Create",
    "-Fo missing/a.dxil",
    "-Fo a.dxil -Zi -Fd missing/",
    "-Fo a.spv -spirv -Frs a.signature",
    "-Fo a.dxil @options",
    "-Fo a.dxil -DVALUE=sizeof(__DATE__)",
    "-Fo -",
    "-P '-DVALUE=\"' -D 1",
]


@pytest.fixture(autouse=True)
def sources(w, dxc):
    shutil.copytree(ROOT / "tests/fixtures/dxc", w.dir, dirs_exist_ok=True)
    (w.dir / "out").mkdir()


def assert_same(w, *arguments, **options):
    return w.assert_same(["shaderd-dxc"], "dxc", *arguments, **options)


def limitation(w, compiler="dxc"):
    return w.report("toolchain", "--toolchain", compiler)["limitation"]


def start_worker(w, wrapper=("shaderd-dxc",)):
    """The executable takes a compiler's first miss, and a worker takes those that follow."""
    w.ok(*wrapper, *PROFILE, "src/plain.hlsl", "-DVALUE=99", "-Fo", "/dev/null")


def runs_executable(w, *arguments):
    log = w.base / "strace"
    w.ok(need("strace"), "-fo", log, "-e", "trace=execve", "shaderd-dxc", *arguments)
    return log.read_text().count("execve(") > 1


@pytest.mark.parametrize("resident", ["auto", "off"])
def test_every_kind_of_output_is_cached(w, resident):
    w.env["SHADERD_RESIDENT"] = resident
    start_worker(w)
    for count, line in enumerate(CACHED, 1):
        status = assert_same(w, *PROFILE, "src/plain.hlsl", *shlex.split(line))[0]
        assert (status, *w.counts("passthrough")) == (0, 0), line
        assert w.counts("hits")[0] >= count, line
        assert (limitation(w) is None) == (resident == "auto"), line


def test_what_is_not_understood_runs_untouched(w):
    for count, line in enumerate(UNTOUCHED, 1):
        assert_same(w, *PROFILE, "src/plain.hlsl", *shlex.split(line), times=1)
        assert w.counts("passthrough", "hits") == (count, 0), line


def test_a_variable_that_loads_another_library_turns_the_cache_off(w):
    w.env["DXC_DXIL_DLL_PATH"] = "/nonexistent/libdxil.so"
    assert_same(w, *CHAIN, "-Fo", "a.dxil")
    assert w.counts("passthrough") == (2,)


def test_a_failure_is_replayed(w):
    status, _, messages, _ = assert_same(w, *PROFILE, "src/chain.hlsl", "-Fo", "a.dxil")
    assert (status, w.counts("failure_hits")) == (5, (1,))
    assert b"'in_folder.hlsli' file not found" in messages


def test_a_worker_compiles_without_the_executable(w):
    w.turn_off_leak_check()
    start_worker(w)
    commands = [[*CHAIN, "-spirv", f"-DN={n}", "-Fo", "a.spv"] for n in range(3)]
    assert [runs_executable(w, *command) for command in commands][::2] == [True, False]
    assert holds(w.read("a.spv"), 70321)


def test_the_worker_steps_aside_if_the_executable_differs(w, dxc):
    real = dxc.resolve()
    program = w.write("bin/dxc", real.read_bytes().replace(b"#if 0\r\n", b"#if 1\r\n"), 0o755)
    (w.dir / "lib").symlink_to(real.parent.parent / "lib")
    wrapper = ["shaderd-client", program]
    start_worker(w, wrapper)
    w.ok(*wrapper, *CHAIN, "-Fo", "a.dxil")
    assert limitation(w, program) is None
    for value in 1, 2:
        made = w.assert_same(wrapper, program, *CHAIN, f"-DN={value}", "-Fh", "a.h")[3]
        assert made["a.h"].startswith(b"#if 1")
    assert "differed in their files for src/chain.hlsl" in limitation(w, program)


@pytest.mark.parametrize("flags", ["", "-spirv", "-Zi -Qembed_debug", "-M"])
def test_another_checkout_hits(w, flags):
    shutil.copytree(w.dir, w.base / "second checkout")
    for count, top in enumerate([w.dir, w.base / "second checkout"]):
        # Only a command that shows no path can hit with other paths.
        start = "" if flags[:2] in ("-Z", "-M") else f"{top}/"
        paths = [f"-I{start}one", f"-I{start}two", f"{start}src/chain.hlsl"]
        assert_same(w, *PROFILE, *flags.split(), *paths, "-Fo", "a.bin", cwd=top, times=1)
        assert w.counts("hits") == (count,)


@pytest.mark.parametrize(
    "source, path",
    [
        ("chain", "src/sub/beside_source.hlsli"),
        ("chain", "src/sub/in_folder.hlsli"),
        ("chain", "src/in_folder.hlsli"),
        ("chain", "one/in_folder.hlsli"),
        ("chain", "one/angled.hlsli"),
        ("tested", "src/sub/option.hlsli"),
        ("tested", "two/option.hlsli"),
    ],
)
def test_a_new_file_where_the_compiler_looked_is_seen(w, source, path):
    command = [*PROFILE, "-Ione", "-Itwo", f"src/{source}.hlsl", "-Fo", "a.dxil"]
    assert assert_same(w, *command)[0] == 0
    w.write(path, "#error this file is new\n")
    assert assert_same(w, *command)[0] == 5


def test_an_include_that_only_the_compiler_can_name_is_cached(w):
    names = "#define TEXT(x) #x\n#define NAME(x) TEXT(x.hlsli)\n"
    w.write("src/a.hlsl", f'{names}#include NAME(value)\n#include "body.hlsli"\n')
    for count, (folder, value) in enumerate([("two", 70001), ("two", 70002), ("one", 70003)], 1):
        w.write(f"{folder}/value.hlsli", f"#define VALUE {value}\n")
        made = assert_same(w, *PROFILE, "-spirv", "-Ione", "-Itwo", "src/a.hlsl", "-Fo", "a")[3]
        assert holds(made["a"], value)
        assert w.counts("hits") == (count,)


def test_headers_that_include_each_other_through_their_parent_are_cached(w):
    assert assert_same(w, *PROFILE, "src/cycle.hlsl", "-Fo", "a.dxil")[0] == 0
    assert w.counts("hits") == (1,)


def test_a_built_in_header_may_be_replaced(w):
    w.write("src/a.hlsl", '#include <vk/khr/cooperative_matrix.h>\n#include "body.hlsli"\n')
    command = ["-spirv", "-T", "cs_6_6", "-Ione", "src/a.hlsl", "-Fo", "a.spv"]
    if b"'vk/khr/cooperative_matrix.h' file not found" in assert_same(w, *command)[2]:
        pytest.skip("this release has no built-in headers")
    w.write("one/vk/spirv.h", "#error this file is new\n")
    assert b"this file is new" in assert_same(w, *command)[2]


def test_the_spelling_of_a_folder_matters_to_pragma_once(w):
    w.write("src/once.hlsli", "#pragma once\nstatic int once;\n")
    w.write("src/a.hlsl", '#include "once.hlsli"\n#include <once.hlsli>\n#include "body.hlsli"\n')
    commands = [[*PROFILE, "src/a.hlsl", "-I", f, "-Fo", "a.dxil"] for f in ("src", "src/.")]
    assert [assert_same(w, *command)[0] for command in commands] == [0, 5]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "latin-1"])
def test_a_source_may_have_any_encoding(w, encoding):
    start_worker(w)
    for value in 70001, 70002:
        w.write("dé jà/value.hlsli", f"#define VALUE {value}\r\n".encode(encoding))
        text = '// café\r\n#include "value.hlsli"\r\n#include "../src/body.hlsli"\r\n'
        w.write("dé jà/a.hlsl", text.encode(encoding))
        status, _, _, made = assert_same(w, *PROFILE, "-spirv", "dé jà/a.hlsl", "-Fo", "a.spv")
        assert holds(made["a.spv"], value) if status == 0 else encoding != "utf-8-sig"
    assert limitation(w) is None


def test_a_module_that_holds_its_sources_name_is_not_shared_with_another_name(w):
    for name in "a.hlsl", "b.hlsl":
        w.write(name, "[numthreads(1, 1, 1)] void main() { printf(__FILE__); }\n")
        made = assert_same(w, *PROFILE, "-spirv", name, "-Fo", "a.spv")[3]
        assert name.encode() in made["a.spv"]


def test_a_library_that_respells_its_sources_name_is_not_shared_with_another_name(w):
    text = "RWBuffer<float> b;\nstatic float g = b[0];\nexport float f() { return ++g; }\n"
    for stem in "one", "two":
        w.write(f"{stem}-lib.hlsl", text)
        made = assert_same(w, "-T", "lib_6_3", f"{stem}-lib.hlsl", "-Fo", "a.dxil")[3]
        assert f"{stem}_lib.hlsl".encode() in made["a.dxil"]


def test_debug_information_holds_the_file_that_a_line_directive_names(w):
    w.write("src/a.hlsl", '#line 1 "named.txt"\n' + w.read("src/body.hlsli").decode())
    for text in "first text", "second text":
        w.write("named.txt", text)
        made = assert_same(w, *PROFILE, "-spirv", "-Zi", "src/a.hlsl", "-Fo", "a.spv")[3]
        assert text.encode() in made["a.spv"]
