// Nothing but multiply-adds, in enough independent chains to hide their latency.
enum { CHAINS = 12 };

kernel void peak(global REAL *out, global const REAL *in, float factor, uint steps, ulong count)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    REAL x[CHAINS], a = factor, b = in[i], sum = 0;
#pragma unroll
    for (int k = 0; k < CHAINS; k++)
        x[k] = b + k;
#pragma unroll 8
    for (uint step = 0; step < steps; step++) {
#pragma unroll
        for (int k = 0; k < CHAINS; k++)
            x[k] = x[k] * a + b;
    }
#pragma unroll
    for (int k = 0; k < CHAINS; k++)
        sum += x[k];
    out[i] = sum;
}
