"""Makes a command for Slang or DXC from a seed, with a random tree of headers and modules."""

import posixpath
import random
import shlex
from dataclasses import dataclass, field

from random_commands import FOLDERS, ROOT, STEMS, Command

SOURCE_SUFFIXES = (".h", ".hlsl", ".slang", ".md")

# At most one choice is taken from each line of options, and exactly one of the outputs.
OPTIONS = {
    "slangc": [
        ["-O0", "-O2", "-O3"],
        ["-g", "-g1", "-g0", "-obfuscate"],
        ["-matrix-layout-row-major", "-fvk-use-scalar-layout", "-fvk-u-shift 4 all"],
        ["-DUNUSED", "-D UNUSED=2", "'-DUNUSED=a b'"],
        ["-warnings-as-errors all", "-warnings-disable 15901", "-line-directive-mode none"],
        ["-depfile out/a.d", "'-depfile' 'out/a b.d'"],
        ["-reflection-json out/a.json", "-no-such-option", "-profile spirv_1_5", "-lang slang"],
    ],
    "dxc": [
        ["-O0", "-O1", "-Od"],
        ["-Zi", "-Zi -Qembed_debug", "-Qstrip_reflect"],
        ["-Zpr", "-HV 2018", "-enable-16bit-types"],
        ["-DUNUSED", "-D UNUSED=2", "/DUNUSED=3"],
        ["-WX", "-no-warnings", "-nologo"],
        ["-E main", "-Emain", "-no-such-option"],
        ["-Vi", "''", "-DUNUSED=1 -DUNUSED=2", "-fdiagnostics-format=msvc"],
    ],
}
OUTPUTS = {
    "slangc": [
        *["-o out/a.spv", "-target spirv -o out/a.bin"] * 3,
        *("-target spirv", "-target spirv-asm", "-target hlsl", "-o out/a.metal", "-o out/a.wgsl"),
        *("-o out/a.spv -o out/a.glsl", "-o out/a.slang-module", "-E", "-o absent/a.spv"),
        "-target spirv -source-embed-style u8 -o out/a.h",
    ],
    "dxc": [
        *["-spirv -Fo out/a.spv", "-Fo out/a.dxil"] * 3,
        *("-spirv", "", "-Fh out/a.h -Vn code", "-Fo out/a.dxil -Fc out/a.txt -Fre out/a.bin"),
        *("-spirv -Fh out/a.h", "-P -Fi out/a.i", "-M", "-MD -MF out/a.d", "-Fo absent/a.dxil"),
        *("/Foout/a.dxil -Zs -Fd out/", "-Fo out/a.dxil -Fsh out/a.bin", "-M -Fo out/a.dxil"),
    ],
}


@dataclass
class Unit:
    """A header, or a module of Slang. Its value goes into the compiled code."""

    stem: str
    is_module: bool
    lines: list = field(default_factory=list)  # that include or import other units
    children: list = field(default_factory=list)

    @property
    def value(self):
        return f"{self.stem}()" if self.is_module else self.stem.upper()

    def sum(self, number):
        return " + ".join([str(number), *(child.value for child in self.children)])

    def text(self, number):
        lines = "".join(f"{line}\n" for line in self.lines)
        if self.is_module:
            return f"{lines}public uint {self.stem}() {{ return {self.sum(number)}; }}\n"
        return f"#pragma once\n{lines}#define {self.value} ({self.sum(number)})\n"


@dataclass
class TreeCommand(Command):
    units: dict = field(default_factory=dict)  # by stem

    @property
    def depends_on_place(self):
        signs = ("-g", "-obfuscate", "-depfile", "-Zi", "-M")
        return any(ROOT in word or word.startswith(signs) for word in self.arguments)

    def text_for(self, path, number):
        """Returns a valid file for that path with another value, or None if there is none."""
        name = posixpath.basename(path)
        unit = self.units.get(name.split(".")[0].replace("-", "_"))
        if unit is None or not name.endswith(SOURCE_SUFFIXES):
            return None
        return f"```slang\n{unit.text(number)}```\n" if name.endswith(".md") else unit.text(number)


