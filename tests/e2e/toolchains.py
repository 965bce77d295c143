"""Makes the kinds of glslc that tests need, from whichever kind the system has.

A thin glslc is a small program over libshaderc, and a worker loads that library. A whole glslc has
no library that a worker can load, so the client runs it.
"""

import shutil
from pathlib import Path

from world import need

GLSLANG_MESSAGE = b"undeclared identifier"
LIBRARY = b"libshaderc.so.1"
DISGUISE = b"$ORIGIN/code.so"  # It must be as long as the name that it replaces.


def libraries_of(w, program):
    """Returns the paths of a program's libraries, by their names."""
    lines = [line.split() for line in w.ok("ldd", program).splitlines() if b" => /" in line]
    return {words[0]: Path(words[2].decode()) for words in lines}


def is_thin(program):
    """Debian 12's glslc loads libshaderc, but is not thin: it has a copy of glslang too."""
    code = Path(program).read_bytes()
    return LIBRARY in code and GLSLANG_MESSAGE not in code


def copy_whole_glslc(w, folder):
    """Copies the system's glslc into `folder`. A thin one gets its library under another name."""
    folder.mkdir(parents=True, exist_ok=True)
    original = need("glslc")
    copy = Path(shutil.copy(original, folder / "glslc"))
    if is_thin(original):
        shutil.copy(libraries_of(w, original)[LIBRARY], folder / "code.so")
        copy.write_bytes(copy.read_bytes().replace(LIBRARY, DISGUISE))
    return copy


def copy_thin_glslc(w, folder):
    """Copies a thin glslc into `folder`/bin, and its libraries into `folder`/lib."""
    original = need("glslc", newer=True)
    if not is_thin(original):
        need("glslc that is a thin program over libshaderc")
    for name in ("bin", "lib"):
        (folder / name).mkdir(parents=True)
    copy = Path(shutil.copy(original, folder / "bin"))
    for library in w.report("toolchain", original)["files"][1:]:
        shutil.copy(library["path"], folder / "lib")
    w.stop()
    # A system's own glslc has no run path that leads to the copies.
    if folder not in libraries_of(w, copy)[LIBRARY].parents:
        w.env["LD_LIBRARY_PATH"] = folder / "lib"
    return copy


def library_with_glslang(folder):
    return next(path for path in folder.iterdir() if GLSLANG_MESSAGE in path.read_bytes())
