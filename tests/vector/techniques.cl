// For each technique, a kernel that it applies to, and one where applying it would be wrong.
#define KERNEL(name) kernel void name(global const uint *in, global uint *out, int w, int h)
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define LID ((int)get_local_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

KERNEL(guard_first)
{
    if (X < w - 3)
        out[X] += in[X];
}

// Starting a wave over would add twice.
KERNEL(guard_after_store)
{
    out[X] += 1;
    if (X < w - 3)
        out[w + X] += in[X];
}

KERNEL(clamp_first)
{
    out[X] = in[clamp(X - 2, 0, w - 5)];
}

KERNEL(clamp_after_store)
{
    out[X] += 1;
    out[w + X] = in[clamp(X - 2, 0, w - 5)];
}

KERNEL(flat_id_taken_apart)
{
    out[X] = in[X / h * 100 + X % h] + in[X / h];
}

KERNEL(period_too_short)
{
    out[X] = in[X % (h - 34) * 50 + X / (h - 34)];
}

KERNEL(negative_dividend)
{
    out[X] = in[100 + (X - 90) % h] + in[100 + (X - 90) / h];
}

KERNEL(dividend_wraps)
{
    out[X] = in[((uint)X + 0xffffffc0u) % (uint)h];
}

// Each row turns over in a different place.
KERNEL(skewed_rows)
{
    out[Y * w + X] = in[(X + Y) % h];
}

KERNEL(wrapped_first_lane)
{
    uint left = (uint)X - 5;
    if (in[X] & 1 && X >= 5)
        out[X] = in[left];
}

KERNEL(index_wraps_in_a_byte)
{
    out[X] = in[(uchar)(X + 250)];
}

KERNEL(partner_by_xor)
{
    out[X] = in[X ^ (h & 7)];
}

KERNEL(partner_unaligned)
{
    out[X] = in[(X + 3) ^ (h & 7)];
}

KERNEL(fields)
{
    out[3 * X + 1] = in[3 * X] + in[w - X];
}

KERNEL(shared_rows)
{
    uint sum = 0;
    for (int k = 0; k < h; k++)
        sum += in[Y * h + k] * in[k * w + X];
    out[Y * w + X] = sum;
}

// The rows that are left out must not load.
KERNEL(idle_row)
{
    out[Y * w + X] = 1;
    if (Y & 1)
        out[Y * w + X] = in[X] + in[(1 - (Y & 1)) * 100000000 + Y] / (Y & 1);
}

KERNEL(walks_its_row)
{
    uint sum = 0;
    for (int k = 0; k < h; k++)
        sum = sum * 3 + in[X * h + k];
    out[X] = sum;
}

// Each load sees the store before it, so they cannot be merged.
KERNEL(walks_and_writes)
{
    for (int k = 0; k < h - 1; k++)
        out[X * h + k + 1] += out[X * h + k] * 3;
}

KERNEL(transposes)
{
    out[X * h + Y] = in[Y * w + X];
}

KERNEL(transposes_some)
{
    if (in[Y * w + X] & 1)
        out[X * h + Y] = 7;
}

KERNEL(row_from_dimension_0)
{
    out[X * h + Y] = in[X * h + Y] + get_global_size(0) * get_global_size(1) * 2 + get_global_size(0);
}

KERNEL(first_few_work)
{
    local uint sums[128];
    sums[LID] = in[X];
    for (int half_size = get_local_size(0) / 2; half_size; half_size /= 2) {
        SYNC;
        if (LID < half_size)
            sums[LID] += sums[LID + half_size];
    }
    if (LID == 0)
        out[get_group_id(0)] = sums[0];
}

// The others have something of their own to carry across the barrier.
KERNEL(all_carry_something)
{
    local uint sums[128];
    uint mine = in[X];
    sums[LID] = mine;
    for (int half_size = get_local_size(0) / 2; half_size; half_size /= 2) {
        SYNC;
        if (LID < half_size)
            sums[LID] += sums[LID + half_size];
        mine = mine * 3 + half_size;
    }
    out[X] = mine + sums[LID];
}

KERNEL(counts)
{
    atomic_inc(&out[in[X] & 255]);
}

// The two operations do not commute with a merge, and each work-item sees its own result.
KERNEL(counts_and_reads)
{
    atomic_add(&out[X], 5);
    out[w + X] = atomic_max(&out[X], in[X]);
}

KERNEL(one_counter)
{
    if (in[X] & 2)
        atomic_add(&out[1], atomic_inc(&out[0]));
}

KERNEL(private_table)
{
    uint table[8];
    for (int k = 0; k < 8; k++)
        table[(k + h) & 7] = in[k * w + X];
    out[X] = table[in[X] & 7];
}

KERNEL(private_table_escapes)
{
    uint first[4] = {1, 2, 3, 4}, second[4] = {5, 6, 7, 8};
    uint *chosen = in[X] & 1 ? first : second;
    chosen[h & 3] = in[X];
    out[X] = first[X & 3] * 5 + second[in[X] & 3];
}

KERNEL(writes_only)
{
    out[X] = in[X] * 3;
}

KERNEL(writes_unaligned)
{
    out[X + 1] = in[X] * 3;
}

// What is prefetched lies far past the end of the buffer.
KERNEL(strides_by_the_grid)
{
    for (int i = X; i < 1 << 14; i += 20 * get_global_size(0))
        out[X] += in[i];
}

KERNEL(takes_a_lock)
{
    volatile global uint *lock = out + 1, *count = out;
    if (X == 0)
        atomic_xchg(lock, 0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    while (atomic_cmpxchg(lock, 0, 1))
        ;
    *count += X;
    atomic_xchg(lock, 0);
}

KERNEL(waits_for_a_later_item)
{
    volatile local uint flag;
    flag = 0;
    SYNC;
    if (LID == 127)
        flag = in[X] | 1;
    while (!flag)
        ;
    out[X] = flag;
}

// The index moves on only once the flag is there.
KERNEL(looks_back)
{
    volatile local uint flags[128];
    flags[LID] = 0;
    SYNC;
    int at = LID + 1, sum = 0;
    for (uint flag; at < 128 && at < LID + 3; at += flag != 0)
        sum += flag = flags[at];
    flags[LID] = 1;
    out[X] = sum;
}
