// Lets NVRTC compile the examples' OpenCL C as CUDA C++.
typedef unsigned uint;
typedef unsigned long ulong;

#define kernel extern "C" __global__
#define local __shared__
#define reqd_work_group_size(x, y, z) launch_bounds((x) * (y) * (z))
#define barrier(fences) __syncthreads()
#define clz __clz

#define PICK(vector, dim) ((size_t)((dim) == 0 ? vector.x : vector.y))
#define get_local_id(dim) PICK(threadIdx, dim)
#define get_group_id(dim) PICK(blockIdx, dim)
#define get_global_id(dim) (PICK(blockIdx, dim) * PICK(blockDim, dim) + PICK(threadIdx, dim))
