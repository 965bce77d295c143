#version 450
// c = a * b on matrix hardware. Every dimension is a multiple of TILE.

#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

#include "include/tensors.glsl"

layout(local_size_x = 32) in;

#define MATRIX(use) coopmat<ELEMENT, gl_ScopeSubgroup, TILE, TILE, use>

void main()
{
    const uvec2 corner = gl_WorkGroupID.xy * TILE;
    MATRIX(gl_MatrixUseA) left;
    MATRIX(gl_MatrixUseB) right;
    MATRIX(gl_MatrixUseAccumulator) sum = MATRIX(gl_MatrixUseAccumulator)(0.0);
    for (uint k = 0; k < shape.depth; k += TILE) {
        coopMatLoad(left, a, corner.y * shape.depth + k, shape.depth,
                    gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(right, b, k * shape.columns + corner.x, shape.columns,
                    gl_CooperativeMatrixLayoutRowMajor);
        sum = coopMatMulAdd(left, right, sum);
    }
    coopMatStore(sum, c, corner.y * shape.columns + corner.x, shape.columns,
                 gl_CooperativeMatrixLayoutRowMajor);
}
