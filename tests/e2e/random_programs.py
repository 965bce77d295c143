"""Random preprocessor programs, and random changes to their text and their defines.

Every line of a program lies within the body of main(), where a statement changes the variable v.
A wrong guess about any condition or macro therefore shows in the module.
"""

import copy

GIVEN = ["D0", "D1", "D2", "D3", "D4", "D12"]  # every command defines these as numbers
OPTIONAL = ["O0", "O1", "O2", "_O3"]  # a command may or may not define these
OWN = ["M0", "M1", "M2"]  # the source defines these
HEADERS = ["a.h", "b.h", "sub/c.h"]
OPERATORS = "|| && || && | & ^ == != < > <= >= << >> + - * / %".split()
NUMBERS = "0 0 1 1 2 3 7 0x10 31".split()
ODD_NUMBERS = "010 1u 2147483647 4294967295 0x80000000 0XA".split()
BUILT_IN = """GL_ES VULKAN GL_SPIRV GL_VERTEX_SHADER GL_FRAGMENT_SHADER GL_core_profile __VERSION__
    GL_GOOGLE_include_directive __LINE__ __HLSL_VERSION __spirv__ __SLANG__ __HLSL__ __cplusplus
    __hlsl_dx_compiler true __A_H__""".split()
HELPERS = [
    "#define CAT(a, b) a##b",
    "#define XCAT(a, b) CAT(a, b)",
    "#define TWICE(x) ((x) + (x))",
    "#define IGNORE(x)",
]
# Some compiler complains of each of these, even in a comment or in a block that it leaves out.
ODD_TEXT = [
    *"09 1e 1f 0x 99999999999 1.0hf 1ul 1.0lf 1.#INF 1D0 @ $ ' \" \\ ??/ é \f \r /* */ //".split(
        " "
    ),
    *["it's", "'a'", '"a\\q"', '"a\\"', '"/*"', "'/*'", 'R"(', "a \\", "\\ ", "\udcff", "x" * 1100],
    *["#version 300 es", "#else", "#endif", "# 1", "#", "# #endif", "/* */ #endif", "%:endif"],
]
ODD_DIRECTIVES = [
    *["#error stop", "#warning hm", "#foo", "#pragma once", "#pragma foo", "#line 70", "#line D1"],
    *['#include "missing.h"', "#include HEADER", "#define D0 1", "#undef D1", "#define O0+1"],
    *['#pragma push_macro("M0")', '#pragma pop_macro("M0")', "#define M0 1", "#define __A_H__"],
    *["#if", "#ifdef", "#elif 1", "#endif x", "#define OPEN IGNORE(", "IGNORE(", ")"],
]
ODD_DEFINES = """U=09 U=1ul U=1.0hf U=1.5f U="a" U=' U=a##b U=# U(x)=x U=( U= U=/* U=// U=\\ U=é
    GL_U=1 __U=1 U__V defined=1 and=1 true=0 VULKAN=1 v=w u=1 f=2 main=other 1U U=4294967296
    D0=5 M0=1 CAT=1 O0=D2 O1=O2 NV_SHADER_EXTN_SLOT=u1 D=D1 __LINE__=1""".split()


