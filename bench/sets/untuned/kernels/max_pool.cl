// 3x3 max pooling with a stride of 2, from a flat index, keeping where each maximum was.
__kernel void max_pool(__global const float *in, __global float *out, __global int *chosen,
                       int height, int width, int pooled_height, int pooled_width, int count)
{
    for (int index = get_global_id(0); index < count; index += get_global_size(0)) {
        int px = index % pooled_width;
        int py = index / pooled_width % pooled_height;
        int plane = index / pooled_width / pooled_height;
        __global const float *slice = in + plane * height * width;
        float largest = -FLT_MAX;
        int where = -1;
        for (int y = 2 * py; y < min(2 * py + 3, height); y++) {
            for (int x = 2 * px; x < min(2 * px + 3, width); x++) {
                if (slice[y * width + x] > largest) {
                    where = y * width + x;
                    largest = slice[where];
                }
            }
        }
        out[index] = largest;
        chosen[index] = where;
    }
}
