// Inclusive prefix sums.
enum { GROUP = 256, EACH = 8, TILE = GROUP * EACH };

// One of Hillis and Steele's steps, in global memory.
kernel void add_earlier(global uint *out, global const uint *in, uint count, uint distance)
{
    size_t i = get_global_id(0);
    if (i < count)
        out[i] = in[i] + (i >= distance ? in[i - distance] : 0);
}

// Scans each tile by itself, and saves its total. `out` may be `in`.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
scan_tiles(global uint *out, global const uint *in, global uint *totals, uint count)
{
    local uint sums[GROUP];
    size_t id = get_local_id(0), first = get_global_id(0) * EACH;
    uint own[EACH], total = 0;
    for (size_t i = 0; i < EACH; i++)
        own[i] = total += first + i < count ? in[first + i] : 0;

    // The same steps, in local memory, over the work-items' totals.
    uint sum = total;
    for (size_t distance = 1; distance < GROUP; distance *= 2) {
        sums[id] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += id >= distance ? sums[id - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (size_t i = 0; i < EACH; i++) {
        if (first + i < count)
            out[first + i] = own[i] + sum - total;
    }
    if (id == GROUP - 1)
        totals[get_group_id(0)] = sum;
}

// Adds to each tile the sum of those before it, given the scanned totals.
kernel void add_totals(global uint *out, global const uint *totals, uint count)
{
    size_t i = get_global_id(0);
    if (i >= TILE && i < count)
        out[i] += totals[i / TILE - 1];
}
