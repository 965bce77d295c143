"""Descriptors, push constants, specialization constants and the workgroup size."""

import json
import math
import struct

from world import ROOT, need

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
        assert_agrees(variant, json.loads(w.ok(cross, f"out/{variant['name']}.spv", "--reflect")))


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
