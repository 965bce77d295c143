"""Descriptors, push constants, specialization constants and the workgroup size."""

import json
import math
import os
import struct
from pathlib import Path

from world import ROOT, need, shader

EVERYTHING = """#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x_id = 7, local_size_x = 32, local_size_y = 4) in;
layout(constant_id = 1) const int COUNT = 3;
layout(constant_id = 2) const bool FAST = true;
layout(constant_id = 5) const float SCALE = 1.5;
layout(push_constant) uniform Push { vec3 origin; mat4 view; uint n; } push;
layout(set = 0, binding = 0) uniform Frame { float time; };
layout(set = 0, binding = 1) buffer Data { float data[]; };
layout(set = 1, binding = 0) uniform sampler2D maps[6];
layout(set = 1, binding = 1) uniform texture2D unsized[];
layout(set = 1, binding = 2) uniform sampler samplers[COUNT];
layout(set = 2, binding = 0, r32f) uniform image2D target;
layout(set = 2, binding = 1, r32f) uniform imageBuffer texels;
layout(set = 2, binding = 2) uniform samplerBuffer table;
void main() {
    data[0] = FAST ? SCALE * time : texture(sampler2D(unsized[push.n], samplers[0]), vec2(0)).x;
}
"""

CROSS_KINDS = {
    "ubos": "uniform_buffer",
    "ssbos": "storage_buffer",
    "textures": "combined_image_sampler",
    "separate_images": "sampled_image",
    "separate_samplers": "sampler",
    "images": "storage_image",
    "subpass_inputs": "input_attachment",
    "acceleration_structures": "acceleration_structure",
}


def assert_agrees(report, cross):
    """`cross` is what spirv-cross --reflect printed for the same module."""
    assert sorted(tuple(row.values()) for row in report["descriptors"]) == sorted(
        (row["set"], row["binding"], kind, row["name"], math.prod(row.get("array", [])))
        for key, kind in CROSS_KINDS.items()
        for row in cross.get(key, [])
    )
    assert [[m["offset"] for m in row["members"]] for row in report["push_constants"]] == [
        [m["offset"] for m in cross["types"][row["type"]]["members"]]
        for row in cross.get("push_constants", [])
    ]
    assert [(c["id"], c["type"], c["default"]) for c in report["specialization_constants"]] == [
        (c["id"], c["type"], c["default_value"]) for c in cross.get("specialization_constants", [])
    ]
    # Where a size is a specialization constant, spirv-cross prints its id.
    sizes = zip(report["workgroup_size"] or [], report["workgroup_size_ids"] or [], strict=True)
    assert [size if id is None else id for size, id in sizes] == cross["entryPoints"][0].get(
        "workgroup_size", []
    )


def test_inspect_gives_the_whole_interface(w):
    w.write("a.comp", EVERYTHING)
    for target in "vulkan1.0", "vulkan1.3":  # the second states the workgroup's size by ids
        w.ok("shaderd-glslc", f"--target-env={target}", "a.comp")
        report = w.report("inspect", "a.spv")
        assert sorted(tuple(row.values()) for row in report["descriptors"]) == [
            (0, 0, "uniform_buffer", "Frame", 1),
            (0, 1, "storage_buffer", "Data", 1),
            (1, 0, "combined_image_sampler", "maps", 6),
            (1, 1, "sampled_image", "unsized", 0),
            (1, 2, "sampler", "samplers", 3),
            (2, 0, "storage_image", "target", 1),
            (2, 1, "storage_texel_buffer", "texels", 1),
            (2, 2, "uniform_texel_buffer", "table", 1),
        ]
        members = [("origin", 0, 12), ("view", 16, 64), ("n", 80, 4)]
        (push,) = report["push_constants"]
        assert (push["name"], push["size"]) == ("push", 84)
        assert [tuple(member.values()) for member in push["members"]] == members
        constants = {row["id"]: row["default"] for row in report["specialization_constants"]}
        assert constants == {1: 3, 2: True, 5: 1.5, 7: 32}
        assert report["workgroup_size"] == [32, 4, 1]
        assert report["workgroup_size_ids"] == [7, None, None]
    assert b"set 1, binding 0: combined_image_sampler maps[6]" in w.ok(
        "shaderd-client", "inspect", "a.spv"
    )


