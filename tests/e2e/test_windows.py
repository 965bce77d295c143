"""What is particular to Windows. These run only under Wine."""

import shlex
import shutil
import signal

import pytest
from servers import start_shaderd
from wine import windows_path
from world import ROOT, holds, need, shader, wait_until

MINGW = "x86_64-w64-mingw32-gcc-posix"


@pytest.fixture(autouse=True)
def source(w, cases):
    w.write("a.comp", shader("V"))
    w.write("a.vert", "#version 140\nvoid main() { gl_Position = vec4(V); }\n")


def program(w, name):
    return w.wine.archive.parent / "tests/windows" / f"{name}.exe"


def manifest(w, *names):
    variants = ", ".join(f"{{source: a.vert, name: '{name}', defines: {{V: 1}}}}" for name in names)
    w.write("m.yaml", f"shaders: [{variants}]")
    return ["shaderd-client", "build", "m.yaml", "-o", "out"]


def test_the_example_set_builds_cold_and_warm_with_glslcs_bytes(w):
    shutil.copytree(ROOT / "shaders", w.dir / "mes é shaders")
    build = ["build", "mes é shaders/shaders.yaml", "-o", "out"]
    cold = w.report(*build)
    modules = w.files("out")
    shutil.rmtree(w.dir / "out")
    warm = w.report(*build)
    assert (cold["failed"], warm["cached"], w.files("out")) == (0, cold["total"], modules)
    assert w.counts("hits")[0] >= cold["total"] > 100
    shutil.rmtree(w.dir / "out")
    (w.dir / "out").mkdir()
    sample = w.ok("shaderd-client", *build, "--list-commands").decode().splitlines()
    sample = sample[:: 1 if w.wine.runs_all else 10]
    for line in sample:
        w.ok("glslc", *shlex.split(line))
    assert len(w.files("out")) == len(sample) and w.files("out").items() <= modules.items()


@pytest.fixture
def sdk_library(w):
    """A folder laid out as the Vulkan SDK is, whose glslc is not the one that built shaderd."""
    w.write("sdk é/Bin/glslc.exe", (w.wine.tools / "glslc.exe").read_bytes() + b"\0", 0o755)
    w.env["VULKAN_SDK"] = windows_path(w.dir / "sdk é")
    library = w.wine.tools / "shaderc_shared.dll"
    return w.write(f"sdk é/Bin/{library.name}", library.read_bytes())


def assert_builds_glslcs_modules(w, values, header="\n"):
    w.write("h.glsl", header)
    w.write("i.comp", shader("V", '#include "h.glsl"'))
    w.write("calls", "".join(f"i.comp -O -DV={value} -o {value}.spv\n" for value in values))
    done = w.run("shaderd-client", "build", "--commands", "calls", "-j", 1)
    assert done.returncode == 0 and all(holds(w.read(f"{v}.spv"), v) for v in values)
    assert w.read(f"{values[-1]}.spv") == w.reference("i.comp", "-O", f"-DV={values[-1]}")
    return done.stderr


def test_the_sdks_glslc_is_resident_through_the_library_beside_it(w, sdk_library):
    assert_builds_glslcs_modules(w, range(70000, 70006))
    report = w.report("toolchain")
    assert (report["resident"], report["limitation"]) == (True, None)
    assert report["toolchain"].endswith("glslc.exe") and w.processes("shaderd-loader")

    for env in ({"SHADERD_RESIDENT": "off"}, {"SHADERD_TOOLCHAIN": report["toolchain"]}):
        plain = w.report("toolchain", env=env)
        assert (plain["resident"], plain["identity"]) == (False, report["identity"])
    sdk_library.unlink()
    assert not w.report("toolchain")["resident"]


def test_a_library_that_differs_from_the_sdks_glslc_is_not_used(w, sdk_library):
    words = b"extension not supported"
    sdk_library.write_bytes(sdk_library.read_bytes().replace(words, words.upper()))
    warning = "#extension GL_EXT_no_such_thing : warn\n"
    messages = assert_builds_glslcs_modules(w, range(70000, 70004), warning)
    assert words in messages and words.upper() not in messages
    assert "differed in their messages" in w.report("toolchain")["limitation"]


