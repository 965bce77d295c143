#version 460
// Vulkan: VK_NV_cooperative_matrix2
#extension GL_NV_cooperative_matrix2 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require

layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { float data[]; };

void main()
{
    tensorLayoutNV<2> shape = setTensorLayoutDimensionNV(createTensorLayoutNV(2), 32, 32);
    coopmat<float, gl_ScopeWorkgroup, 32, 32, gl_MatrixUseAccumulator> tile;
    coopMatLoadTensorNV(tile, data, 0, shape);
    coopMatStoreTensorNV(tile * 2.0, data, 1024, shape);
}