def test_the_example_set_agrees_with_spirv_cross(w):
    cross = need("spirv-cross")
    variants = w.report("build", ROOT / "shaders/shaders.yaml", "-o", "out")["variants"]
    assert len(variants) == len(list((w.dir / "out").glob("*.spv"))) > 10
    for variant in variants:
        done = w.run(cross, f"out/{variant['name']}.spv", "--reflect")
        # Debian 13's compiler has cooperative matrices, but its spirv-cross cannot read them.
        if done.returncode == 0 or "coop" not in variant["name"]:
            assert_agrees(variant, json.loads(done.stdout))


def test_a_module_that_cannot_be_reflected_says_why(w):
    w.write("a.spv", struct.pack("<7I", 0x07230203, 0x10000, 0, 9, 0, 2 << 16 | 17, 1))
    report = w.report("inspect", "a.spv")
    assert "entry point" in report["reflection_error"] and "descriptors" not in report


def test_an_array_sized_by_an_expression_is_not_called_unsized(w):
    w.write("a.comp", EVERYTHING.replace("samplers[COUNT]", "samplers[COUNT * 2]"))
    w.ok("shaderd-glslc", "a.comp")
    counts = {row["name"]: row["count"] for row in w.report("inspect", "a.spv")["descriptors"]}
    assert (counts["samplers"], counts["unsized"]) == (None, 0)
    assert b"samplers[an expression]" in w.ok("shaderd-client", "inspect", "a.spv")


def test_newer_debug_information_does_not_hide_the_interface(w):
    linked = """#version 460
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node { float value; };
layout(push_constant) uniform Push { Node node; };
void main() { node.value = 1; }
"""
    w.write("a.comp", linked)
    w.ok(need("glslang", newer=True), "-V", "-gVS", "a.comp", "-o", "a.spv")
    assert [row["size"] for row in w.report("inspect", "a.spv")["push_constants"]] == [8]


def inspect(w, source, *flags, compiler="glslc", name="a.comp"):
    w.write(name, source)
    w.ok(compiler, *flags, name, "-o", "a.spv")
    return w.report("inspect", "a.spv")


def constants_of(report):
    rows = report["specialization_constants"]
    return [(c["id"], c["type"], c["default"], c["size"], c["default_bits"]) for c in rows]


def test_the_resources_of_every_entry_point_are_listed(w):
    sources = {
        "a.vert": "layout(binding = 3) uniform U { mat4 m; }; void main() { gl_Position = m[0]; }",
        "b.frag": """layout(binding = 4) uniform sampler2D picture;
            layout(push_constant) uniform P { vec4 tint; };
            layout(location = 0) out vec4 colour;
            void main() { colour = tint * texture(picture, vec2(0)); }""",
        "c.comp": "layout(local_size_x = 8) in; void main() {}",
    }
    for name, source in sources.items():
        w.write(name, "#version 450\n" + source)
        w.ok("glslc", "--target-env=vulkan1.3", name, "-o", f"{name}.spv")
    w.ok(need("spirv-link"), *(f"{name}.spv" for name in sources), "-o", "all.spv")
    report = w.report("inspect", "all.spv")
    assert [row["binding"] for row in report["descriptors"]] == [3, 4]
    assert [row["size"] for row in report["push_constants"]] == [16]
    vertex, fragment, compute = 0, 4, 5
    assert [(row["execution_model"], row["workgroup_size"]) for row in report["stages"]] == [
        (vertex, None),
        (fragment, None),
        (compute, [8, 1, 1]),
    ]
    assert report["workgroup_size"] == [8, 1, 1]


