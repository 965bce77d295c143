#version 460
// Vulkan: VK_VERSION_1_0
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require

layout(binding = 0) buffer Data { int data[]; };

void main()
{
    data[0] = int(int16_t(data[1]) * int16_t(data[2]));
}
