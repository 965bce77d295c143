#version 450
// Shows a tensor, as a heat map or in grey.

#ifdef HEAT
#include "include/heat.glsl"
#endif

layout(binding = 0) uniform sampler2D tensor;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    const float value = clamp(texture(tensor, uv).r, 0.0, 1.0);
#ifdef HEAT
    color = vec4(heat(value), 1.0);
#else
    color = vec4(vec3(value), 1.0);
#endif
}