class Program:
    """`files` holds the lines of each file, and `defines` the values on the command line."""

    def __init__(self, random, imports=False):
        self.random = random
        # Most programs read only a few of the defines, and have nothing odd about them.
        self.given = random.sample(GIVEN, 2)
        self.optional = random.sample(OPTIONAL, 2)
        self.oddness = random.choice([0, 0, 0.02, 0.06])
        self.defines = {name: random.choice(NUMBERS) for name in GIVEN}
        self.odd_defines = []
        self.files = {name: self.header(name) for name in HEADERS}
        own = [f"#define {name} {self.value(OWN[:i])}" for i, name in enumerate(OWN)]
        self.files["main"] = [*HELPERS, *own, *self.block(2, HEADERS, 5)]
        if imports:
            self.files["module"] = [*HELPERS, *own, *self.block(1, HEADERS[:1], 2)]

    def is_odd(self):
        return self.random.random() < self.oddness

    def pick(self, *weighted):
        """Calls one of the functions, each of which follows its weight."""
        return self.random.choices(weighted[1::2], weighted[::2])[0]()

    def value(self, own=OWN):
        choice, given = self.random.choice, self.random.choice(self.given)
        return self.pick(
            *(6, lambda: choice(NUMBERS)),
            *(3, lambda: given),
            *(3, lambda: choice(own or NUMBERS)),
            *(1, lambda: f"{choice(NUMBERS)} + {given}"),
            *(0.4, lambda: f"TWICE({given})"),
            *(0.4, lambda: f"{choice(['CAT', 'XCAT'])}(D, {choice(GIVEN)[1:]})"),
            *(0.1, lambda: "__LINE__"),
        )

    def condition(self, depth=3):
        choice, inner = self.random.choice, lambda: self.condition(depth - 1)
        if self.is_odd():
            return choice([*ODD_NUMBERS, *BUILT_IN, *self.optional, "1 ? 0 : 1", "+1"])
        return self.pick(
            *(4, self.value),
            *(2, lambda: choice(["defined(%s)", "defined %s"]) % choice(self.optional + OWN)),
            *(0.3, lambda: f"defined({choice(BUILT_IN)})"),
            *(depth, lambda: f"{choice('!!-~')}({inner()})"),
            *(depth * 3, lambda: self.operation(inner)),
        )

    def operation(self, inner):
        operator = self.random.choice(OPERATORS)
        is_limited = operator in ("/", "%", "<<", ">>") and not self.is_odd()
        return f"{inner()} {operator} {self.random.randint(1, 4) if is_limited else inner()}"

    def comment(self):
        odd = self.random.choice(ODD_TEXT) if self.is_odd() else ""
        text = f"{self.random.choice(GIVEN + ['#if 0', 'é', 'a * b', 'x'])} {odd}"
        return self.random.choice(["// %s", "/* %s */", "/* a\n * %s\n */"]) % text

    def statement(self):
        choice, number = self.random.choice, self.random.randrange(1000)
        if self.is_odd():
            return choice(ODD_TEXT + ODD_DIRECTIVES)
        own, optional = choice(OWN), choice(self.optional)
        return self.pick(
            *(8, lambda: f"v = v * 3 + {number};"),
            *(4, lambda: f"v = v * 5 + ({self.value()});"),
            *(1, lambda: f"v += \\\n    {number};"),
            *(1, lambda: f"#undef {own}\n#define {own} {self.value(OWN[: OWN.index(own)])}"),
            *(1, lambda: f"#undef {optional}" + choice(["", f"\n#define {optional} 1"])),
            *(0.5, lambda: f"#undef {own}\n#define {own} \\\n    ({number})"),
            *(0.3, lambda: f"#line {number + 1}"),
            *(0.3, lambda: f"#define TEXT{number}(x) #x\nIGNORE(TEXT{number}(a  b))"),
            *(2, self.comment),
        )

    def conditional(self, depth, headers):
        choice = self.random.choice
        opening = self.pick(
            *(6, lambda: f"#if {self.condition()}"),
            *(2, lambda: choice(["#if 0", "#if 0\n#error skipped"])),
            *(3, lambda: f"{choice(['#ifdef', '# ifndef'])} {choice(self.optional)}"),
        )
        branches = [f"#elif {self.condition()}" for _ in range(choice([0, 0, 1, 2]))]
        lines = []
        for line in [opening, *branches, *choice([[], ["#else"]])]:
            lines += [line, *self.block(depth - 1, headers, 2)]
        return [*lines, "#endif"]

    def block(self, depth, headers, most):
        lines = []
        for _ in range(self.random.randint(1, most)):
            lines += self.pick(
                *(3, lambda: [self.statement()]),
                *(3 * depth, lambda: self.conditional(depth, headers)),
                *(bool(headers), lambda: [self.include(headers)]),
            )
        return lines

    def include(self, headers):
        prefix = self.random.choice(["./", "sub/../"]) if self.random.random() < 0.05 else ""
        return f'#include "{prefix}{self.random.choice(headers)}"'

    def header(self, name):
        lines = self.block(1, HEADERS[HEADERS.index(name) + 1 :], 2)
        guard = self.random.choice(["%s_H", "__%s_H__"]) % name[-3].upper()
        return self.random.choice(
            [
                lines,
                ["#pragma once", *lines],
                [f"#ifndef {guard}", f"#define {guard}", *lines, "#endif"],
            ]
        )

    def change_define(self):
        choice = self.random.choice
        name = choice(GIVEN + OPTIONAL + ["U0", "U1"])
        if name in self.defines and name not in GIVEN:
            del self.defines[name]
        else:
            self.defines[name] = choice(NUMBERS + [None] * (name not in GIVEN) * 3)

    def insert(self, text):
        lines = self.files[self.random.choice(["main", *self.files])]
        is_main = lines[: len(HELPERS)] == HELPERS
        position = self.random.randint(is_main * (len(HELPERS) + len(OWN)), len(lines))
        lines.insert(position, text)

    def append_comment(self):
        lines = self.files[self.random.choice(list(self.files))]
        position = self.random.randrange(len(lines))
        if not lines[position].endswith("\\"):
            lines[position] += " " + self.random.choice(["// note", "/* note */"])

    def change(self):
        """Makes one change, and returns whether it added something odd."""
        choice, comments = self.random.choice, ["// %s", "/* %s */", "/* %s\n*/"]
        is_odd = self.random.random() < 0.2
        if is_odd:
            self.pick(
                *(3, lambda: self.insert(choice(ODD_TEXT + ODD_DIRECTIVES))),
                *(2, lambda: self.insert(choice(comments) % choice(ODD_TEXT))),
                *(2, lambda: self.odd_defines.append(choice(ODD_DEFINES))),
            )
        else:
            self.pick(
                *(6, self.change_define),
                *(5, lambda: self.insert(self.statement())),
                *(2, lambda: self.insert(self.comment())),
                *(1, self.append_comment),
            )
        return is_odd

    def save(self):
        return copy.deepcopy((self.files, self.defines, self.odd_defines))

    def restore(self, saved):
        self.files, self.defines, self.odd_defines = copy.deepcopy(saved)

    def arguments(self):
        plain = [
            name if value is None else f"{name}={value}" for name, value in self.defines.items()
        ]
        return [f"-D{define}" for define in plain + self.odd_defines]

    def text(self, name):
        return "".join(line + "\n" for line in self.files[name])
