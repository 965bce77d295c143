// Combines one value from each of a workgroup's WIDTH invocations. All of them get the result.
#ifndef FOLD_GLSL
#define FOLD_GLSL

shared float partial[WIDTH];

float fold(float value, bool takes_maximum)
{
    const uint lane = gl_LocalInvocationID.x;
#ifdef SUBGROUPS
    value = takes_maximum ? subgroupMax(value) : subgroupAdd(value);
    const uint count = gl_NumSubgroups;
    barrier();
    if (subgroupElect())
        partial[gl_SubgroupID] = value;
#else
    const uint count = WIDTH;
    barrier();
    partial[lane] = value;
#endif
    for (uint stride = WIDTH / 2; stride > 0; stride /= 2) {
        barrier();
        if (lane < stride && lane + stride < count) {
            const float other = partial[lane + stride];
            partial[lane] = takes_maximum ? max(partial[lane], other) : partial[lane] + other;
        }
    }
    barrier();
    return partial[0];
}

#endif
