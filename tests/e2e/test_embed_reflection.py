"""The interfaces that --reflect embeds, read by a program and compared with Vulkan's headers."""

import pytest
from world import need, shader

BUILD = ["shaderd-client", "build", "m.yaml", "-o", "out", "--embed", "k", "--reflect"]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Iout"]
COMPUTE = """#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x_id = 7, local_size_y = 4) in;
layout(constant_id = 1) const float scale = 1.5;
layout(constant_id = 2) const uint64_t wide = 0x123456789ul;
layout(constant_id = 3) const int count = 2;
layout(push_constant) uniform Push { layout(offset = 16) uint first; vec2 second; } push;
layout(set = 1, binding = 0) buffer Words { uint words[]; };
layout(set = 1, binding = 0) buffer Floats { float floats[]; };
layout(set = 1, binding = 1) uniform texture2D image;
layout(set = 1, binding = 1) uniform sampler filtering;
layout(binding = 0) uniform sampler lone;
layout(binding = 1) uniform sampler2D combined[3];
layout(binding = 2) uniform texture2D unsized[];
layout(binding = 3, r32f) uniform image2D computed[count + 1];
layout(binding = 4) uniform samplerBuffer texels;
layout(binding = 5, r32f) uniform imageBuffer stored;
layout(binding = 6) uniform Uniforms { float u; };
layout(binding = 8) uniform accelerationStructureEXT scene;
void main()
{
    words[0] = push.first + uint(wide);
    floats[1] = scale * textureLod(sampler2D(unsized[words[1]], lone), vec2(0), 0).x;
}
"""
FRAGMENT = """#version 450
layout(input_attachment_index = 0, binding = 2) uniform subpassInput before;
layout(location = 0) out vec4 color;
void main() { color = subpassLoad(before); }
"""
CHECKS = """
#include "k.h"
#include <assert.h>
#include <spirv/unified1/spirv.h>
#include <string.h>
#include <vulkan/vulkan_core.h>
#define TYPE(name) VK_DESCRIPTOR_TYPE_##name
static const struct k_descriptor expected[] = {
    {"lone", 0, 0, TYPE(SAMPLER), 1},
    {"combined", 0, 1, TYPE(COMBINED_IMAGE_SAMPLER), 3},
    {"unsized", 0, 2, TYPE(SAMPLED_IMAGE), 0},
    {"computed", 0, 3, TYPE(STORAGE_IMAGE), K_UNKNOWN},
    {"texels", 0, 4, TYPE(UNIFORM_TEXEL_BUFFER), 1},
    {"stored", 0, 5, TYPE(STORAGE_TEXEL_BUFFER), 1},
    {"Uniforms", 0, 6, TYPE(UNIFORM_BUFFER), 1},
    {"scene", 0, 8, TYPE(ACCELERATION_STRUCTURE_KHR), 1},
    {NULL, 1, 0, TYPE(STORAGE_BUFFER), 1},
    {NULL, 1, 1, TYPE(COMBINED_IMAGE_SAMPLER), 1},
};
int main(void)
{
    const struct k_reflection *r = k_find("a")->reflection;
    unsigned found = 0;
    assert(r == k_find("same")->reflection && r->stages == VK_SHADER_STAGE_COMPUTE_BIT);
    assert(r->descriptor_count == sizeof expected / sizeof expected[0]);
    for (uint32_t i = 0; i < r->descriptor_count; i++) {
        const struct k_descriptor *d = &r->descriptors[i], *e = &expected[i];
        assert(d->set == e->set && d->binding == e->binding && d->type == e->type);
        assert(d->count == e->count && (e->name == NULL || strcmp(d->name, e->name) == 0));
    }
    const struct k_entry_point *entry = r->entry_points;
    assert(r->entry_point_count == 1 && strcmp(entry->name, "main") == 0);
    assert(entry->workgroup_size[0] == 1 && entry->workgroup_size[1] == 4);
    assert(entry->workgroup_size_ids[0] == 7 && entry->workgroup_size_ids[1] == K_UNKNOWN);
    const struct k_push_constants *push = r->push_constants;
    assert(r->push_constant_count == 1 && push->offset == 16 && push->size == 16);
    assert(push->member_count == 2 && strcmp(push->members[1].name, "second") == 0);
    assert(push->members[1].offset == 24 && push->members[1].size == 8);
    for (uint32_t i = 0; i < r->specialization_constant_count; i++) {
        const struct k_specialization_constant *c = &r->specialization_constants[i];
        found += c->id == 1 && c->size == 4 && *c->default_bits == 0x3fc00000 &&
                 strcmp(c->name, "scale") == 0 && strcmp(c->type, "float") == 0;
        found += c->id == 2 && c->size == 8 && *c->default_bits == 0x123456789;
    }
    for (uint32_t i = 0; i < r->capability_count; i++)
        found += r->capabilities[i] == SpvCapabilityInt64;
    for (uint32_t i = 0; i < r->extension_count; i++)
        found += strcmp(r->extensions[i], "SPV_KHR_ray_query") == 0;
    assert(found == 4);

    r = k_select("b", NULL)->reflection;
    assert(r->stages == VK_SHADER_STAGE_FRAGMENT_BIT && r->entry_points->workgroup_size[0] == 0);
    assert(r->descriptors->type == TYPE(INPUT_ATTACHMENT) && r->push_constant_count == 0);
    return 0;
}
"""
STAGES = {
    "vert": "VERTEX_BIT",
    "tesc": "TESSELLATION_CONTROL_BIT",
    "tese": "TESSELLATION_EVALUATION_BIT",
    "geom": "GEOMETRY_BIT",
    "task": "TASK_BIT_EXT",
    "mesh": "MESH_BIT_EXT",
    "rgen": "RAYGEN_BIT_KHR",
    "rahit": "ANY_HIT_BIT_KHR",
    "rchit": "CLOSEST_HIT_BIT_KHR",
    "rmiss": "MISS_BIT_KHR",
    "rint": "INTERSECTION_BIT_KHR",
    "rcall": "CALLABLE_BIT_KHR",
}
LAYOUTS = {
    "tesc": "layout(vertices = 1) out;",
    "tese": "layout(triangles) in;",
    "geom": "layout(points) in; layout(points, max_vertices = 1) out;",
    "mesh": "layout(points, max_vertices = 1, max_primitives = 1) out;",
}


