// From black through red and yellow to white.
vec3 heat(float value)
{
    return clamp(3.0 * value - vec3(0.0, 1.0, 2.0), 0.0, 1.0);
}
