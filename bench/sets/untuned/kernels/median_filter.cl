// The 3x3 median of a 16-bit image with a one-pixel apron, by a partial selection sort.
__kernel void median_filter(__global const ushort *in, __global ushort *out, uint width)
{
    size_t x = get_global_id(0), y = get_global_id(1);
    ushort window[9];
    for (int dy = 0; dy < 3; dy++)
        for (int dx = 0; dx < 3; dx++)
            window[dy * 3 + dx] = in[(y + dy) * (width + 2) + x + dx];
    for (int i = 0; i < 5; i++) {
        for (int j = i + 1; j < 9; j++) {
            if (window[j] < window[i]) {
                ushort smaller = window[j];
                window[j] = window[i];
                window[i] = smaller;
            }
        }
    }
    out[y * width + x] = window[4];
}