@pytest.mark.parametrize(
    ("compiler", "options"),
    [("cc -std=c99", ["--strip"]), ("c++ -xc++", ["--compress", "--stable-header"])],
)
def test_the_embedded_interface_is_in_vulkans_terms(w, compiler, options):
    shaders = "{source: a.comp}, {source: a.comp, name: same}, {source: b.frag}"
    w.write("m.yaml", f"flags: [--target-env=vulkan1.2]\nshaders: [{shaders}]")
    w.write("a.comp", COMPUTE)
    w.write("b.frag", FRAGMENT)
    w.write("main.c", CHECKS)
    name, *flags = compiler.split()
    for only in ([], ["--only=b"] * ("--strip" not in options)):
        w.ok(*BUILD, *options, *only)
        w.ok(need(name), *flags, *STRICT, "main.c", "out/k.c", "-lzstd")
        w.ok("./a.out")
    assert (b"Uniforms" in w.read("out/a.spv")) == ("--strip" not in options)


def test_every_stage_has_vulkans_bit(w):
    w.write("m.yaml", "flags: [--target-env=vulkan1.2]\nshaders: [{source: 's.*', name: '{ext}'}]")
    for stage in STAGES:
        extension = "mesh_shader" if stage in ("task", "mesh") else "ray_tracing"
        start = f"#version 460\n#extension GL_EXT_{extension} : enable\n{LAYOUTS.get(stage, '')}"
        w.write(f"s.{stage}", start + "\nvoid main() {}")
    checks = "".join(
        f'assert(k_find("{stage}")->reflection->stages == VK_SHADER_STAGE_{bit});\n'
        for stage, bit in STAGES.items()
    )
    w.write("main.c", CHECKS[: CHECKS.index("#define")] + f"int main(void) {{ {checks} }}")
    w.ok(*BUILD)
    w.ok("cc", *STRICT, "main.c", "out/k.c")
    w.ok("./a.out")


def test_a_stable_header_outlasts_a_change_of_interface_and_commands_reflect_too(w):
    w.write("calls", "a.comp -o a.spv\n")
    w.write(
        "main.c",
        '#include "k.h"\nint main(void) { return k_shaders->reflection->descriptor_count; }',
    )
    headers = set()
    for count, more in ((1, ""), (2, "layout(binding = 1) buffer C { uint c; };")):
        w.write("a.comp", shader(before=more))
        w.ok("shaderd-client", "build", "--commands=calls", *BUILD[3:], "--stable-header")
        headers.add(w.read("out/k.h"))
        w.ok("cc", "-Iout", "main.c", "out/k.c")
        assert w.run("./a.out").returncode == count
    assert len(headers) == 1


def test_what_cannot_be_reflected_rightly_is_refused(w):
    assert "--reflect needs --embed" in w.fails(*BUILD[:5], "--reflect")
    assert "cannot take --only" in w.fails(*BUILD, "--strip", "--only=a")
