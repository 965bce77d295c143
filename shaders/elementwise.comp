#version 450
// c = activate(COMBINE(a, b)), element by element.

#include "include/tensors.glsl"
#include "include/activation.glsl"

layout(local_size_x = WIDTH) in;

float add(float x, float y) { return x + y; }
float sub(float x, float y) { return x - y; }
float mul(float x, float y) { return x * y; }

void main()
{
    const uint i = gl_GlobalInvocationID.x;
    if (i < shape.rows * shape.columns)
        c[i] = STORE(activate(COMBINE(LOAD(a[i]), LOAD(b[i]))));
}
