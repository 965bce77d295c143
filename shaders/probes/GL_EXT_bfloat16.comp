#version 460
// Vulkan: VK_KHR_shader_bfloat16
#extension GL_EXT_bfloat16 : require

layout(binding = 0) buffer Data { bfloat16_t data[]; };

void main()
{
    data[0] = bfloat16_t(float(data[1]) * float(data[2]));
}
