/* Kernels that the GPU techniques take, or must refuse. Each has the same parameters, reads at most
 * INPUTS words and writes within the first four words for each of its work-items. */
#define INPUTS 65536
#define PARAMETERS global const uint *in, global uint *out, int width, int height
#define RANK (get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2)))
#define INPUT(i) in[(i) % INPUTS]

/* ---- Several work-items per thread ---- */

kernel void jam_guarded(PARAMETERS)
{
    int i = get_global_id(0);
    if (i >= 3 && i < width - 5)
        out[i] += INPUT(i) * 3 + INPUT(i + 1);
}

kernel void jam_branches_on_data(PARAMETERS)
{
    uint i = get_global_id(0), value = INPUT(i), history[5] = {0};
    if (value & 1) {
        for (uint k = 0; k < value % 7; k++)
            history[(value >> k) % 5] += k;
    } else if (value & 2) {
        out[2 * i + 1] = value;
    }
    out[2 * i] += history[value % 5];
}

kernel void jam_product(PARAMETERS)
{
    int x = get_global_id(0), y = get_global_id(1);
    for (int k = 0; k < 9; k++)
        out[y * width + x] += in[y * 9 + k] * in[k * width + x];
}

kernel void jam_box(PARAMETERS)
{
    int z = get_global_id(2);
    if (z > 0)
        out[RANK] += INPUT(RANK - width * height) + INPUT(RANK) * z;
}

kernel void jam_tickets(PARAMETERS)
{
    out[1 + get_global_id(0)] = atomic_inc(out) < get_global_size(0);
}

kernel void jam_tree(PARAMETERS)
{
    local uint sums[64];
    uint id = get_local_id(0);
    sums[id] = get_global_id(0) < width - 9 ? INPUT(get_global_id(0)) : 0;
    for (uint step = get_local_size(0) / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            sums[id] += sums[id + step];
    }
    if (id == 0)
        out[get_group_id(0)] += sums[0] + get_num_groups(0);
}

/* Groups in a row can share `left`, and groups in a column `top`. */
kernel void jam_tiles(PARAMETERS)
{
    local uint left[8][8], top[8][8];
    uint x = get_local_id(0), y = get_local_id(1), sum = 0;
    for (uint t = 0; t < 3; t++) {
        left[y][x] = INPUT(get_global_id(1) * 24 + t * 8 + x);
        top[y][x] = INPUT((t * 8 + y) * width + get_global_id(0));
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < 8; k++)
            sum += left[y][k] * top[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[RANK] += sum;
}

/* Each group stores the same values, but only some of them store at all. */
kernel void jam_sometimes_written(PARAMETERS, local uint *table, local uint *common)
{
    uint id = get_local_id(0);
    table[id] = 1;
    common[id] = in[id];
    if (get_group_id(0) % 3 == 1)
        table[id] = 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[RANK] += table[63 - id] + common[id ^ 5];
}

kernel void refused_uneven_loop(PARAMETERS)
{
    uint value = INPUT(get_global_id(0)) % 1000 + 1, steps = 0;
    do {
        value = value & 1 ? 3 * value + 1 : value / 2;
        steps++;
    } while (value != 1);
    out[get_global_id(0)] += steps;
}

kernel void refused_barrier_of_some_groups(PARAMETERS)
{
    local uint shared[64];
    uint value = INPUT(RANK);
    if (get_group_id(0) & 1) {
        shared[get_local_id(0)] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = shared[63 - get_local_id(0)];
    }
    out[RANK] += value;
}

kernel void refused_volatile(PARAMETERS)
{
    out[RANK] += ((volatile global const uint *)in)[RANK % INPUTS];
}

/* ---- Deep unrolling ---- */

kernel void unroll_column(PARAMETERS)
{
    int i = get_global_id(0);
    for (int k = 0; k < (in[0] & 1) + 77; k++)
        out[i] += INPUT(i + 101 * k);
}

/* ---- Atomics combined per block ---- */

/* Some bins lie past the window that a block keeps. */
kernel void combine_counts(PARAMETERS)
{
    uint value = INPUT(RANK);
    atomic_inc(&out[value % 5000]);
    if (value & 4)
        atomic_sub(&out[value % 7], value);
}

kernel void combine_least(PARAMETERS)
{
    atomic_min((global int *)out + get_global_id(0) % 100, (int)INPUT(get_global_id(0)));
}

kernel void uncombined_two_operations(PARAMETERS)
{
    atomic_add(&out[0], INPUT(RANK));
    atomic_xor(&out[1], INPUT(RANK));
}

kernel void uncombined_fence(PARAMETERS)
{
    atomic_inc(&out[INPUT(RANK) % 16]);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}
