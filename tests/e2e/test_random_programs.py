"""Random preprocessor programs, changed at random, give what the real compiler gives.

Deduplication runs without its self-check, so that nothing hides a wrong decision to share.
"""

import itertools
import random
from dataclasses import dataclass

import pytest
from random_programs import HEADERS, Program
from world import ZEROED_HEAP, need

REQUESTS_PER_PROGRAM = 12
MOST_EXTRA_REQUESTS = 200  # in case none has been deduplicated yet
GLSL = (
    "#version %s\n#extension GL_GOOGLE_include_directive : enable\n"
    "void main() {\nint v = gl_VertexIndex;\n%%sgl_Position = vec4(float(v));\n}\n"
)
WITH_CONTINUATIONS = "140\n#extension GL_ARB_shading_language_420pack : enable"
GLSL_FRAMES = tuple(GLSL % version for version in [*[WITH_CONTINUATIONS] * 8, "140", "310 es"])
HLSL = (
    "float4 main(uint id : SV_VertexID) : SV_Position {\nint v = int(id);\n%sreturn float(v);\n}\n"
)
IMPORTER = "import m;\n" + HLSL.replace("int(id)", "imported(int(id))")
MODULE = "module m;\npublic int imported(int v) {\n%sreturn v;\n}\n"


@dataclass
class Compiler:
    name: str
    arguments: str
    source: str = "s.vert"
    frames: tuple[str, ...] = GLSL_FRAMES
    is_newer: bool = False
    has_module: bool = False
    wrapper: str | None = None  # by default, shaderd-client with the compiler's path


GLSLC, GLSLANG = "-MD -MF s.d -o s.spv", "-V --depfile s.d -o s.spv"
SLANG = "-target spirv -entry main -stage vertex -O0 -depfile s.d -o s.spv"
COMPILERS = {
    "builtin": Compiler("glslc", GLSLC, wrapper="shaderd-glslc"),
    "glslc": Compiler("glslc", GLSLC),
    "libshaderc": Compiler("glslc", GLSLC, is_newer=True),
    "glslang": Compiler("glslangValidator", GLSLANG),
    "newer-glslang": Compiler("glslang", GLSLANG, is_newer=True),
    "glslang-hlsl": Compiler("glslangValidator", f"{GLSLANG} -D -e main -Od", frames=(HLSL,)),
    "dxc": Compiler("dxc", "-T vs_6_0 -E main -I . -I ./sub -Fo s.dxil", "s.hlsl", (HLSL,)),
    "dxc-spirv": Compiler(
        "dxc", "-spirv -T vs_6_0 -E main -no-warnings -Fo s.spv", "s.hlsl", (HLSL,)
    ),
    "slang": Compiler("slangc", SLANG, "s.slang", (HLSL,)),
    "slang-modules": Compiler("slangc", SLANG, "s.slang", (IMPORTER,), has_module=True),
}


def write(w, compiler, program, frame, newline):
    texts = {name: program.text(name) for name in HEADERS}
    texts[compiler.source] = frame % program.text("main")
    if compiler.has_module:
        texts["m.slang"] = MODULE % program.text("module")
    for name, text in texts.items():
        w.write(name, text.replace("\n", newline).encode(errors="surrogateescape"))
    return texts


def compare_program(w, compiler, path, seed):
    """Compares the program and its changed forms. Returns how many requests that made."""
    generator = random.Random(seed)
    program, frame = Program(generator, compiler.has_module), generator.choice(compiler.frames)
    newline = generator.choice(["\n", "\n", "\r\n"])
    wrapper = [compiler.wrapper] if compiler.wrapper else ["shaderd-client", path]
    last_sound, is_odd = None, False
    for count in range(1, REQUESTS_PER_PROGRAM + 1):
        texts = write(w, compiler, program, frame, newline)
        arguments = [*compiler.arguments.split(), *program.arguments(), compiler.source]
        real = status, output, errors, _ = w.outcome(path, *arguments, env=ZEROED_HEAP)
        # The report of a crash is shaderd's own.
        if status >= 0:
            assert w.outcome(*wrapper, *arguments) == real, (seed, arguments, texts)
        # Only a request that follows a silent success can be given a shared result.
        if status == 0 and b"warning" not in (output + errors).lower() and not is_odd:
            last_sound = program.save()
        elif last_sound is None:
            return count
        program.restore(last_sound)
        is_odd = program.change()
    return REQUESTS_PER_PROGRAM


@pytest.mark.parametrize("kind", COMPILERS)
def test_random_programs_give_the_compilers_results(w, request, kind):
    option, compiler = request.config.option, COMPILERS[kind]
    has_fixture = compiler.name in ("dxc", "slangc")
    path = (
        request.getfixturevalue(compiler.name)
        if has_fixture
        else need(compiler.name, compiler.is_newer)
    )
    w.env["SHADERD_DEDUPE"] = "unchecked"
    total = 0
    for number in option.program or itertools.count():
        total += compare_program(w, compiler, path, f"{option.seed} {kind} {number}")
        shared = total >= option.program_requests and w.counts("deduplicated")[0]
        if shared or total >= option.program_requests + MOST_EXTRA_REQUESTS:
            print(f"{kind}: {total} requests, of which {shared} were deduplicated")
            assert shared
            break