class Maker:
    def __init__(self, seed, compiler):
        self.rng = random.Random(seed)
        self.command = TreeCommand(compiler, uses_launcher=self.rng.random() < 0.3)
        self.is_slang = compiler == "slangc"
        self.include_folders = [f"top/{name}" for name in self.rng.sample(FOLDERS[1:], 2)]
        self.defines = []

    def chance(self, probability):
        return self.rng.random() < probability

    def name_header(self, unit):
        """Returns the line that includes the header, its file's name, and whether it is angled."""
        name = self.rng.choice(["", "", "sub/", "../common/", "./"]) + f"{unit.stem}.h"
        if self.chance(0.2):
            return f"#include <{name}>", name, True
        if not self.is_slang and self.chance(0.15):
            return f'#define NAME_{unit.stem} "{name}"\n#include NAME_{unit.stem}', name, False
        if not self.is_slang and self.chance(0.15):
            missing = f"#else\n#define {unit.value} 0\n#endif"
            return f'#if __has_include("{name}")\n#include "{name}"\n{missing}', name, False
        if not self.is_slang and self.chance(0.1):
            return '#include "{}"'.format(name.replace("/", "\\")), name, False
        return (
            self.rng.choice(['#include "{}"', '# /**/ include\\\n"{}"']).format(name),
            name,
            False,
        )

    def name_module(self, unit):
        parts = [*self.rng.choice([[], [], ["sub"]]), unit.stem]
        file_name = "/".join(parts).replace("_", self.rng.choice("_-")) + ".slang"
        name = ".".join(parts)
        if self.chance(0.1):
            self.defines.append(f"-DNAME_{unit.stem}={name}")
            name = f"NAME_{unit.stem}"
        elif self.chance(0.2):
            name = f'"{file_name}"'
        form = self.rng.choice(["import {};", "import {};", "__import\n  {} /* x */ ;"])
        return form.format(name), file_name, False

    def add_children(self, parent, folder, above=()):
        for _ in range(self.rng.choice([[1, 1, 2], [0, 1], [0, 0, 1], [0]][len(above)])):
            is_module = self.is_slang and self.chance(0.5)
            unit = Unit(f"unit_{len(self.command.units)}", is_module)
            self.command.units[unit.stem] = unit
            line, name, is_angled = (self.name_module if is_module else self.name_header)(unit)
            # DXC also looks beside each file that led to the includer.
            beside = [folder] * 2 + ([] if self.is_slang else list(above))
            base = self.rng.choice(self.include_folders + beside * (not is_angled))
            path = posixpath.normpath(f"{base}/{name}")
            parent.lines.append(line)
            parent.children.append(unit)
            self.add_children(unit, posixpath.dirname(path), (*above, folder))
            if not self.chance(0.03):
                self.write(path, unit.text(self.rng.randrange(1000)))

    def write(self, path, text):
        text = text.replace("\n", "\r\n") if self.chance(0.1) else text
        self.command.files[path] = "\ufeff" * self.chance(0.05) + text

    def add_source(self):
        path = f"top/{self.rng.choice(FOLDERS)}/{self.rng.choice(STEMS)}"
        path += ".slang" if self.is_slang else ".hlsl"
        root = Unit("", False)
        self.add_children(root, posixpath.dirname(path))
        extras = ["#warning careful", "#error stop", '#if 0\n#include "unused.h"\n#endif']
        extras += ["import_ant;", "// import the rest", '#line 7 "elsewhere.h"']
        lines = root.lines + [extra for extra in extras if self.chance(0.05)]
        value = root.sum(self.rng.randrange(1000))
        value += " + getStringHash(__FILE__)" * (self.is_slang and self.chance(0.05))
        self.write(
            path,
            "\n".join(lines) + '\nRWStructuredBuffer<uint> numbers;\n[shader("compute")]\n'
            f"[numthreads(1, 1, 1)] void main() {{ numbers[0] = {value}; }}\n",
        )
        return path

    def spell(self, path):
        relative = posixpath.relpath(path, self.command.folder)
        return self.rng.choice([relative] * 5 + [f"./{relative}", f"{ROOT}/{path}"])

    def make(self):
        command, rng = self.command, self.rng
        source = self.add_source()
        command.folder = rng.choice(["top", "top", "top/build", posixpath.dirname(source)])
        command.folders = {f"{command.folder}/out", *self.include_folders}
        if self.chance(0.15):
            command.symbolic_links["top/link"] = self.include_folders[0].removeprefix("top/")
            self.include_folders[0] = "top/link"
        parts = [[self.spell(source)], *([define] for define in self.defines)]
        for folder in map(self.spell, self.include_folders):
            parts.append(rng.choice([["-I", folder], [f"-I{folder}"], [f"-I{folder}/"]]))
        parts += [
            shlex.split(rng.choice(line)) for line in OPTIONS[command.compiler] if self.chance(0.2)
        ]
        parts.append(shlex.split(rng.choice(OUTPUTS[command.compiler])))
        parts.append(["-entry", "main"] if self.is_slang else ["-T", "cs_6_2"])
        rng.shuffle(parts)
        command.arguments = [word for part in parts for word in part]
        return command


def random_tree_command(seed, compiler):
    return Maker(seed, compiler).make()
