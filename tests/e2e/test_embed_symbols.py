"""A set's names in C either compile, or are refused before anything is written."""

import json
import re

import pytest
from world import need, shader

BUILD = ["shaderd-client", "build", "m.yaml", "-o", "out", "--embed", "k"]
COMPILERS = ["cc -Wall -Werror", "c++ -xc++ -Wall -Werror"]


def write_manifest(w, names):
    w.write("a.comp", shader())
    w.write("m.yaml", json.dumps({"shaders": [{"source": "a.comp", "name": n} for n in names]}))


@pytest.mark.parametrize(
    ("name", "symbol", "cause"),
    [
        ("float", "{name}", "a keyword of C or C++"),
        ("and", "{name}", "a keyword of C or C++"),
        ("cast", "static_{name}", "a keyword of C or C++"),
        ("div", "{name}", "a name of the C library"),
        ("exp", "{name}f", "a name of the C library"),
        ("uint8", "{name}_t", "a name of the C library"),
        ("INT_FAST8", "{name}_MAX", "a name of the C library"),
        ("linux", "{name}", "a name that the compiler defines or reserves"),
        ("FILE", "__{name}__", "a name that the compiler defines or reserves"),
        ("find", "k_{name}", "a name that the generated files use"),
        ("COUNT", "K_{name}", "a name that the generated files use"),
    ],
)
def test_a_reserved_name_is_refused_with_its_cause(w, name, symbol, cause):
    write_manifest(w, [name])
    in_c = symbol.replace("{name}", name)
    expected = f"m.yaml:1: '{name}' would be {in_c} in C, which is {cause}\n"
    assert w.fails(*BUILD, "--symbol", symbol) == expected
    assert w.fails(*BUILD, "--size-symbol", symbol) == expected
    assert not (w.dir / "out").exists()


def test_a_features_macro_is_checked_too(w):
    w.write("a.comp", shader())
    for macro in ("true", "K_LIST", "code"):
        feature = f"features: {{f: {{probe: GL_EXT_no_such_thing, macro: {macro}}}}}\n"
        w.write("m.yaml", "shaders: [{source: a.comp}]\n" + feature)
        assert w.fails(*BUILD).startswith(f"m.yaml:2: 'f' would be {macro} in C")


@pytest.mark.parametrize("options", [[], ["--portable"], ["--compress"], ["--coff=x64"]])
def test_every_word_of_the_generated_files_is_refused_or_compiles(w, options):
    build = [*BUILD, *options, "--symbol={name}", "--size-symbol={name}_len"]
    write_manifest(w, ["first"])
    w.ok(*build)
    words = set(re.findall(r"\b[A-Za-z]\w*", (w.read("out/k.c") + w.read("out/k.h")).decode()))
    words |= {
        "k_search",
        "k_compare",
        "k_bytes",
        "X",
        "ushort",
        "basename",
        "matmul_t",
        "integer_t",
    }
    names = sorted(word for word in words if not re.search("_len|[0-9a-f]{16}", word))
    while True:
        write_manifest(w, names)
        done = w.run(*build)
        if done.returncode == 0:
            break
        names.remove(re.match(r"m.yaml:1: '(\w+)' would be", done.stderr.decode())[1])
    assert {"k_search", "k_select", "X", "ushort", "matmul_t", "integer_t"} <= set(names)
    w.write("list.c", '#include "k.h"\n#define Y(a, b, c, d) #a,\nconst char *y_[] = {K_LIST(Y)};')
    for compiler in COMPILERS:
        name, *flags = compiler.split()
        w.ok(need(name), *flags, "-Iout", "-c", "out/k.c", "list.c")
