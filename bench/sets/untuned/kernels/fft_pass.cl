// One radix-2 pass of a Stockham FFT, on sub-transforms of length `span`.
float2 rotate_by(float2 z, float angle)
{
    float c, s = sincos(angle, &c);
    return (float2)(z.x * c - z.y * s, z.x * s + z.y * c);
}

__kernel void fft_pass(__global const float2 *in, __global float2 *out, int span)
{
    int i = get_global_id(0);
    int k = i & (span - 1);
    float2 even = in[i];
    float2 odd = rotate_by(in[i + get_global_size(0)], -M_PI_F * k / span);
    int j = 2 * i - k;
    out[j] = even + odd;
    out[j + span] = even - odd;
}
