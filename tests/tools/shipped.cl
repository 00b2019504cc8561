/* The source of version1.accel. Its kernels use each part of the ABI that a bundle stores. */

/* With `a` and `b` the same, `out` gets 7. Code for buffers that are apart would give the id. */
kernel void chain(global long *a, global long *b, global long *out)
{
    size_t id = get_global_id(0), i = id - get_global_offset(0);
    a[i] = id;
    b[i] = 7;
    out[i] = a[i];
}

kernel void sum(global const int *values, global int *total, local int *scratch, int scale)
{
    size_t item = get_local_id(0), size = get_local_size(0);
    scratch[item] = values[get_global_id(0)] * scale;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(total, scratch[size - 1 - item]);
}

kernel void greet(float x)
{
    printf("hello %.1f\n", x);
}
