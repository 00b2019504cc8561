/* The sums of slow.cl. A work-item makes ROWS of them, and slides the window from one to the next. */
kernel void smooth(global const int *in, global int *out, int n)
{
    int x = get_global_id(0), first = get_global_id(1) * ROWS, sum = 0;
    for (int row = first; row < first + 64; row++)
        sum += in[row % n * n + x];
    for (int y = first; y < first + ROWS; y++) {
        out[y * n + x] = sum;
        sum += in[(y + 64) % n * n + x] - in[y * n + x];
    }
}