def test_a_library_that_cannot_be_loaded_fails_no_build(w, sdk_library):
    sdk_library.write_bytes(b"This is no library.")
    assert_builds_glslcs_modules(w, range(70000, 70003))
    assert not w.report("toolchain")["resident"]


@pytest.mark.parametrize("victim", ["shaderd-builtin", "shaderd"])
def test_a_killed_worker_or_daemon_loses_no_result(w, victim):
    w.write("slow.comp", shader("70001u + " + " + ".join(["b * b"] * 1500)))
    client = w.start("shaderd-glslc", "slow.comp", "-O", "-o", "-")
    wait_until(lambda: w.processes("shaderd-builtin"))
    workers = w.processes("shaderd-builtin")
    assert w.kill(victim) and client.poll() is None
    module, errors = client.communicate()
    assert (client.returncode, errors, module) == (0, b"", w.reference("slow.comp", "-O"))
    assert not set(workers) & set(w.processes("shaderd-builtin"))


def test_a_busy_compiler_does_not_outlive_its_daemon_or_its_client(w):
    w.env["SHADERD_JOBS"] = 2
    slow = ["slow-optimizer.comp", "-O"]
    clients = [w.start("shaderd-glslc", *slow), w.start("shaderd-client", "glslc", *slow)]
    wait_until(lambda: w.processes("\\glslc") and len(w.report("status")["jobs"]) == 2)
    w.kill("shaderd")
    for client in clients:
        client.kill()
    wait_until(lambda: not w.processes("\\glslc") and not w.processes("shaderd-builtin"))


@pytest.mark.parametrize(
    "command, parent, child",
    [
        (["shaderd-client", "glslc"], "shaderd-client", "\\glslc"),
        (["shaderd-glslc"], "shaderd", "shaderd-builtin"),
    ],
)
def test_a_compiler_that_is_being_started_does_not_outlive_its_parent(w, command, parent, child):
    w.ok(*command, "a.vert", "-DV=1")  # so that the next child is no check of the toolchain
    for _ in range(3):
        client = w.start(*command, "slow-optimizer.comp", "-O")
        children = wait_until(lambda: w.processes(child), pause=0)
        client.kill()
        w.kill(parent)
        wait_until(lambda children=children: not set(children) & set(w.processes(child)), 20)


def test_a_compiler_that_runs_in_a_wrappers_place_ends_with_it(w):
    client = w.start("shaderd-glslc", "slow-optimizer.comp", "-O", env={"SHADERD_DISABLE": 1})
    wait_until(lambda: w.processes("\\glslc"))
    client.kill()
    wait_until(lambda: not w.processes("\\glslc"), 20)


def test_ctrl_c_stops_the_compile_and_leaves_the_daemon(w, wrapper):
    client = w.start(*wrapper, "slow-optimizer.comp", "-O")
    wait_until(lambda: w.processes("shaderd") and w.report("status")["jobs"])
    daemons = w.processes("shaderd")
    client.send_signal(signal.SIGINT)  # which Wine turns into Ctrl-C
    client.wait(60)
    wait_until(lambda: not w.report("status")["jobs"] and not w.processes("\\glslc"))
    assert w.processes("shaderd") == daemons and not (w.dir / "a.spv").exists()


def test_50_clients_at_once_leave_one_daemon(w):
    clients = [w.start("shaderd-glslc", "a.comp", f"-DV={70000 + i}", "-o", "-") for i in range(50)]
    for i, client in enumerate(clients):
        module, errors = client.communicate(timeout=300)
        assert (client.returncode, errors) == (0, b"") and holds(module, 70000 + i)
    wait_until(lambda: len(w.processes("shaderd")) == 1)


