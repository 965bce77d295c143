#version 460
// Vulkan: VK_KHR_ray_query
#extension GL_EXT_ray_query : require

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) writeonly buffer Hits { uint hits[]; };

void main()
{
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, vec3(0), 0.01, vec3(0, 0, 1), 9.0);
    rayQueryProceedEXT(query);
    hits[0] = rayQueryGetIntersectionTypeEXT(query, true);
}
