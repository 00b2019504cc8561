// Three ways to count bytes. Each adds to what `bins` holds.
enum { BINS = 256, GROUP = 256, COPIES = 32, QUADS = 4 };

kernel void in_global(global uint *bins, global const uchar *in, uint count)
{
    if (get_global_id(0) < count)
        atomic_inc(&bins[in[get_global_id(0)]]);
}

// A group counts `share` bytes in bins of its own, and adds those in at the end.
kernel __attribute__((reqd_work_group_size(BINS, 1, 1))) void
in_local(global uint *bins, global const uchar *in, uint count, uint share)
{
    local uint own[BINS];
    size_t id = get_local_id(0), first = get_group_id(0) * share;
    own[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t i = first + id; i < min(first + share, (size_t)count); i += BINS)
        atomic_inc(&own[in[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[id], own[id]);
}

void count_word(local uint *column, uint word)
{
    for (int shift = 0; shift < 32; shift += 8)
        atomic_inc(&column[(word >> shift & 255) * COPIES]);
}

// Loads 16 bytes at a time, and has a copy of the bins in each bank of a GPU's local memory, so
// that the lanes of a warp never collide, whatever the data. `share` is a multiple of 16.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
tuned(global uint *bins, global const uchar *in, uint count, uint share)
{
    local uint own[BINS * COPIES];
    uint id = get_local_id(0), at = get_group_id(0) * share, end = min(at + share, count);
    for (uint i = id; i < BINS * COPIES; i += GROUP)
        own[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    local uint *column = own + id % COPIES;
    for (; at + GROUP * QUADS * 16 <= end; at += GROUP * QUADS * 16) {
        uint4 quads[QUADS];
#pragma unroll
        for (uint i = 0; i < QUADS; i++)
            quads[i] = ((global const uint4 *)(in + at))[i * GROUP + id];
#pragma unroll
        for (uint i = 0; i < QUADS; i++) {
            count_word(column, quads[i].x);
            count_word(column, quads[i].y);
            count_word(column, quads[i].z);
            count_word(column, quads[i].w);
        }
    }
    for (at += id; at < end; at += GROUP)
        atomic_inc(&column[in[at] * COPIES]);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (id < BINS) {
        uint total = 0;
        for (uint i = 0; i < COPIES; i++)
            total += own[id * COPIES + (id + i) % COPIES];
        atomic_add(&bins[id], total);
    }
}
