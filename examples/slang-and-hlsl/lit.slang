import lighting;

struct Scene
{
    float4x4 transform;
    float3 toLight;
};

ConstantBuffer<Scene> scene;

struct Corner
{
    float4 position : SV_Position;
    float3 normal : NORMAL;
};

[shader("vertex")]
Corner vertexMain(float3 position : POSITION, float3 normal : NORMAL)
{
    return { mul(scene.transform, float4(position, 1)), normal };
}

[shader("fragment")]
float4 fragmentMain(Corner corner) : SV_Target
{
    return float4(float3(diffuse(corner.normal, scene.toLight)), 1);
}
