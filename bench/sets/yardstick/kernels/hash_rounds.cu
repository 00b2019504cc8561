// Many dependent rounds of 32-bit mixing.
extern "C" __global__ void hash_rounds(const unsigned *in, unsigned *out, int rounds, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    unsigned a = in[i], b = i ^ 0x9e3779b9u;
    for (int r = 0; r < rounds; r++) {
        a = __funnelshift_l(a + b, a + b, 7) * 0x2c1b3c6du;
        b = __funnelshift_l(b ^ a, b ^ a, 13) + r;
        a ^= a >> 15;
    }
    out[i] = a ^ b;
}
