// Adds one to every element, the expensive way.
extern "C" __global__ void partition(float *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float s = sinf((float)i);
        float c = cosf((float)i);
        x[i] += sqrtf(s * s + c * c);
    }
}
