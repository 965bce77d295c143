"""Makes a compiler's command, its files and its environment from a seed.

What docs/differences.md lists as different is left out. The shaders are of #version 140, at which
a compiler starts in a third of the time.
"""

import posixpath
import random
import shlex
from dataclasses import dataclass, field

ROOT = "@ROOT@"  # stands for the checkout's absolute path
FOLDERS = ["src", "src", "a b", "dé", "x=1", "it's", "s;&|", "$v#", "[c:]", "deep/er"]
STEMS = ["a", "a", "a", "two words", "ü", "k=v", "a.b", "100%", "$#"]
ENVIRONMENTS = [
    {"LC_ALL": "C.UTF-8"},
    {"LC_ALL": "tr_TR.ISO-8859-9"},
    {"TMPDIR": "/nonexistent"},
    {"TMPDIR": "."},
    {"HOME": None},
    {"MALLOC_PERTURB_": "17"},
    {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=50"},
    {"LD_LIBRARY_PATH": "/nonexistent"},
    {"POSIXLY_CORRECT": "1"},
    {"TERM": "xterm-256color", "CLICOLOR_FORCE": "1"},
    {"MAKEFLAGS": "-j2 --jobserver-auth=3,4"},
    {"FILLER": "x" * 100_000},
]
STATES = ["umask 077", "umask 002", "ulimit -s 512", "ulimit -t 100", "ulimit -f 20000"]
STATES += ["ulimit -n 64", "trap '' PIPE", "trap '' INT HUP"]
STATES_WITHOUT_SANITIZERS = ["ulimit -v 2000000", "ulimit -n 12"]

# At most one choice is taken from each line.
GLSLC_OPTIONS = [
    ["-O", "-O", "-Os", "-O0"],
    ["-g"],
    ["-w", "-Werror"],
    ["--target-env=vulkan1.1", "--target-env=vulkan1.2", "--target-spv=spv1.3"],
    ["-std=140", "-std=150core"],
    ["-fauto-bind-uniforms", "-fauto-map-locations", "-fnan-clamp", "-finvert-y"],
    ["-DUNUSED", "-DUNUSED=a b", "-DA__B=1", "-DUNUSED="],
]
GLSLC_MODES = ["", "", "", "", "-c", "-c", "-c", "-S", "-mfmt=num", "-mfmt=c", "-E", "-M"]
GLSLANG_OPTIONS = [
    ["-g", "-g0", "-gV", "-gVS"],
    ["-Od", "-Os"],
    ["-x", "--vn words"],
    ["-w", "--quiet"],
    ["--target-env vulkan1.1", "--target-env spirv1.3"],
    ["--aml", "--amb", "--nan-clamp", "--invert-y", "--spirv-val", "--glsl-version 150"],
    ["-DUNUSED", "-DUNUSED=2", "--D UNUSED=3", "-e main", "-e other --sep main"],
    ["-UV", "--U V", "-UUNUSED", "--undef-macro UNUSED"],
    ["'-P#define V 4'", "--P '#undef V'", "'-P#extension GL_EXT_shader_16bit_storage : enable'"],
    [
        "-l",
        "--no-link",
        "--keep-uncalled",
        "--enhanced-msgs",
        "-R",
        "-C",
        "--auto-sampled-textures",
    ],
    [
        "--shift-UBO-binding 3",
        "--sbb frag 2",
        "--shift-ssbo-binding 4 0",
        "--rsb 1",
        "--sib 1 0 2 1",
    ],
]
GLSLANG_UNCACHED = ["-H", "-i", "-q", "-t", "-P#include <absent>", "--absolute-path"]


@dataclass
class Command:
    """Paths of files, links and folders are from the checkout's top."""

    compiler: str  # glslc or glslang
    uses_launcher: bool  # it is run as `shaderd-client COMPILER`
    folder: str = "."
    arguments: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    symbolic_links: dict = field(default_factory=dict)
    hard_links: dict = field(default_factory=dict)
    folders: set = field(default_factory=set)
    environment: dict = field(default_factory=dict)
    redirections: list = field(default_factory=list)
    states: list = field(default_factory=list)
    piped_from: str = ""

    @property
    def script(self):
        """For `sh -c`. The program and its arguments follow."""
        steps = [f"exec {redirection}" for redirection in self.redirections]
        body = "; ".join([*steps, *self.states, 'exec "$@"'])
        return f"cat {shlex.quote(self.piped_from)} | {{ {body}; }}" if self.piped_from else body

    @property
    def depends_on_place(self):
        options = ("-gV", "-gVS", "--absolute-path")
        return any(ROOT in word or word in options for word in self.arguments)


class Generator:
    def __init__(self, seed, is_sanitized):
        self.rng = random.Random(seed)
        self.states = STATES if is_sanitized else STATES + STATES_WITHOUT_SANITIZERS
        self.is_glslc = self.chance(0.65)
        self.command = Command("glslc" if self.is_glslc else "glslang", self.chance(0.25))
        self.source_folder = self.rng.choice([".", *FOLDERS])
        self.stage = self.rng.choice(["vert", "frag"])
        self.options = []  # groups of words, whose order is free

    def chance(self, share):
        return self.rng.random() < share

    def pick(self, **weights):
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def relative(self, path):
        return posixpath.relpath(f"/{path}", f"/{self.command.folder}")

    def spell(self, path):
        """One of the names that a path has from the working folder."""
        way = self.pick(plain=40, dot=4, doubled=2, absolute=1, linked=3)
        if way == "linked":
            self.command.symbolic_links["top"] = "."
            return f"{self.relative('top')}/{path}"
        before = {"plain": "", "dot": "./", "doubled": ".//"}
        return f"{ROOT}/{path}" if way == "absolute" else before[way] + self.relative(path)

    def write(self, path, text):
        """Adds a file, which may be a link to one elsewhere."""
        path = posixpath.normpath(path)
        if self.chance(0.1):
            text = text.replace("\n", "\r\n")
        if self.chance(0.08) and path not in self.command.files:
            kept = f"store/{len(self.command.files)}"
            self.command.symbolic_links[path] = posixpath.relpath(f"/{kept}", f"/{path}/..")
            path = kept
        self.command.files[self.linked_file(path)] = text

    def linked_file(self, path):
        target = self.command.symbolic_links.get(path)
        return path if target is None else posixpath.normpath(f"{path}/../{target}")

    def statement(self):
        """A line for the body of main(). Its number keeps other commands from sharing a result."""
        kind = self.pick(plain=80, warning=6, error=1, directive=1, line=4, unused=4)
        return (
            f"sum += {self.rng.randrange(1 << 30)};\n"
            + {
                "plain": "",
                "warning": "#extension GL_EXT_unheard_of : warn\n",
                "error": "sum += undeclared;\n",
                "directive": "#error stopped here\n",
                "line": '#line 40 "named.glsl"\n',
                "unused": '#if 0\n#include "absent.h"\n#endif\n',
            }[kind]
        )

    def include(self, folder, search_path, depth):
        """Writes a header for a file in `folder`, and returns the lines that include it."""
        name = f"{self.rng.choice(['h', 'h', 'sub/h', 'h é'])}{self.rng.randrange(10**6)}.h"
        above = 1 if self.is_glslc else 6  # only glslang looks in the folders of outer files
        way = self.pick(beside=60, searched=30 * len(search_path), top=8, above=above, missing=1)
        homes = {"searched": self.rng.choice(search_path or [""]), "above": self.source_folder}
        path = posixpath.normpath(f"{homes.get(way, '.' if way == 'top' else folder)}/{name}")
        if way == "top":
            name = posixpath.relpath(f"/{path}", f"/{folder}")
        line = f'#include "{name}"\n'
        if way == "searched" and self.chance(0.3):
            line = f"#include <{name}>\n"
        if way == "missing":
            return line
        if search_path and way != "top" and self.chance(0.3):  # it hides the other, or is hidden
            self.write(f"{self.rng.choice(search_path)}/{name}", self.statement())
        text = self.body(posixpath.dirname(path) or ".", search_path, depth + 1)
        if self.chance(0.3):
            guard = f"GUARD{self.rng.randrange(10**6)}"
            itself = f'#include "{posixpath.basename(path)}"\n' * self.chance(0.3)
            text = f"#ifndef {guard}\n#define {guard}\n{text}{itself}#endif\n"
        self.write(path, text)
        return line * self.rng.choice([1, 1, 1, 2])

    def body(self, folder, search_path, depth):
        count = self.rng.choice([[0, 1, 1, 2], [0, 0, 1, 2], [0, 0, 1], [0]][depth])
        lines = [self.include(folder, search_path, depth) for _ in range(count)]
        return "".join([self.statement(), *lines])

    def shader(self, folder, search_path):
        result = "gl_Position = vec4" if self.stage == "vert" else "gl_FragDepth = float"
        return (
            "#version 140\n#extension GL_GOOGLE_include_directive : require\n"
            "#ifndef V\n#define V 1\n#endif\nvoid main() {\nint sum = V;\n"
            f"{self.body(folder, search_path, 0)}{result}(sum);\n}}\n"
        )

    def add_search_path(self):
        folders = self.rng.sample(["inc", "lib/inc", "i n c", "."], self.rng.choice([0, 1, 1, 2]))
        self.command.folders.update(folders)
        for folder in folders + ["nowhere"] * self.chance(0.1):
            spelling = self.spell(folder) + "/" * self.chance(0.15)
            is_apart = self.is_glslc and self.chance(0.3)
            self.options.append(["-I", spelling] if is_apart else [f"-I{spelling}"])
        return folders

    def add_input(self, search_path):
        """Returns the words that name it."""
        command = self.command
        kind = self.pick(file=60, staged=10, stdin=6, redirected=3, piped=2, fd=3, absent=1)
        extension = self.stage if kind == "file" else "glsl"
        path = f"{self.source_folder}/{self.rng.choice(STEMS)}.{extension}"
        is_named = kind in ("file", "staged", "absent")
        if kind != "absent":
            self.write(
                path, self.shader(self.source_folder if is_named else command.folder, search_path)
            )
        stage = [f"-fshader-stage={self.stage}"] if self.is_glslc else ["-S", self.stage]
        if is_named:
            return [*stage * (kind != "file" and self.chance(0.95)), self.spell(path)]
        if kind == "piped" or (kind == "stdin" and self.chance(0.5)):
            command.piped_from = self.relative(path)
        else:
            fd = 5 if kind == "fd" else 0
            command.redirections.append(f"{fd}<{shlex.quote(self.relative(path))}")
        if kind == "stdin":
            return [*stage, "-"] if self.is_glslc else ["--stdin", *stage]
        return [*stage, "/dev/fd/5" if kind == "fd" else "/dev/stdin"]

    def add_output(self):
        """Returns its name, or None for the compiler's own choice."""
        command = self.command
        kind = self.pick(
            new=12, default=4, old=3, link=2, dangling=1, hard=1, dash=2, stdout=2, fd=2, null=1
        )
        path = f"out/{self.rng.choice(STEMS)}.spv"
        command.folders.add("out")
        if kind in ("old", "link", "hard"):
            command.files[path if kind == "old" else "out/other"] = "old " * 2000
        if kind in ("link", "dangling"):
            command.symbolic_links[path] = "other"
        elif kind == "hard":
            command.hard_links[path] = "out/other"
        elif kind == "fd":
            target = self.rng.choice([shlex.quote(self.relative(path)), "&1"])
            command.redirections.append(f"6>{target}")
        special = {"dash": "-", "stdout": "/dev/stdout", "fd": "/dev/fd/6", "null": "/dev/null"}
        name = None if kind == "default" else special.get(kind) or self.spell(path)
        if name is not None:
            self.options.append(["-o", name])
        return name

    def add_glslc_options(self, output):
        mode = self.rng.choice(GLSLC_MODES)
        self.options += [[mode]] * bool(mode)
        self.options += [[self.rng.choice(line)] for line in GLSLC_OPTIONS if self.chance(0.25)]
        if mode != "-M" and self.chance(0.4):
            self.options.append(["-MD"])
            if self.chance(0.5) or (output or "").startswith("/dev/"):
                self.options.append(["-MF", self.spell("out/rule.d")])
            if self.chance(0.2):
                self.options.append(["-MT", "a target"])
        if self.chance(0.02):
            self.options.append([self.rng.choice(["--unheard-of", "-std=1", "-O9"])])

    def add_glslang_options(self):
        self.options.append(["-V"])
        for line in GLSLANG_OPTIONS:
            if self.chance(0.3):
                self.options.append(shlex.split(self.rng.choice(line)))
        if self.chance(0.4):
            self.options.append(["--depfile", self.spell("out/rule.d")])
        if self.chance(0.08):
            self.options.append([self.rng.choice(GLSLANG_UNCACHED)])

    def add_environment(self):
        command = self.command
        for _ in range(self.rng.choice([0, 0, 1, 2])):
            command.environment.update(self.rng.choice(ENVIRONMENTS))
        # A limit can be lowered only, so the higher of two comes first.
        command.states = sorted(self.rng.sample(self.states, self.rng.choice([0, 0, 1, 2])))[::-1]
        if self.chance(0.1):
            command.redirections.append(self.rng.choice([">printed", ">>printed", "2>errors"]))
        if not command.piped_from and not command.redirections and self.chance(0.05):
            command.redirections.append("<&-")

    def generate(self):
        command = self.command
        command.folder = self.rng.choice([".", ".", self.source_folder, "build", "b d/é"])
        command.folders.add(command.folder)
        search_path = self.add_search_path()
        inputs = self.add_input(search_path)
        output = self.add_output()
        if self.is_glslc:
            self.add_glslc_options(output)
        else:
            self.add_glslang_options()
        if self.is_glslc and output is None and self.chance(0.4):
            self.write(f"second.{self.stage}", self.shader(".", search_path))
            self.options += [["-c"], [self.spell(f"second.{self.stage}")]]
        # For glslc the last of two values wins. For glslang they are an error.
        count = self.rng.randrange(3 if self.is_glslc or self.chance(0.1) else 2)
        self.options += [[f"-DV={self.rng.randrange(9)}"] for _ in range(count)]
        self.options.append(inputs)
        self.rng.shuffle(self.options)
        command.arguments = [word for group in self.options for word in group]
        self.add_environment()
        return command


def random_command(seed, is_sanitized):
    return Generator(seed, is_sanitized).generate()
