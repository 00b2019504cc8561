/* Work-item functions, barriers and fences, on the compiler's primitives. */

#define QUERY(name, primitive)                                                                     \
    PURE size_t primitive(uint dimension);                                                         \
    OVERLOAD size_t name(uint dimension)                                                           \
    {                                                                                              \
        return primitive(dimension);                                                               \
    }

QUERY(get_global_id, __accel_global_id)
QUERY(get_local_id, __accel_local_id)
QUERY(get_group_id, __accel_group_id)
QUERY(get_local_size, __accel_group_size)
QUERY(get_num_groups, __accel_group_count)
QUERY(get_global_size, __accel_global_size)
QUERY(get_global_offset, __accel_global_offset)

PURE size_t __accel_work_dim(void);

OVERLOAD uint get_work_dim(void)
{
    return (uint)__accel_work_dim();
}

OVERLOAD __attribute__((convergent)) void barrier(cl_mem_fence_flags flags)
{
    __syncthreads();
}

OVERLOAD void mem_fence(cl_mem_fence_flags flags)
{
    /* Kernels that talk between groups count on a global fence to reach the whole device. */
    if (flags & CLK_GLOBAL_MEM_FENCE)
        __nvvm_membar_gl();
    else
        __nvvm_membar_cta();
}

OVERLOAD void read_mem_fence(cl_mem_fence_flags flags)
{
    mem_fence(flags);
}

OVERLOAD void write_mem_fence(cl_mem_fence_flags flags)
{
    mem_fence(flags);
}
