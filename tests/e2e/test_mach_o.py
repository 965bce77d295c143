"""The parts of shaderd for macOS that deal with files, tried on files that a real linker made."""

import os
import random
import struct

import pytest
from mach_o import constant_of, link
from world import need, shader

X86_64, ARM64 = 0x01000007, 0x0100000C


@pytest.fixture(autouse=True)
def source(w):
    w.write("main.c", "int main(void) { return 0; }\n")


def library(w, path, install_name, *arguments):
    return link(w, path, "main.c", "-dynamiclib", "-install_name", install_name, *arguments)


def libraries_of(w, *arguments):
    """Returns the libraries' paths below the working folder, or None if they cannot be known."""
    done = w.run(w.build / "tests/list-dylibs", *arguments)
    assert done.returncode in (0, 1)
    paths = [os.path.relpath(line, w.dir) for line in done.stdout.decode().splitlines()]
    return paths if done.returncode == 0 else None


@pytest.fixture
def glslc(w):
    """A program whose libraries are named in each of the ways that dyld knows."""
    system = library(w, "libc++.dylib", "/usr/lib/libc++.1.dylib")
    tools = library(w, "sdk/lib/libtools.dylib", "@loader_path/libtools.dylib")
    glslang = library(w, "sdk/lib/libglslang.dylib", "@rpath/libglslang.dylib", tools)
    shaderc = library(w, "sdk/lib/libshaderc.dylib", "@rpath/libshaderc.dylib", glslang, tools)
    fixed = library(w, "opt/libfixed.dylib", w.dir / "opt/libfixed.dylib")
    weak = library(w, "libweak.dylib", "@executable_path/libweak.dylib")
    run_paths = ["-Wl,-rpath,@executable_path/../first", "-Wl,-rpath,@loader_path/../lib"]
    imports = [shaderc, system, fixed, f"-Wl,-weak_library,{weak}"]
    return link(w, "sdk/bin/glslc", "main.c", *imports, *run_paths)


USUAL = [
    "sdk/lib/libshaderc.dylib",
    "opt/libfixed.dylib",
    "sdk/lib/libglslang.dylib",
    "sdk/lib/libtools.dylib",
]


def test_libraries_are_found_as_dyld_finds_them(w, glslc):
    assert libraries_of(w, glslc) == USUAL
    (w.dir / "link").symlink_to(glslc)
    assert libraries_of(w, w.dir / "link") == USUAL

    w.write("sdk/first/libshaderc.dylib", "dyld passes over a file that is not a library")
    assert libraries_of(w, glslc) == USUAL
    w.write("sdk/first/libshaderc.dylib", w.read("opt/libfixed.dylib"))
    w.write("sdk/bin/libweak.dylib", w.read("libweak.dylib"))
    assert set(libraries_of(w, glslc)) == {
        "sdk/first/libshaderc.dylib",
        "opt/libfixed.dylib",
        "sdk/bin/libweak.dylib",
    }
    (w.dir / "opt/libfixed.dylib").unlink()
    assert libraries_of(w, glslc) is None


def test_a_library_path_may_only_name_the_same_files(w, glslc):
    assert libraries_of(w, glslc, f"/no/such/folder:{w.dir}/sdk/lib") == USUAL
    w.write("other/libglslang.dylib", w.read("sdk/lib/libglslang.dylib"))
    assert libraries_of(w, glslc, f"{w.dir}/other:{w.dir}/sdk/lib") is None


def test_libraries_that_may_be_opened_are_listed_if_they_are_there(w, glslc):
    assert libraries_of(w, glslc, "", "libplugin.dylib") == USUAL
    library(w, "sdk/bin/libplugin.dylib", "libplugin.dylib")
    found = libraries_of(w, glslc, "", "libplugin.dylib")
    assert sorted(found) == sorted([*USUAL, "sdk/bin/libplugin.dylib"])


def test_a_universal_file_is_read_for_its_own_cpu(w, glslc):
    intel = link(w, "intel", "main.c", cpu="x86_64")
    assert libraries_of(w, intel) is None
    header, body = struct.pack(">II", 0xCAFEBABE, 2), b""
    for cpu, part in ((X86_64, intel.read_bytes()), (ARM64, glslc.read_bytes())):
        header += struct.pack(">5I", cpu, 0, 48 + len(body), len(part), 0)
        body += part
    assert libraries_of(w, w.write("sdk/bin/universal", header + body)) == USUAL


def test_a_damaged_file_does_no_harm(w, glslc, request):
    chance, whole = random.Random(request.config.option.seed), glslc.read_bytes()
    commands_end = 32 + struct.unpack_from("<I", whole, 20)[0]
    for _ in range(20):
        cut = w.write("sdk/bin/cut", whole[: chance.randrange(commands_end)])
        assert libraries_of(w, cut) is None
        damaged = bytearray(whole)
        for _ in range(8):
            damaged[chance.randrange(16, commands_end)] = chance.choice([0, 1, 0x7F, 0xFF])
        libraries_of(w, w.write("sdk/bin/damaged", bytes(damaged)))


def embed(w, *options):
    w.write("a.comp", shader("V"))
    w.write("m.yaml", "shaders: [{source: a.comp, name: 'k{V}', axes: {V: [1, 2, 02]}}]")
    w.ok("shaderd-client", "build", "m.yaml", "-o", "out", "--embed", "set", *options)


@pytest.mark.parametrize("cpu", ["arm64", "x86_64"])
@pytest.mark.parametrize("flags", [[], ["-O2", "-Wl,-dead_strip", "-DSET_EXPORT"]])
def test_a_program_holds_its_modules(w, cpu, flags):
    embed(w)
    w.write("main.c", '#include "out/set.h"\nint main(int n, char **v) { return !set_find(v[n]); }')
    program = link(w, "app", "main.c", "out/set.c", "-Werror", *flags, cpu=cpu).read_bytes()
    for value in ("1", "2", "02"):
        module = w.reference("a.comp", f"-DV={value}")
        assert constant_of(program, f"set_k{value}_spv", len(module)) == module
        assert program.count(module) == 1


def test_a_program_holds_its_compressed_pack(w):
    embed(w, "--compress")
    w.write("libc/stdlib.h", "#include <stddef.h>\nvoid *malloc(size_t), free(void *);\n")
    flags = ["-Ilibc", "-idirafter", "/usr/include"]
    assert w.read("out/set.c.pack") in link(w, "app", "main.c", "out/set.c", *flags).read_bytes()


def test_a_pack_of_another_size_is_refused(w):
    embed(w)
    w.write("out/set.c.pack", w.read("out/set.c.pack") + bytes(4))
    flags = ["--target=arm64-apple-macos13", "-ffreestanding", "-c"]
    assert "invalid number of bytes" in w.fails(need("clang"), *flags, "out/set.c")
