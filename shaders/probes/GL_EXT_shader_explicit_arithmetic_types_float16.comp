#version 460
// Vulkan: VK_KHR_shader_float16_int8
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

layout(binding = 0) buffer Data { int data[]; };

void main()
{
    data[0] = int(float16_t(data[1]) * float16_t(data[2]));
}