def test_entry_points_with_different_workgroups_give_none_for_the_module(w):
    for size in 8, 16:
        w.write("a.comp", f"#version 450\nlayout(local_size_x = {size}) in; void main() {{}}")
        rename = ["-e", f"by{size}", "--source-entrypoint", "main"]
        target = ["--target-env", "vulkan1.3"]
        w.ok("glslangValidator", *target, *rename, "a.comp", "-o", f"{size}.spv")
    w.ok(need("spirv-link"), "8.spv", "16.spv", "-o", "both.spv")
    report = w.report("inspect", "both.spv")
    assert [entry["workgroup_size"][0] for entry in report["stages"]] == [8, 16]
    assert report["workgroup_size"] is None
    assert b"16 x 1 x 1 in by16" in w.ok("shaderd-client", "inspect", "both.spv")


def test_each_specialization_id_has_one_row(w):
    source = """#version 450
        layout(local_size_x = 64, local_size_x_id = 5, local_size_y_id = 6) in;
        layout(constant_id = 6) const uint ROWS = 4;
        layout(binding = 0) buffer O { uint o; };
        void main() { o = gl_WorkGroupSize.x + ROWS; }"""
    report = inspect(w, source, "--target-env=vulkan1.3")
    # The two constants with id 6 have different defaults, so neither is the default.
    assert sorted(constants_of(report)) == [(5, "uint", 64, 4, "0x40"), (6, "uint", None, 4, None)]
    assert "ROWS" in [row["name"] for row in report["specialization_constants"]]
    assert report["workgroup_size"] == [64, 1, 1]


def test_defaults_are_exact_at_every_width(w):
    source = """#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(constant_id = 0) const int8_t A = int8_t(-128);
        layout(constant_id = 1) const uint16_t B = 65535us;
        layout(constant_id = 2) const int64_t C = -5000000000l;
        layout(constant_id = 3) const uint64_t D = 0xfffffffffffffffful;
        layout(constant_id = 4) const float16_t E = -0.375hf;
        layout(constant_id = 5) const double F = 2.5e300lf;
        layout(constant_id = 6) const float G = 1.0 / 0.0;
        layout(constant_id = 7) const bool H = false;
        void main() {}"""
    assert constants_of(inspect(w, source)) == [
        (0, "int8_t", -128, 1, "0x80"),
        (1, "uint16_t", 65535, 2, "0xffff"),
        (2, "int64_t", -5000000000, 8, hex(2**64 - 5000000000)),
        (3, "uint64_t", None, 8, "0xffffffffffffffff"),
        (4, "float16_t", -0.375, 2, "0xb600"),
        (5, "double", 2.5e300, 8, "0x" + struct.pack(">d", 2.5e300).hex()),
        (6, "float", None, 4, "0x7f800000"),
        (7, "bool", False, 4, "0x0"),
    ]


def test_types_that_are_newer_than_spirv_cross_are_told_or_null(w):
    w.write("a.spv", (ROOT / "tests/fixtures/newer-types.spv").read_bytes())
    report = w.report("inspect", "a.spv")
    assert constants_of(report) == [
        (0, "bfloat16_t", 1.5, 2, "0x3fc0"),
        (1, "floate4m3_t", 448, 1, "0x7e"),
        (2, "floate5m2_t", -0.25, 1, "0xb4"),
    ]
    assert [tuple(row.values()) for row in report["descriptors"]] == [
        (0, 0, "storage_buffer", "Data", 1),
        (0, 1, None, "tensors", 2),
    ]
    assert [(m["offset"], m["size"]) for m in report["push_constants"][0]["members"]] == [
        (0, 1),
        (2, 6),
    ]
    assert b"(unknown type) tensors[2]" in w.ok("shaderd-client", "inspect", "a.spv")


def test_an_array_may_be_as_long_as_a_cooperative_matrix(w):
    source = """#version 450
        #extension GL_NV_cooperative_matrix : require
        #extension GL_KHR_memory_scope_semantics : require
        layout(binding = 2) buffer O { float o; };
        fcoopmatNV<32, gl_ScopeSubgroup, 16, 8> matrix;
        float parts[matrix.length()];
        void main() { o = parts[0]; }"""
    assert [row["binding"] for row in inspect(w, source)["descriptors"]] == [2]


