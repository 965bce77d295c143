#version 460
// Vulkan: VK_KHR_shader_integer_dot_product
#extension GL_EXT_integer_dot_product : require

layout(binding = 0) buffer Data { int data[]; };

void main()
{
    data[0] = dotPacked4x8EXT(data[1], data[2]);
}
