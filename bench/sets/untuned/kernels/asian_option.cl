// The payoff of an arithmetic Asian call along one random path per item, from a PCG32 stream.
float next_uniform(ulong *state)
{
    ulong old = *state;
    *state = old * 6364136223846793005ul + 1442695040888963407ul;
    uint mixed = (uint)(((old >> 18) ^ old) >> 27);
    return (rotate(mixed, 32u - (uint)(old >> 59)) >> 8) * 0x1p-24f;
}

__kernel void asian_option(__global const ulong *seeds, __global float *payoff, float spot,
                           float strike, float drift, float volatility, int steps)
{
    size_t path = get_global_id(0);
    ulong state = seeds[path];
    float price = spot, sum = 0.0f;
    for (int step = 0; step < steps; step++) {
        // Three uniforms have a variance of one quarter.
        float noise = next_uniform(&state) + next_uniform(&state) + next_uniform(&state) - 1.5f;
        price *= exp(drift + volatility * 2.0f * noise);
        sum += price;
    }
    payoff[path] = fmax(sum / steps - strike, 0.0f);
}
