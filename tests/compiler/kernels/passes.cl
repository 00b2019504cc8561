/* Usage: which buffers are touched, and whether groups can be told. */
kernel void copies(global const int *from, global int *to, global int *unused)
{
    size_t unneeded = get_local_id(0);
    to[get_global_id(0)] = from[get_global_size(0) - 1];
}

kernel void picks(global int *a, global int *b, global int *c, int n)
{
    (n ? a : b)[get_group_id(0)] = *c;
}

kernel void follows(global ulong *addresses, global int *target)
{
    *(global int *)addresses[0] = 7;
    addresses[1] = *target;
}

kernel void uses_local(global int *out)
{
    local int value;
    atomic_xchg(&value, 1);
    *out = value;
}

/* `restrict` must not let the second read of `mine` be the first. */
void exchange(global int *restrict mine, global int *restrict theirs)
{
    int before = *mine;
    barrier(CLK_GLOBAL_MEM_FENCE);
    *theirs = before + 100;
    barrier(CLK_GLOBAL_MEM_FENCE);
    *mine += 1000;
}

kernel void restricted(global int *restrict x)
{
    size_t i = get_local_id(0);
    exchange(x + i, x + (i ^ 1));
}

kernel void aliased(global int *a, global int *b)
{
    *a = 1;
    *b = 2;
    *a += 10;
}

kernel void puns(global float *x)
{
    global int *bits = (global int *)x;
    x[get_global_id(0)] = 1;
    bits[get_global_size(0) - 1] = 0x40000000;
    x[1] = x[get_global_id(0)];
}

/* With n known, a product is constant and could be rounded before it is added. */
kernel void contracts(global float *x, int n)
{
    x[0] = 1.0f / n * n + x[0];
    float product = x[1] * x[1];
    x[2] = product - x[3];
}

kernel void converts(global long *out, int n)
{
    out[0] = (int)(n * 1e10f);
    out[1] = (uint)(n * -1.0f);
    out[2] = (int)(0.0f / (n - 1));
    out[3] = 1 << (n + 32);
}

kernel void divides(global int *x, global int *out, int n)
{
    size_t i = get_global_id(0);
    out[4 * i] = INT_MIN / x[i];
    out[4 * i + 1] = INT_MIN % x[i];
    out[4 * i + 2] = 9u / (uint)x[i];
    out[4 * i + 3] = x[i] / (n - 1);
}

kernel void far_groups(global int *out)
{
    if (get_group_id(1) >= 65535 && get_num_groups(1) > 65535)
        out[get_group_id(1) - 65535] = 1;
}

kernel void any_dimension(global ulong *out, uint d)
{
    if (get_global_id(0) + get_global_id(1) == 5 + 1 + 7 + 5) {
        out[0] = get_global_id(d);
        out[1] = get_local_size(d);
        out[2] = get_global_offset(d);
    }
}

typedef struct {
    int values[8];
} row;

kernel void changes_its_struct(global int *out, row r)
{
    size_t i = get_global_id(0);
    r.values[i & 7] += 100;
    out[i] = r.values[i & 7] + r.values[(i + 1) & 7];
}

kernel void halves(global half *out, global double *in)
{
    vstore_half(*in, 0, out);
}

/* Named like what LLVM's own code calls. */
kernel void memset(global row *rows, int n)
{
    for (int i = 0; i < n; i++)
        rows[i] = (row){0};
}

kernel void divides_literals(global int *out)
{
    for (int i = 0; i < 7u / 0u % 3; i++)
        out[1]++;
    out[0] = (int)1e20f;
}
