"""--strip leaves a valid module that shows nothing of its source, and needs no debug extension."""

import re

import pytest
from world import need

GLSL = """#version 450
#extension GL_AMD_shader_trinary_minmax : require
#extension GL_EXT_debug_printf : enable
// secret_comment
layout(binding = 0) buffer secret_block { float secret_a, secret_b, secret_c; };
float secret_function(float secret_argument) { return secret_argument + 1; }
void main() {
    secret_a = secret_function(min3(secret_a, secret_b, secret_c));
#ifdef PRINTS
    debugPrintfEXT("shown %f", secret_a);
#endif
}
"""

LINKED_LIST = """#version 460
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer secret_node;
layout(buffer_reference) buffer secret_node { secret_node secret_next; float secret_value; };
layout(push_constant) uniform secret_push { secret_node secret_first; };
void main() { secret_first.secret_next.secret_value = 1; }
"""

HLSL = """float4 main(float4 secret_in : secret_semantic) : SV_Target { return secret_in; }
"""

# The forms in which DXC and Slang write their debug information and reflection decorations.
ASSEMBLY = """OpCapability Shader
OpExtension "SPV_GOOGLE_decorate_string"
OpExtension "SPV_GOOGLE_hlsl_functionality1"
OpExtension "SPV_GOOGLE_user_type"
OpExtension "SPV_KHR_non_semantic_info"
%rich = OpExtInstImport "OpenCL.DebugInfo.100"
%other = OpExtInstImport "NonSemantic.secret_set"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%path = OpString "secret.hlsl"
%text = OpString "secret_text"
OpSource HLSL 600 %path "secret_source"
OpName %note "secret_note"
OpDecorateString %buffer UserTypeGOOGLE "secret_type"
OpMemberDecorateString %block 0 UserSemantic "secret_semantic"
OpDecorateId %buffer CounterBuffer %counter
OpDecorate %block BufferBlock
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%text_id = OpConstant %uint 5
%block = OpTypeStruct %uint
%pointer = OpTypePointer Uniform %block
%counter = OpVariable %pointer Uniform
%buffer = OpVariable %pointer Uniform
%source = OpExtInst %void %rich DebugSource %path %text
%note = OpExtInst %void %other 1 %text
%main = OpFunction %void None %function
%start = OpLabel
OpLine %path 1 1
OpReturn
OpFunctionEnd
"""


def strip(w, source, flags, *options, compiler="glslang", validator=None):
    """Returns the stripped module, which must be valid and must have lost every secret."""
    w.write(
        "m.yaml", f"{{compiler: {compiler}, flags: [{flags}], shaders: [{{source: {source}}}]}}"
    )
    build = ["shaderd-client", "build", "m.yaml", "-o", "out", "--validate=off", *options]
    w.ok(*build)
    assert b"secret" in w.read("out/secret.spv")
    w.ok(*build, "--strip")
    w.ok(validator or need("spirv-val"), "out/secret.spv")
    module = w.read("out/secret.spv")
    assert b"secret" not in module.lower() and str(w.dir).encode() not in module
    return module


def extensions(module):
    return set(re.findall(rb"SPV_\w+", module))


def test_another_instruction_set_keeps_no_source(w):
    w.write("secret.comp", GLSL)
    module = strip(w, "secret.comp", "-gVS")
    assert extensions(module) == {b"SPV_AMD_shader_trinary_minmax"}


def test_printf_keeps_its_format_and_nothing_else(w):
    w.write("secret.comp", GLSL)
    module = strip(w, "secret.comp", "-gVS, -DPRINTS")
    assert b"shown %f" in module and b"SPV_KHR_non_semantic_info" in extensions(module)


def test_forward_references_in_debug_information_leave_no_extension(w):
    w.write("secret.comp", LINKED_LIST)
    toolchain = ["--toolchain", need("glslang", newer=True)]
    module = strip(w, "secret.comp", "-gVS", *toolchain, validator=need("spirv-val", newer=True))
    assert extensions(module) == {b"SPV_KHR_physical_storage_buffer"}


def test_hlsl_semantics_are_removed(w):
    w.write("secret.hlsl", HLSL)
    flags = "-x, hlsl, -fshader-stage=frag, -fhlsl_functionality1"
    assert extensions(strip(w, "secret.hlsl", flags, compiler="glslc")) == set()


def test_the_debug_information_of_dxc_and_slang_is_removed(w):
    w.write("secret.spvasm", ASSEMBLY)
    w.write("calls", "-c secret.spvasm -o module.spv\n")
    build = ["build", "--commands", "calls", "--validate=off", "--embed", "set", "-o", "out"]
    w.ok("shaderd-client", *build, "--strip")
    assert b"secret_text" in w.read("module.spv")
    pack = w.read("out/set.c.pack")
    assert b"main" in pack and b"secret" not in pack and extensions(pack) == set()
    w.ok(need("spirv-val"), "out/set.c.pack")  # The counter's decoration needs its extension.


@pytest.mark.parametrize("debug", ["rich-with-source", "vulkan-with-source"])
def test_a_module_from_dxc_keeps_no_secret(w, dxc, debug):
    w.write("secret.hlsl", HLSL)
    flags = f"-T, ps_6_0, -E, main, -fspv-reflect, -fspv-debug={debug}"
    assert extensions(strip(w, "secret.hlsl", flags, compiler="dxc")) == set()
