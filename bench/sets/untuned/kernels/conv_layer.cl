// A 3x3 convolution layer with zero padding, bias and ReLU, on planar channels.
__kernel void conv_layer(__global const float *in, __global const float *weights,
                         __global const float *bias, __global float *out, int channels,
                         int height, int width)
{
    const int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
    float sum = bias[filter];
    for (int c = 0; c < channels; c++) {
        for (int ky = 0; ky < 3; ky++) {
            for (int kx = 0; kx < 3; kx++) {
                int sy = y + ky - 1, sx = x + kx - 1;
                if (sy >= 0 && sy < height && sx >= 0 && sx < width)
                    sum += in[(c * height + sy) * width + sx] *
                           weights[((filter * channels + c) * 3 + ky) * 3 + kx];
            }
        }
    }
    out[(filter * height + y) * width + x] = sum > 0.0f ? sum : 0.0f;
}