def test_untyped_variables_and_what_cannot_be_told(w):
    w.write(
        "a.spvasm",
        """OpCapability Shader
        OpCapability UntypedPointersKHR
        OpExtension "SPV_KHR_untyped_pointers"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %buffer %push
        OpExecutionModeId %main LocalSizeId %sum %one %one
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %buffer Binding 7
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %one = OpConstant %uint 1
        %sum = OpSpecConstantOp %uint IAdd %one %one
        %block = OpTypeStruct %uint
        %to_buffer = OpTypeUntypedPointerKHR StorageBuffer
        %to_push = OpTypeUntypedPointerKHR PushConstant
        %buffer = OpUntypedVariableKHR %to_buffer StorageBuffer %block
        %push = OpUntypedVariableKHR %to_push PushConstant %block
        %main = OpFunction %void None %function
        %start = OpLabel
        OpReturn
        OpFunctionEnd""",
    )
    w.ok(need("spirv-as", newer=True), "a.spvasm", "-o", "a.spv")
    report = w.report("inspect", "a.spv")
    (row,) = report["descriptors"]
    assert (row["set"], row["binding"], row["type"]) == (None, 7, "storage_buffer")
    assert [block["size"] for block in report["push_constants"]] == [4]
    assert report["workgroup_size"] == [None, 1, 1]


def test_a_build_gives_capabilities_and_extensions(w):
    w.write("a.comp", EVERYTHING)
    w.write("m.yaml", "shaders: [{source: a.comp}]")
    (variant,) = w.report("build", "m.yaml", "-o", "out")["variants"]
    runtime_descriptor_array = 5302
    assert runtime_descriptor_array in variant["capability_ids"]
    assert variant["spirv_extensions"] == ["SPV_EXT_descriptor_indexing"]


def test_one_damaged_word_is_stopped_at_the_memory_limit(w):
    w.write("a.comp", shader())
    module = w.reference("a.comp")
    member_number = module.index(struct.pack("<I", 5 << 16 | 72)) + 8  # of an OpMemberDecorate
    w.write(
        "a.spv", module[:member_number] + struct.pack("<I", 1 << 23) + module[member_number + 4 :]
    )
    report = w.report("inspect", "a.spv")
    assert "shaderd-reflector" in report["reflection_error"] and "descriptors" not in report
    assert "memory limit" in report["reflection_error"] or "TEST_UNDER_WINE" in os.environ


def test_the_grammar_is_found_in_the_windows_sdk_and_its_absence_is_told(w):
    known = inspect(w, EVERYTHING)
    assert known["features"] and known["warning"] is None
    grammar = w.write(
        "sdk/Include/spirv-headers/spirv.core.grammar.json", Path(known["grammar"]).read_bytes()
    )
    sdk = {"VULKAN_SDK": w.dir / "sdk"}
    assert w.report("inspect", "a.spv", env=sdk) == {**known, "grammar": str(grammar)}

    grammar.write_text("damaged")
    text = w.ok("shaderd-client", "inspect", "a.spv", env=sdk)
    assert b"spirv.core.grammar.json cannot be read" in text and b"Features:" not in text


def test_a_module_from_slang_is_validated_and_reflected_whole(w, slangc):
    source = """[[vk::binding(1)]] RWStructuredBuffer<float> first;
        [[vk::binding(2)]] RWStructuredBuffer<float> second;
        [vk::constant_id(3)] const float SCALE = 1.5;
        [shader("compute")] [numthreads(8, 1, 1)] void fill() { first[0] = SCALE; }
        [shader("compute")] [numthreads(4, 4, 1)] void clear() { second[0] = 0; }"""
    flags = ["-target", "spirv", "-fvk-use-entrypoint-name", "-fspv-reflect"]
    report = inspect(w, source, *flags, compiler=slangc, name="a.slang")
    assert report["validity"] == "valid"
    assert sorted((row["binding"], row["type"], row["name"]) for row in report["descriptors"]) == [
        (1, "storage_buffer", "first"),
        (2, "storage_buffer", "second"),
    ]
    assert constants_of(report) == [(3, "float", 1.5, 4, "0x3fc00000")]
    sizes = {entry["name"]: entry["workgroup_size"] for entry in report["stages"]}
    assert sizes == {"fill": [8, 1, 1], "clear": [4, 4, 1]}
