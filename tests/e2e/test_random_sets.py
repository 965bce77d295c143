"""Random sets are edited, interrupted and linked, and the program has the plain compiler's bytes.

All the sets use the same paths, daemon and caches of objects, as the builds of one project would.
"""

import functools
import itertools
import json
import os
import random
import shutil
import struct
from dataclasses import dataclass

from object_caches import start_ccache, start_sccache
from world import need, shader

# Each set takes the next of these, so that a few dozen sets meet them all.
LINKERS = {
    "gcc": [],
    "gcc -flto": ["-flto-partition=max"],
    "clang": [],
    "clang -flto": ["-fuse-ld=lld"],
    "clang -flto=thin": ["-fuse-ld=lld", "-Wl,--thinlto-cache-dir=../thin"],
}
TOOLS = list(itertools.product([None, "ccache", "sccache"], LINKERS))
ODD_NAMES = ["", " b", "-é", '"q"', "??-", "*/x", "/sub/x", "%$@^~", "'", ".spv", "ψ/字"]
# With their chances. Only under a stable header can an edit leave the generated C nearly as it was.
SWITCHES = {"--compress": 0.4, "--stable-header": 0.75, "--strip": 0.4, "--reflect": 0.4}
SYMBOLS = ["--symbol={name}_data", "--size-symbol={name}_len"]
CALLS = ["rename,renameat,renameat2", "rename,renameat,renameat2", "unlink,unlinkat", "write"]
SAME_SIZE_BODIES = ["V + 70001", "V + 70002", "V + 70003"]
# The last gives equal modules for every label.
BODIES = [*SAME_SIZE_BODIES, *SAME_SIZE_BODIES, "V * b + 3", "7"]
PROGRAM = r"""
#include "set.h"
int putchar(int);
static void put(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        putchar(((const unsigned char *)bytes)[i]);
}
static void show(const uint32_t *code, uint32_t size)
{
    put(&size, sizeof size);
    put(code, size);
}
#define SHOW(identifier, name, code, size) show(code, (uint32_t)size);
#define SELECT(id, label) { \
    const char *const pairs[] = {"V", label, NULL}; \
    const struct set_shader *found = set_select(id, pairs); \
    show(found->code, (uint32_t)found->size); }
int main(void) { SET_LIST(SHOW) %s return 0; }
"""


@dataclass
class Shader:
    id: str
    name: str
    route: str  # by which the manifest reaches its source
    labels: list
    body: str
    writes_glsl: bool

    def entry(self):
        source = {
            "plain": f"v1/{self.id}.comp",
            "glob": f"v1/{self.id}.c*",
            "linked folder": f"latest/{self.id}.comp",
            "linked file": f"links/{self.id}.comp",
        }[self.route]
        step = {"tool": "spirv-cross", "flags": ["--vulkan-semantics"], "output": "{name}.glsl"}
        return {
            "source": source,
            "name": self.name + "_{V}",
            "axes": {"V": self.labels},
            **({"then": [step]} if self.writes_glsl else {}),
        }


class References:
    """What the real tools give, each asked once."""

    def __init__(self, w):
        self.w = w
        self.get = functools.cache(self.make)

    def make(self, body, label, kind):
        w = self.w
        if kind == "module":
            return w.reference(w.write("reference.comp", shader(body)), f"-DV={label}")
        module = w.write("reference.spv", self.get(body, label, "module"))
        if kind == "glsl":
            return w.ok(need("spirv-cross"), "--vulkan-semantics", module)
        stripped = w.ok(need("spirv-opt"), "--strip-debug", module, "-o", "-")
        # The optimizer computes the header's bound afresh, which --strip has no need to do.
        return module.read_bytes()[:20] + stripped[20:]


