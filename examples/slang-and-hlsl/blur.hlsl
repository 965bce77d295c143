// Blurs each row of an image with a box of 2 * RADIUS + 1 pixels.
[[vk::binding(0)]] Texture2D<float4> source;
[[vk::binding(1)]] RWTexture2D<float4> blurred;

[numthreads(8, 8, 1)]
void blur(uint3 id : SV_DispatchThreadID)
{
    float4 sum = 0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++)
        sum += source[int2(id.xy) + int2(offset, 0)];
    blurred[id.xy] = sum / (2 * RADIUS + 1);
}
