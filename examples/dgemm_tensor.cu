// C = A B on the FP64 tensor cores of sm_90. A block makes a tile of C, from slices of A and B that
// arrive in shared memory two steps ahead of their use. Each warp keeps its part in registers.
constexpr int ROWS = 128, COLUMNS = 64, DEPTH = 16, STAGES = 3;
constexpr int WARP_ROWS = 64, WARP_COLUMNS = 32, BAND = 8, BLOCKS = 2;
constexpr int THREADS = 32 * (ROWS / WARP_ROWS) * (COLUMNS / WARP_COLUMNS);
constexpr int UNROLL = __CUDA_ARCH__ >= 900 ? 16 : 1;

// The padding puts what a warp reads at once in different banks.
struct stage {
    double a[ROWS][DEPTH + 4], b[DEPTH][COLUMNS + 4];
};

// A warp adds a 16x8 matrix times an 8x8 one to a 16x8 one. With g = lane / 4 and t = lane % 4, a
// thread has rows g and g + 8 of A and C; columns t and t + 4 of A, and those rows of B's column g;
// and columns 2t and 2t + 1 of C.
__device__ void multiply(double (&c)[4], const double (&a)[4], const double (&b)[2])
{
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else // The same with shuffles, so that the rest can be tested anywhere.
    int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
#pragma unroll 1
    for (int k = 0; k < 8; k++) {
        for (int i = 0; i < 4; i++)
            c[i] += __shfl_sync(~0u, a[k / 4 * 2 + i / 2], g * 4 + k % 4) *
                    __shfl_sync(~0u, b[k / 4], (2 * t + i % 2) * 4 + k % 4);
    }
#endif
}

// Starts to copy WIDTH doubles to shared memory, or zeros if they are not inside the matrix.
template <int WIDTH> __device__ void start_copy(double *to, const double *from, bool inside)
{
#if __CUDA_ARCH__ >= 900
    unsigned address = __cvta_generic_to_shared(to), bytes = inside ? 8 * WIDTH : 0;
    if (WIDTH == 2)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                     "r"(bytes));
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(address), "l"(from),
                     "r"(bytes));
#else
    for (int i = 0; i < WIDTH; i++)
        to[i] = inside ? from[i] : 0;
#endif
}

// Ends a batch of copies, and waits until the whole block has at most PENDING unfinished.
template <int PENDING> __device__ void end_batch()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.commit_group; cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
    __syncthreads();
}

template <int WIDTH, int HEIGHT, int PITCH>
__device__ void copy_slice(double (&to)[HEIGHT][PITCH], const double *matrix, int top, int left,
                           int order)
{
    constexpr int ACROSS = (PITCH - 4) / WIDTH, DOWN = THREADS / ACROSS;
    int x = threadIdx.x % ACROSS * WIDTH, y = threadIdx.x / ACROSS;
    const double *from = matrix + (size_t)(top + y) * order + left + x;
    int rows_left = left + x < order ? order - top - y : 0;
#pragma unroll
    for (int row = 0; row < HEIGHT; row += DOWN, from += DOWN * order)
        start_copy<WIDTH>(&to[y + row][x], from, row < rows_left);
}

struct fragments {
    double a[WARP_ROWS / 16][4], b[WARP_COLUMNS / 8][2];
};

__device__ fragments load_fragments(const stage &from, int row, int column, int k)
{
    fragments parts;
#pragma unroll
    for (int i = 0; i < WARP_ROWS / 4; i++)
        parts.a[i / 4][i % 4] = from.a[row + i / 4 * 16 + i % 2 * 8][k + i % 4 / 2 * 4];
#pragma unroll
    for (int i = 0; i < WARP_COLUMNS / 4; i++)
        parts.b[i / 2][i % 2] = from.b[k + i % 2 * 4][column + i / 2 * 8];
    return parts;
}

template <int WIDTH>
__device__ void make_tile(double *c, const double *a, const double *b, int order)
{
    extern __shared__ __align__(16) stage stages[];

    // Blocks go down bands of a few rows of tiles, so that those running share data in the cache.
    int across = (order + COLUMNS - 1) / COLUMNS, down = (order + ROWS - 1) / ROWS;
    int band = blockIdx.x / (BAND * across) * BAND, place = blockIdx.x % (BAND * across);
    int height = min(BAND, down - band);
    int top = (band + place % height) * ROWS, left = place / height * COLUMNS;

    int warp = threadIdx.x / 32, g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    int row = warp / (COLUMNS / WARP_COLUMNS) * WARP_ROWS + g;
    int column = warp % (COLUMNS / WARP_COLUMNS) * WARP_COLUMNS;
    auto fetch = [&](unsigned step) {
        copy_slice<WIDTH>(stages[step % STAGES].a, a, top, step * DEPTH, order);
        copy_slice<WIDTH>(stages[step % STAGES].b, b, step * DEPTH, left, order);
    };
    for (unsigned step = 0; step < STAGES - 1; step++) {
        fetch(step);
        end_batch<STAGES - 2>();
    }

    double sums[WARP_ROWS / 16][WARP_COLUMNS / 8][4] = {};
    for (unsigned step = 0; step * DEPTH < order; step++) {
#pragma unroll UNROLL
        for (int k = 0; k < DEPTH; k += 8) {
            fragments parts = load_fragments(stages[step % STAGES], row, column + g, k + t);
#pragma unroll UNROLL
            for (int i = 0; i < WARP_ROWS / 16; i++)
#pragma unroll UNROLL
                for (int j = 0; j < WARP_COLUMNS / 8; j++)
                    multiply(sums[i][j], parts.a[i], parts.b[j]);
            if (k == 0)
                fetch(step + STAGES - 1);
        }
        end_batch<STAGES - 2>();
    }
    end_batch<0>();

#pragma unroll
    for (int i = 0; i < WARP_ROWS / 8; i++) {
#pragma unroll
        for (int j = 0; j < WARP_COLUMNS / 4; j++) {
            int y = top + row + i * 8, x = left + column + j / 2 * 8 + 2 * t + j % 2;
            if (y < order && x < order)
                c[(size_t)y * order + x] = sums[i / 2][j / 2][i % 2 * 2 + j % 2];
        }
    }
}

// Only in a matrix of even order is each row aligned for copies of 16 bytes.
__global__ void __launch_bounds__(THREADS, BLOCKS)
    tensor_even(double *c, const double *a, const double *b, int order)
{
    make_tile<2>(c, a, b, order);
}

__global__ void __launch_bounds__(THREADS, BLOCKS)
    tensor_odd(double *c, const double *a, const double *b, int order)
{
    make_tile<1>(c, a, b, order);
}
