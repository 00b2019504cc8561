// One Jacobi sweep of the seven-point stencil over the interior of a box.
#define AT(x, y, z) (((z) * ny + (y)) * nx + (x))

extern "C" __global__ void stencil_3d7(const float *in, float *out, float c0, float c1, int nx,
                                       int ny, int nz)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
        z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < 1 || y < 1 || z < 1 || x >= nx - 1 || y >= ny - 1 || z >= nz - 1)
        return;
    out[AT(x, y, z)] = c0 * in[AT(x, y, z)] +
                       c1 * (in[AT(x - 1, y, z)] + in[AT(x + 1, y, z)] + in[AT(x, y - 1, z)] +
                             in[AT(x, y + 1, z)] + in[AT(x, y, z - 1)] + in[AT(x, y, z + 1)]);
}
