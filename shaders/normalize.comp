#version 450
// Normalizes each row of a, with one workgroup a row: SOFTMAX, or else by its root mean square.

#ifdef SUBGROUPS
#extension GL_KHR_shader_subgroup_arithmetic : require
#endif

#include "include/tensors.glsl"
#include "include/fold.glsl"

layout(local_size_x = WIDTH) in;

#define EACH(i) for (uint i = start + gl_LocalInvocationID.x; i < start + shape.columns; i += WIDTH)

void main()
{
    const uint start = gl_WorkGroupID.x * shape.columns;
    float sum = 0.0;
#ifdef SOFTMAX
    float peak = -3.4e38;
    EACH(i) peak = max(peak, LOAD(a[i]));
    peak = fold(peak, true);
    EACH(i) sum += exp(LOAD(a[i]) - peak);
    sum = fold(sum, false);
    EACH(i) c[i] = STORE(exp(LOAD(a[i]) - peak) / sum);
#else
    EACH(i) sum += LOAD(a[i]) * LOAD(a[i]);
    const float scale = inversesqrt(fold(sum, false) / shape.columns + 1e-6);
    EACH(i) c[i] = STORE(LOAD(a[i]) * scale * LOAD(b[i - start]));
#endif
}