def test_an_output_that_cannot_be_written_is_a_failure(w):
    assert "No such file" in w.fails("shaderd-glslc", "a.vert", "-DV=1", "-o", "no/a.spv")
    assert "Is a directory" in w.fails("shaderd-glslc", "a.vert", "-DV=1", "-o", "include-cycle")
    with open("/dev/full", "wb") as full:
        assert w.run("shaderd-glslc", "a.vert", "-DV=1", "-o", "-", stdout=full).returncode == 1


@pytest.mark.parametrize("is_brief", [True, False])
@pytest.mark.parametrize("is_set", [True, False])
def test_an_output_that_a_scanner_holds_is_waited_for(w, is_set, is_brief):
    command = manifest(w, "a") if is_set else ["shaderd-glslc", "a.vert", "-DV=1", "-oout/a.spv"]
    w.write("out/a.spv", "old")
    w.ok(*command)
    module = w.read("out/a.spv")
    w.write("out/a.spv", "old")
    holder = w.start(
        "wine", program(w, "stand-in"), "hold", "out/a.spv", 1500 if is_brief else 99999
    )
    assert holder.stdout.readline() == b"held\n"
    assert (w.run(*command).returncode == 0) == is_brief
    assert w.read("out/a.spv") == (module if is_brief else b"old")


def test_a_crash_names_its_exception_and_is_never_replayed(w, wrapper):
    for _ in range(2):
        assert "0xC0000005 (ACCESS_VIOLATION)" in w.fails(*wrapper, "empty-braces.comp")
    assert w.counts("hits", "misses") == (0, 2)


def test_a_stack_overflow_is_no_success(w, wrapper):
    """A worker has the larger stack. Wine gives the status 0 to a glslc that overflows its own."""
    is_resident = wrapper == ["shaderd-glslc"]
    w.write("deep.comp", shader("+".join("b" * (700000 if is_resident else 50000))))
    cause = "STACK_OVERFLOW" if is_resident else "shaderd: deep.comp: "
    assert cause in w.fails(*wrapper, "deep.comp") and not (w.dir / "a.spv").exists()


def test_the_cases_for_newer_compilers_get_the_old_ones_answers(w):
    arguments = ["missing-extension.comp", "--target-env=vulkan1.3"]
    assert w.assert_same(["shaderd-glslc"], "glslc", *arguments)[0] == 1
    arguments = ["-V", "--no-link", "library.comp", "-o", "l.spv"]
    assert w.assert_same(["shaderd-client", "glslang"], "glslang", *arguments)[0] == 1


def test_shaderc_shared_dll_runs_resident_on_a_zeroed_heap(w):
    arguments = ["half-zero.comp", "--target-env=vulkan1.2"]
    expected = w.compile(*arguments)
    library = windows_path(w.wine.tools / "shaderc_shared.dll")
    w.env.update(SHADERD_TOOLCHAIN=library, SHADERD_JOBS=1, SHADERD_RECACHE=1)
    assert w.report("toolchain")["resident"]
    for size in range(1, 4):
        w.write("dirt.comp", shader(" + ".join(["uint(-1.0e38 * b)"] * size * 40)))
        w.compile("dirt.comp", "-O")
        assert w.compile(*arguments) == expected


def test_identity_covers_the_dlls_that_a_compiler_loads(w):
    w.write("library.c", 'const char *text(void) { return "extension not supported:"; }')
    w.write("main.c", 'const char *text(void); int main() { return *text() == *"glslc: error:"; }')
    w.write("words.c", 'const char words[] = "glslc: error:";')
    w.ok(MINGW, "-shared", "library.c", "-o", "part.dll")
    w.ok(MINGW, "main.c", "words.c", "part.dll", "-o", "glslc.exe")
    before = w.report("toolchain", "./glslc")
    assert [file["path"].rpartition("/")[2] for file in before["files"]] == [
        "glslc.exe",
        "part.dll",
    ]
    w.write("part.dll", w.read("part.dll") + b"\0")
    assert w.report("toolchain", "./glslc")["identity"] != before["identity"]


