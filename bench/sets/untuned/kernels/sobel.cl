// The gradient magnitude of a grey image; the border is black.
__kernel void sobel(__global const uchar *in, __global uchar *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int at = y * width + x;
    uchar edge = 0;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
        __global const uchar *up = in + at - width, *down = in + at + width;
        int gx = up[1] + 2 * in[at + 1] + down[1] - up[-1] - 2 * in[at - 1] - down[-1];
        int gy = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];
        edge = convert_uchar_sat(0.25f * sqrt((float)(gx * gx + gy * gy)));
    }
    out[at] = edge;
}
