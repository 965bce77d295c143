module lighting;

public float diffuse(float3 normal, float3 toLight)
{
    return saturate(dot(normalize(normal), normalize(toLight)));
}