def test_every_spelling_of_a_path_gives_the_same_module(w, wrapper):
    w.write("Dossier é/Main.vert", '#version 140\n#include "sub\\V.h"\nvoid main() {}\n')
    w.write("Dossier é/sub/v.h", "const int v = 1;\n")
    expected = w.reference("Dossier é/Main.vert")
    full = windows_path(w.dir / "Dossier é/Main.vert")
    for path in ("Dossier é\\Main.vert", "DOSSIER É/main.vert", full, full.replace("\\", "/")):
        for _ in range(2):
            assert w.ok(*wrapper, path, "-o", "-") == expected
    assert w.counts("passthrough") == (0,) and w.counts("hits")[0] >= 4


def test_long_and_unc_paths_and_any_script_work(w):
    expected = w.reference("a.vert", "-DV=1")
    deep = "/".join(["影" * 60] * 5)
    w.write(f"{deep}/a.vert", w.read("a.vert"))
    assert w.compile(f"{deep}/a.vert", "-DV=1") == expected
    # Wine takes a share for a folder in its prefix, and asks no network.
    share = w.wine.folder / "prefix/dosdevices/unc/localhost" / w.base.name
    share.parent.mkdir(parents=True, exist_ok=True)
    share.unlink(missing_ok=True)
    share.symlink_to(w.dir)
    unc = f"\\\\localhost\\{share.name}"
    w.write("m.yaml", f"shaders: [{{source: {deep}/a.vert, name: a, defines: {{V: 1}}}}]")
    w.ok("shaderd-client", "build", f"{unc}\\m.yaml", "-o", f"{unc}\\{deep}\\new\\out")
    assert w.read(f"{deep}/new/out/a.spv") == expected


def test_a_compiler_reads_a_copy_of_sources_on_a_drive(w):
    w.write("v.h", "#define V 70001\n")
    w.write("b.comp", "\ufeff" + shader("V", '#include "v.h"'))
    source = windows_path(w.dir / "b.comp").replace("\\", "/")
    w.write("m.yaml", f"shaders: [{{source: '{source}', name: b, flags: [-g]}}]")
    w.ok("shaderd-client", "build", "m.yaml", "-o", "out", "--toolchain=glslc", "--depfile=d")
    assert holds(w.read("out/b.spv"), 70001) and source.encode() + b"\0" in w.read("out/b.spv")
    assert f"\n  {source}".encode() in w.read("d")


@pytest.mark.parametrize(
    ("names", "cause"),
    [(["nul"], "reserved"), (["x/Com1.y"], "reserved"), (["a?"], "not allow"), (["é", "É"], "two")],
)
def test_a_name_that_windows_cannot_hold_is_refused(w, names, cause):
    assert cause in w.fails(*manifest(w, *names))


def test_arguments_reach_a_program_unchanged(w):
    arguments = ["", "a b", 'x"y', "back\\", "a b\\\\", '\\"', "%PATH%", "é影", "*"]
    w.write("Echo.exe", program(w, "stand-in").read_bytes())
    printed = w.ok("shaderd-client", ".\\echo", *arguments)
    assert printed.decode().split("\0")[:-1] == arguments


def test_a_batch_file_on_path_is_run_as_the_compiler(w):
    w.write("bin/glslc.cmd", f'@"{windows_path(w.wine.tools)}\\glslc.exe" %*\r\n')
    w.ok("shaderd-glslc", "a.comp", "-DV=70000 + 1", env={"WINEPATH": windows_path(w.dir / "bin")})
    assert holds(w.read("a.spv"), 70001)
    assert w.report("stats")["passthrough_reasons"] == {"the compiler is a script or a shim": 1}


def test_the_cache_is_in_the_local_application_data(w):
    folder = w.report("status", env={"SHADERD_DIR": None})["dir"].replace("\\", "/")
    assert folder.startswith("C:/users/") and folder.endswith("/AppData/Local/shaderd")


