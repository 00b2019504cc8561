// The two-dimensional DCT of each 8x8 block of an image, a block per group.
__kernel void dct8x8(__global const float *image, __constant float *basis,
                     __global float *coefficients, uint width)
{
    __local float block[8][8], rows[8][9];
    uint x = get_local_id(0), y = get_local_id(1);
    uint pixel = get_global_id(1) * width + get_global_id(0);
    block[y][x] = image[pixel] - 128.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (uint k = 0; k < 8; k++)
        sum += basis[x * 8 + k] * block[y][k];
    rows[y][x] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0.0f;
    for (uint k = 0; k < 8; k++)
        sum += basis[y * 8 + k] * rows[k][x];
    coefficients[pixel] = sum;
}
