/* Sums each column of an n by n image over a window of 64 rows, which wraps round. */
kernel void smooth(global const int *in, global int *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    for (int row = y; row < y + 64; row++)
        sum += in[row % n * n + x];
    out[y * n + x] = sum;
}