class Case:
    def __init__(self, w, references, caches, number, seed):
        self.w, self.references = w, references
        self.random = choose = random.Random(f"{seed} {number}")
        cache, self.compiler = TOOLS[(seed + number) % len(TOOLS)]
        self.cache = [caches[cache]] if cache else []
        forms = ["--incbin"] * 3 + ["--portable"]
        # Only GNU ld takes a COFF object for an ELF program.
        forms += ["--coff=x64"] * (self.compiler == "gcc" and os.uname().machine == "x86_64")
        self.options = [choose.choice(forms)]
        self.options += [switch for switch, chance in SWITCHES.items() if choose.random() < chance]
        self.options += choose.choice([[], [], SYMBOLS, SYMBOLS[1:]])
        self.out = choose.choice(["out", "o ut é", "linked"])
        self.command = ["shaderd-client", "build", "m.yaml", "-o", self.out, "--embed=set"]
        self.shaders = [self.new_shader(i) for i in range(choose.randint(1, 3))]

        shutil.rmtree(w.dir / "set", ignore_errors=True)
        for folder in ("v1", "links", "target"):
            (w.dir / "set" / folder).mkdir(parents=True)
        (w.dir / "set/latest").symlink_to("v1")
        (w.dir / "set/linked").symlink_to("target")
        for i in range(3):
            (w.dir / f"set/links/s{i}.comp").symlink_to(f"../v1/s{i}.comp")

    def new_shader(self, i):
        choose = self.random
        return Shader(
            id=f"s{i}",
            name=f"n{i}{choose.choice(ODD_NAMES)}",
            route=choose.choice(["plain", "glob", "linked folder", "linked file"]),
            labels=choose.sample([1, 2, 3], choose.randint(1, 3)),
            body=choose.choice(BODIES),
            writes_glsl=choose.random() < 0.2,
        )

    def edit(self):
        """Most edits keep the names and the sizes, since those are the ones that tools miss."""
        i = self.random.randrange(len(self.shaders))
        if self.random.random() < 0.3:
            self.shaders[i] = self.new_shader(i)
        else:
            following = dict(itertools.pairwise(BODIES[:4]))
            self.shaders[i].body = following.get(self.shaders[i].body, BODIES[0])

    def write_sources(self):
        for one in self.shaders:
            self.w.write(f"set/v1/{one.id}.comp", shader("BODY", f'#include "../{one.id}.h"'))
            self.w.write(f"set/{one.id}.h", f"#define BODY {one.body}\n")
        entries = [one.entry() for one in self.shaders]
        self.w.write("set/m.yaml", json.dumps({"shaders": entries}, ensure_ascii=False))

    def expected_files(self):
        """Maps each file's name to its id, its label and its bytes, in the manifest's order."""
        files = {}
        module = "stripped" if "--strip" in self.options else "module"
        for one in self.shaders:
            for label in one.labels:
                name, get = f"{one.name}_{label}", self.references.get
                files[f"{name}.spv"] = one.id, label, get(one.body, label, module)
                if one.writes_glsl:
                    files[f"{name}.glsl"] = f"{one.id}.glsl", label, get(one.body, label, "glsl")
        return files

    def expected_list(self):
        files = self.expected_files().values()
        return b"".join(struct.pack("=I", len(data)) + data for _, _, data in files)

    def build(self, *prefix):
        self.write_sources()
        return self.w.run(*prefix, *self.command, *self.options, cwd="set")

    def interrupt_build(self):
        calls, signal = self.random.choice(CALLS), self.random.choice(["INT", "KILL"])
        inject = f"inject={calls}:signal={signal}:when={self.random.randint(1, 8)}"
        return self.build(need("strace"), "-o", os.devnull, "-e", f"trace={calls}", "-e", inject)

    def compile(self, source):
        command = *self.cache, *self.compiler.split(), f"-I{self.out}", "-c", source
        return self.w.run(*command, "-o", os.path.basename(source)[:-1] + "o", cwd="set")

    def run_program(self, selections=""):
        """Returns the step that failed, or else the program's run."""
        self.w.write("set/main.c", PROGRAM % selections)
        for source in (f"{self.out}/set.c", "main.c"):
            if (done := self.compile(source)).returncode != 0:
                return done
        objects = ["main.o", "set.o"] + [f"{self.out}/set.pack.obj"] * (
            "--coff=x64" in self.options
        )
        link = *self.compiler.split(), *LINKERS[self.compiler], *objects, "-lzstd"
        done = self.w.run(*link, cwd="set")
        return done if done.returncode != 0 else self.w.run("./a.out", cwd="set")

    def check(self):
        """Returns whether a build was cut short."""
        assert (done := self.build()).returncode == 0, done.stderr
        assert (done := self.compile(f"{self.out}/set.c")).returncode == 0, done.stderr
        before = self.expected_list()
        self.edit()
        is_cut_short = self.random.random() < 0.5 and self.interrupt_build().returncode != 0
        if is_cut_short:
            done = self.run_program()
            if done.args[-1] == "./a.out":
                assert done.stdout in (before, self.expected_list()), "a mixture of two builds"
            self.edit()

        assert (done := self.build()).returncode == 0, done.stderr
        files = self.expected_files()
        done = self.run_program("".join(f'SELECT("{i}", "{v}")' for i, v, _ in files.values()))
        assert (done.returncode, done.stdout) == (0, self.expected_list() * 2), done.stderr
        found = self.w.files(f"set/{self.out}/")
        found = {n: d for n, d in found.items() if not n.startswith(("set.", ".shaderd-"))}
        assert found == {name: data for name, (_, _, data) in files.items()}
        return is_cut_short


def test_the_program_holds_the_plain_compilers_bytes(w, request):
    option = request.config.option
    for tool in ("clang", "ld.lld", "strace"):
        need(tool)
    w.turn_off_leak_check()
    caches = {"ccache": start_ccache(w), "sccache": start_sccache(w)}
    references = References(w)
    numbers = option.set or range(option.sets)
    cut_short = 0
    for done, number in enumerate(numbers, 1):
        case = Case(w, references, caches, number, option.seed)
        try:
            cut_short += case.check()
        except AssertionError as error:
            what = f"{case.cache} {case.compiler} {case.options} {case.shaders}"
            raise AssertionError(f"--seed {option.seed} --set {number}: {what}") from error
        if done % 50 == 0 or done == len(numbers):
            print(f"{done} sets, of which {cut_short} had a build cut short", flush=True)