def test_a_recorded_build_is_imported_and_its_module_inspected(w):
    (w.dir / "out").mkdir()
    for value in (1, 2):
        call = [windows_path(w.dir / "a.comp"), f"-DV={value}", "-o", f"out\\k{value}.spv"]
        w.ok("shaderd-glslc", *call, env={"SHADERD_RECORD": "calls"})
    w.write("m.yaml", w.ok("shaderd-client", "import", "calls"))
    assert b"source: a.comp" in w.read("m.yaml")
    w.ok("shaderd-client", "build", "m.yaml", "-o", "again")
    assert w.files("again").items() >= w.files("out").items()
    assert [found["binding"] for found in w.report("inspect", "out/k1.spv")["descriptors"]] == [0]


def test_a_program_uses_the_c_api_through_the_dll(w):
    w.write("影.comp", shader("70001"))
    w.write("b.comp", shader("70001"))
    assert w.ok("wine", program(w, "api-user")) == w.reference("b.comp")


def test_two_daemons_share_a_result_through_a_linux_server(w):
    w.env.update(start_shaderd(w))
    module = w.compile("a.vert", "-DV=1")
    w.stop()
    w.env.update(SHADERD_DIR=w.base / "second", SHADERD_JOBS=1)
    # With the only job slot taken, no compile can outrun the server.
    holder = w.start("shaderd-glslc", "slow-optimizer.comp", "-O")
    wait_until(lambda: w.processes("shaderd") and w.report("status")["jobs"])
    assert w.compile("a.vert", "-DV=1") == module
    assert w.counts("remote_hits") == (1,)
    holder.kill()


def test_redis_and_the_server_say_that_they_need_linux(w):
    w.compile("a.vert", "-DV=1", env={"SHADERD_REMOTE": "redis://127.0.0.1:1"})
    wait_until(lambda: b"not supported on Windows" in w.ok("shaderd-client", "status"))
    assert "only on Linux" in w.fails("shaderd", "--listen=127.0.0.1:0")


# It prints a checksum. Without MSVC there are no headers for the C library, so it needs little.
CHECKSUM = r"""
#include "set.h"
int start(void)
{
    const struct set_shader *shader = set_find("k2");
    unsigned sum = 0;
    for (size_t i = 0; i < shader->size / 4; i++)
        sum += shader->code[i];
    return shader->code == set_k2_spv ? (int)(sum >> 1) : 0;
}
#ifdef __MINGW32__
#include <stdio.h>
int main(void) { return printf("%d", start()) < 0; }
#else
int printf(const char *, ...);
_Noreturn void exit(int);
void entry(void) { exit(printf("%d", start()) < 0); }
#endif
"""
C_LIBRARY = """#include <stddef.h>
#ifdef __cplusplus
extern "C" {
#endif
int strcmp(const char *, const char *);
void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
#ifdef __cplusplus
}
#endif
"""


def checksum(module):
    return b"%d" % (sum(memoryview(module).cast("I")) % 2**32 >> 1)


@pytest.fixture
def embedded_set(w):
    w.write("set.yaml", "shaders: [{source: a.vert, name: 'k{V}', axes: {V: [1, 2]}}]")
    w.write("main.c", CHECKSUM)


class Microsoft:
    """clang-cl and lld-link, with a C library of four functions."""

    def __init__(self, w, machine, target):
        for header in ("stdlib.h", "string.h"):
            w.write(f"libc/{header}", C_LIBRARY)
        w.write("libc.def", "LIBRARY msvcrt.dll\nEXPORTS\nbsearch\nstrcmp\nprintf\nexit\n")
        w.ok(need("lld-link"), "/def:libc.def", f"/machine:{machine}", "/out:libc.lib")
        self.compile = [need("clang"), "--driver-mode=cl", f"--target={target}-pc-windows-msvc"]
        self.compile += "/c /O2 /Gw /W4 /WX /GS- /Zl /clang:-ffreestanding /Iout /Ilibc".split()
        self.compile += [f"/FI{ROOT}/include/shaderd.h"]
        self.link = [need("lld-link"), "/entry:entry", "/subsystem:console", "/opt:ref"]
        self.link += ["/out:a.exe", "main.obj", "set.obj", "libc.lib"]


EMBED = ["shaderd-client", "build", "set.yaml", "-o", "out", "--embed", "set"]


