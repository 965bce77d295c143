#version 450
// Multiplies each number by the factor. Edit either file while the example runs.

#include "factor.glsl"

layout(local_size_x = WIDTH) in;
layout(binding = 0) buffer Numbers { float numbers[]; };

void main()
{
    const uint i = gl_GlobalInvocationID.x;
    if (i >= numbers.length())
        return;
#ifdef FLIPS
    numbers[i] *= -factor;
#else
    numbers[i] *= factor;
#endif
}
