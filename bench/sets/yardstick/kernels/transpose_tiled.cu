// Turns each tile round in padded shared memory; TILE divides both sides.
#define TILE 16

extern "C" __global__ void transpose_tiled(const float *in, float *out, int width, int height)
{
    __shared__ float tile[TILE][TILE + 1];
    int tx = threadIdx.x, ty = threadIdx.y;
    int bx = blockIdx.x * TILE, by = blockIdx.y * TILE;
    tile[ty][tx] = in[(by + ty) * width + bx + tx];
    __syncthreads();
    out[(bx + ty) * height + by + tx] = tile[tx][ty];
}
