// Prices an American put per group, stepping back through a tree with a leaf per item.
__kernel void binomial_tree(__global const float4 *options, __global float *price,
                            __local float *value, float rate)
{
    int node = get_local_id(0), steps = get_local_size(0) - 1;
    float4 option = options[get_group_id(0)]; // spot, strike, years, volatility
    float dt = option.z / steps, move = option.w * sqrt(dt);
    float up = exp(move), down = 1.0f / up, discount = exp(-rate * dt);
    float chance = (1.0f / discount - down) / (up - down);
    float spot = option.x * exp(move * (2 * node - steps));
    value[node] = fmax(option.y - spot, 0.0f);
    for (int level = steps; level > 0; level--) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float held = 0.0f;
        if (node < level)
            held = discount * (chance * value[node + 1] + (1.0f - chance) * value[node]);
        barrier(CLK_LOCAL_MEM_FENCE);
        spot *= up;
        if (node < level)
            value[node] = fmax(held, option.y - spot);
    }
    if (node == 0)
        price[get_group_id(0)] = value[0];
}