def test_lld_link_takes_the_object_and_refuses_a_stale_header_or_object(w, embedded_set):
    tools = Microsoft(w, "x64", "x86_64")
    w.ok(*EMBED)
    w.ok(*tools.compile, "main.c", "out/set.c")
    w.ok(*tools.link, "out/set.pack.obj")
    assert w.ok("wine", "a.exe") == checksum(w.read("out/k2.spv"))

    w.write("old.obj", w.read("out/set.pack.obj"))
    w.write("a.vert", w.read("a.vert").replace(b"(V)", b"(V + 7)"))
    w.ok(*EMBED)
    w.ok(*tools.compile, "/TP", "out/set.c")
    assert "set_h_is_stale" in w.fails(*tools.link, "out/set.pack.obj")
    w.ok(*tools.compile, "main.c")
    assert "set_obj_is_stale" in w.fails(*tools.link, "old.obj")
    w.ok(*tools.link, "out/set.pack.obj")
    assert w.ok("wine", "a.exe") == checksum(w.read("out/k2.spv"))


@pytest.mark.parametrize(("machine", "target"), [("x86", "i686"), ("arm64", "aarch64")])
def test_the_objects_for_other_machines_link(w, embedded_set, machine, target):
    tools = Microsoft(w, machine, target)
    w.ok(*EMBED, "--coff", machine)
    w.ok(*tools.compile, "main.c", "out/set.c")
    w.ok(*tools.link, "out/set.pack.obj")
    assert w.read("out/k2.spv") in w.read("a.exe")


def test_a_compressed_object_links_with_zstd(w, embedded_set):
    w.write("main.c", CHECKSUM.replace("shader->code == set_k2_spv", "1"))
    w.ok(*EMBED, "--compress")
    prefix = w.wine.tools.parent
    zstd = [f"-I{prefix}/include", prefix / "lib/zstd.lib"]
    w.ok(MINGW, "-Wall", "-Werror", "-Iout", "main.c", "out/set.c", "out/set.pack.obj", *zstd)
    assert w.ok("wine", "a.exe") == checksum(w.read("out/k2.spv"))


def test_a_set_can_be_embedded_for_an_elf_target(w, embedded_set):
    w.write("main.c", CHECKSUM.replace("#ifdef __MINGW32__", "#if 1"))
    w.ok(*EMBED, "--incbin")
    w.ok("cc", "-Iout", "main.c", "out/set.c")
    assert w.ok("./a.out") == checksum(w.read("out/k2.spv"))


def test_the_cmake_function_embeds_an_object_for_mingw(w, embedded_set):
    w.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.21)
        project(p C)
        find_package(shaderd REQUIRED)
        add_executable(a main.c)
        shaderd_add_shaders(a MANIFEST set.yaml)""",
    )
    linux = {"SHADERD_DIR": w.base / "linux", "SHADERD_DISABLE": 1, "PATH": "/usr/bin:/bin"}
    toolchain = ["--toolchain", ROOT / "cmake/windows/mingw.cmake"]
    w.ok(
        "cmake",
        "-GNinja",
        "-Bb",
        *toolchain,
        f"-Dshaderd_DIR={w.build}/lib/cmake/shaderd",
        env=linux,
    )
    w.ok("ninja", "-Cb", env=linux)
    assert w.ok("wine", "b/a.exe") == checksum(w.read("b/a.shaders/set/k2.spv"))

    stale = w.read("b/CMakeFiles/a.dir/main.c.obj")
    w.write("a.vert", w.read("a.vert").replace(b"(V)", b"(V + 7)"))
    w.ok("ninja", "-Cb", env=linux)
    assert w.ok("wine", "b/a.exe") == checksum(w.read("b/a.shaders/set/k2.spv"))
    w.write("b/CMakeFiles/a.dir/main.c.obj", stale)
    link = w.ok("ninja", "-Cb", "-t", "commands", "-s", "a.exe", env=linux).decode()
    assert "set_h_is_stale" in w.fails("sh", "-c", link, cwd="b")
