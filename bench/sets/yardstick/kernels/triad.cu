// STREAM triad: two loads and one store per item.
extern "C" __global__ void triad(double *a, const double *b, const double *c, double scalar, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] = b[i] + scalar * c[i];
}
