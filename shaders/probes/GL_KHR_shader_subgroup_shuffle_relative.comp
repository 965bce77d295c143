#version 460
// Vulkan: VK_VERSION_1_1
#extension GL_KHR_shader_subgroup_shuffle_relative : require

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main()
{
    const uint value = data[gl_LocalInvocationIndex];
    data[gl_LocalInvocationIndex] = subgroupShuffleUp(value, 1);
}
