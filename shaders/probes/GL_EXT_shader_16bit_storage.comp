#version 460
// Vulkan: VK_KHR_16bit_storage
#extension GL_EXT_shader_16bit_storage : require

layout(binding = 0) buffer Data { float16_t data[]; };

void main()
{
    data[0] = float16_t(float(data[1]) * float(data[2]));
}
