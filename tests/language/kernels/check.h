/* clang-format off */
/* Each TEST runs in a range of 64 by 2 work-items, in groups of 16 by 2, at an offset of (0, 0).
 * `memory` is 64 KiB of zeros. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define TEST(name) kernel void name(global int *failed_line, global const char *zeros, global char *memory)
#define ITEM ((int)(get_global_id(1) * 64 + get_global_id(0)))
#define LOCAL_ITEM ((int)(get_local_id(1) * 16 + get_local_id(0)))

#define CHECK(...)                                                                                 \
    if (!(__VA_ARGS__))                                                                            \
    *failed_line = __LINE__

/* A value that the compiler can neither fold nor know to be the same in every work-item. */
#define HIDE(...)                                                                                  \
    (zeros[ITEM] ? *(global const __typeof__(__VA_ARGS__) *)zeros : (__VA_ARGS__))

#define NEAR(value, expected) (fabs((value) - (expected)) <= fabs(expected) * 1e-6f)
