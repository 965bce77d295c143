"""Strict validation refuses a module that is wrong, and never one that is only newer than it."""

import struct

import pytest
from world import need, shader

OP_SOURCE, OP_EXTENSION, OP_IMPORT, OP_CAPABILITY, OP_TYPE_INT, OP_STORE = 3, 10, 11, 17, 21, 62
UNHEARD_OF = 60000


def split(module):
    words = list(struct.unpack(f"<{len(module) // 4}I", module))
    header, rest, instructions = words[:5], words[5:], []
    while rest:
        count = rest[0] >> 16
        instructions.append([rest[0] & 0xFFFF, *rest[1:count]])
        rest = rest[count:]
    return header, instructions


def join(header, instructions):
    words = header + [n for op, *rest in instructions for n in (len(rest) + 1 << 16 | op, *rest)]
    return struct.pack(f"<{len(words)}I", *words)


def text(value):
    return struct.unpack(f"<{len(value) // 4 + 1}I", value.ljust(len(value) // 4 * 4 + 4, b"\0"))


def first(instructions, opcode):
    return next(each for each in instructions if each[0] == opcode)


def add_language(header, instructions):
    first(instructions, OP_SOURCE)[1] = UNHEARD_OF


def add_capability(header, instructions):
    instructions.insert(0, [OP_CAPABILITY, UNHEARD_OF])


def add_instruction(header, instructions):
    instructions.insert(-2, [UNHEARD_OF])


def add_operand(header, instructions):
    first(instructions, OP_TYPE_INT).append(1)


def add_instruction_set(header, instructions):
    first(instructions, OP_IMPORT)[2:] = text(b"GLSL.std.9000")


def add_version(header, instructions):
    header[1] = 0x10900


def add_mistake(header, instructions):
    store = first(instructions, OP_STORE)
    store[2] = store[1]


def add_extension(header, instructions):
    instructions.insert(1, [OP_EXTENSION, *text(b"SPV_EXT_no_such_thing")])


def add_known_extension(header, instructions):
    instructions.insert(1, [OP_EXTENSION, *text(b"SPV_KHR_16bit_storage")])


@pytest.mark.parametrize(
    ("edits", "validity"),
    [
        ([add_language], "valid"),
        ([add_language, add_mistake], "invalid"),
        ([add_extension], "valid"),
        ([add_extension, add_mistake], "not validated"),
        ([add_known_extension, add_mistake], "invalid"),
        ([add_capability], "not validated"),
        ([add_instruction], "not validated"),
        ([add_operand], "not validated"),
        ([add_instruction_set], "not validated"),
        ([add_version], "not validated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "+".join(e.__name__[4:] for e in value),
)
def test_only_a_certain_mistake_is_invalid(w, edits, validity):
    w.write("a.comp", shader())
    header, instructions = split(w.reference("a.comp"))
    for edit in edits:
        edit(header, instructions)
    w.write("a.spv", join(header, instructions))
    assert w.report("inspect", "a.spv")["validity"] == validity


def test_newer_debug_information_fails_no_build(w):
    w.write(
        "a.comp",
        """#version 460
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Node { float value; };
        layout(push_constant) uniform Push { Node node; mat2 turn; };
        void main() { node.value = turn[0].x; }""",
    )
    w.write("m.yaml", "{compiler: glslang, flags: [-gVS], shaders: [{source: a.comp}]}")
    options = ["--validate=strict", "--toolchain", need("glslang", newer=True)]
    w.ok("shaderd-client", "build", "m.yaml", "-o", "out", *options)
    w.ok(need("spirv-val", newer=True), "out/a.spv")


def test_an_objection_to_debug_information_alone_is_no_verdict(w):
    """Slang, for one, describes pointers in a way that only newer validators allow."""
    w.write(
        "a.spvasm",
        """OpCapability Shader
        OpExtension "SPV_KHR_non_semantic_info"
        %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
        OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main"
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %pointer = OpExtInst %void %debug DebugTypePointer %zero %zero %zero
        %main = OpFunction %void None %function
        %start = OpLabel
        OpReturn
        OpFunctionEnd""",
    )
    w.ok(need("spirv-as"), "--target-env", "vulkan1.0", "a.spvasm", "-o", "a.spv")
    report = w.report("inspect", "a.spv")
    assert report["validity"] == "not validated" and "debug information" in report["message"]
