/* A kernel of the corpus is built twice: with its bug, and with FIXED defined. The line that must be
 * reported is marked "bug:", then with words of the message between bars; the line of the other
 * access is marked "other". A kernel with no mark is correct.
 *
 * Each runs in 2 groups of 64 with 64 ints of dynamic local memory. `out` is 128 zeros, `in` counts
 * from 0 to 127, `raw` is 128 uninitialized ints, `none` is null and `n` is 128. */
#ifdef FIXED
#define EITHER(wrong, right) right
#define FIX(...) __VA_ARGS__
#else
#define EITHER(wrong, right) wrong
#define FIX(...)
#endif

#define PARAMETERS GLOBAL int *out, GLOBAL const int *in, GLOBAL int *raw, GLOBAL int *none, int n

/* The files named .inc are valid in both languages. */
#ifdef __CUDACC__
#define KERNEL(name) __global__ void name(PARAMETERS)
#define FUNCTION __device__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define CONSTANT __constant__
#define ID ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define LID ((int)threadIdx.x)
#define GROUP ((int)blockIdx.x)
#define BARRIER() __syncthreads()
#define FENCE() __threadfence()
#define GROUP_FENCE() __threadfence_block()
#define ADD atomicAdd
#define MAX atomicMax
#define SWAP atomicExch
#define CAS atomicCAS
#else
#define KERNEL(name) kernel void name(PARAMETERS)
#define FUNCTION
#define GLOBAL global
#define LOCAL local
#define SHARED local
#define CONSTANT constant
#define ID ((int)get_global_id(0))
#define LID ((int)get_local_id(0))
#define GROUP ((int)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define FENCE() mem_fence(CLK_GLOBAL_MEM_FENCE)
#define GROUP_FENCE() mem_fence(CLK_LOCAL_MEM_FENCE)
#define ADD atomic_add
#define MAX atomic_max
#define SWAP atomic_xchg
#define CAS atomic_cmpxchg
#endif
