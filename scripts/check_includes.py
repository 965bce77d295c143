#!/usr/bin/env python3
"""Checks the direction of includes, that none form a circle, and where system headers appear."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# Each layer, and the layers that it may include. It may also include whatever those may.
# A file is in the layer whose folder holds it most closely.
LAYERS = {
    "include": [],
    "proto/base": [],
    "proto/platform": ["proto/base"],
    "proto": ["proto/platform"],
    "cache": ["proto"],
    "cache/remote": ["cache"],
    "client/includes": ["proto"],
    "client/exec": ["client/includes"],
    "client/compilers": ["client/exec"],
    "client": ["client/compilers", "include"],
    "daemon/worker": ["proto"],
    "daemon": ["cache/remote", "daemon/worker"],
}
# The folders for some systems only, each with the folders whose headers it may include.
# cmake/Sources.cmake chooses among them.
SYSTEM_FOLDERS = {
    "posix": {"posix"},
    "elf": {"elf", "posix"},
    "linux": {"linux", "elf", "posix"},
    "macos": {"macos", "posix"},
    "windows": {"windows"},
}
GENERATED = {"build_config.h"}
STANDARD_C = re.compile(
    r"(assert|ctype|errno|float|inttypes|limits|math|std(align|arg|atomic|bool|def|int|io|lib)"
    r"|string|time)\.h"
)
LIBRARIES = re.compile(
    r"(curl|hiredis|openssl|shaderc|spirv|spirv-tools)/.*"
    r"|(expat|jansson|microhttpd|spirv_cross_c|sqlite3|uv|xxhash|yaml|zstd)\.h"
)
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)', re.MULTILINE)


def layer_of(path: Path) -> str:
    return next(str(folder) for folder in path.parents if str(folder) in LAYERS)


def may_include(layer: str, other: str) -> bool:
    return layer == other or any(may_include(below, other) for below in LAYERS[layer])


def systems_of(path: Path) -> set[str]:
    """Returns the system folders whose headers a file at `path` may include."""
    return {system for part in path.parts for system in SYSTEM_FOLDERS.get(part, ())}


def module_of(path: Path) -> str:
    """A .c and the .h beside it are one module."""
    return str(path.with_suffix(""))


def problems(root: Path) -> Iterator[str]:
    uses: dict[str, set[str]] = {}
    tops = sorted({layer.split("/")[0] for layer in LAYERS})
    for path in (found.relative_to(root) for top in tops for found in (root / top).rglob("*.[ch]")):
        module = module_of(path)
        for quote, name in INCLUDE.findall((root / path).read_text(encoding="utf-8")):
            header = Path("include", name) if (root / "include" / name).exists() else Path(name)
            if quote == "<":
                if not (
                    systems_of(path) or STANDARD_C.fullmatch(name) or LIBRARIES.fullmatch(name)
                ):
                    yield f"{path}: <{name}> is a system's header, outside a system's folder"
            elif name in GENERATED:
                continue
            elif not (root / header).exists():
                yield f'{path}: "{name}" is not a path from the root'
            elif not may_include(layer_of(path), layer_of(header)):
                yield f"{path}: {layer_of(path)} may not include {name}"
            elif not systems_of(header) <= systems_of(path):
                yield f"{path}: {name} is for one system only"
            elif module_of(header) != module:
                uses.setdefault(module, set()).add(module_of(header))
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        yield f"a circle of includes: {' -> '.join(reversed(error.args[1]))}"


def main() -> None:
    found = list(problems(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1]))
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
