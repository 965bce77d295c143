#version 460
// Vulkan: VK_KHR_8bit_storage
#extension GL_EXT_shader_8bit_storage : require

layout(binding = 0) buffer Data { uint8_t data[]; };

void main()
{
    data[0] = uint8_t(uint(data[1]) * uint(data[2]));
}
