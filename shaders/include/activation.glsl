// activate(), as ACTIVATION chooses it. Without that, it changes nothing.
#ifndef ACTIVATION_GLSL
#define ACTIVATION_GLSL

float relu(float x) { return max(x, 0.0); }
float silu(float x) { return x / (1.0 + exp(-x)); }

float gelu(float x)
{
    const float root_of_2_over_pi = 0.7978845608;
    return 0.5 * x * (1.0 + tanh(root_of_2_over_pi * (x + 0.044715 * x * x * x)));
}

float activate(float x)
{
#ifdef ACTIVATION
    return ACTIVATION(x);
#else
    return x;
#endif
}

#endif
