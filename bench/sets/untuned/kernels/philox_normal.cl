// Four normal deviates per item: a Philox-4x32-10 counter, then the Box-Muller transform.
uint4 philox(uint4 counter, uint2 key)
{
    for (int round = 0; round < 10; round++) {
        uint high0 = mul_hi(0xD2511F53u, counter.x), low0 = 0xD2511F53u * counter.x;
        uint high1 = mul_hi(0xCD9E8D57u, counter.z), low1 = 0xCD9E8D57u * counter.z;
        counter = (uint4)(high1 ^ counter.y ^ key.x, low1, high0 ^ counter.w ^ key.y, low0);
        key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
    }
    return counter;
}

float2 box_muller(float2 uniform)
{
    float radius = sqrt(-2.0f * log(uniform.x)), angle = 2.0f * M_PI_F * uniform.y;
    return radius * (float2)(cos(angle), sin(angle));
}

__kernel void philox_normal(__global float4 *out, ulong seed)
{
    ulong i = get_global_id(0);
    uint4 bits = philox((uint4)((uint)i, (uint)(i >> 32), 0, 0), as_uint2(seed));
    float4 uniform = convert_float4((bits >> 8) + 1) * 0x1p-24f;
    out[i] = (float4)(box_muller(uniform.lo), box_muller(uniform.hi));
}
