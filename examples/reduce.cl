// Four ways to add up an array. Those that take `sum` add to what it holds.
enum { GROUP = 256, QUADS = 16 };

// One step of a tree in global memory: adds the upper half to the lower. `out` may be `in`.
kernel void fold(global uint *out, global const uint *in, uint count)
{
    size_t i = get_global_id(0), lower = count - count / 2;
    if (i < lower)
        out[i] = in[i] + (lower + i < count ? in[lower + i] : 0);
}

// Every work-item contends for the one word.
kernel void atomic(global uint *sum, global const uint *in, uint count)
{
    if (get_global_id(0) < count)
        atomic_add(sum, in[get_global_id(0)]);
}

// A tree in local memory, and then one atomic for the whole group.
void add_group(global uint *sum, local uint *tree, uint value)
{
    uint id = get_local_id(0);
    tree[id] = value;
    for (uint width = GROUP / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < width)
            tree[id] += tree[id + width];
    }
    if (id == 0)
        atomic_add(sum, tree[0]);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
in_local(global uint *sum, global const uint *in, uint count)
{
    local uint tree[GROUP];
    add_group(sum, tree, get_global_id(0) < count ? in[get_global_id(0)] : 0);
}

// Each work-item first adds up QUADS loads of 16 bytes, which all wait for memory together.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
tuned(global uint *sum, global const uint *in, uint count)
{
    local uint tree[GROUP];
    size_t first = get_group_id(0) * GROUP * QUADS * 4;
    uint4 total = 0;
    if (first + GROUP * QUADS * 4 <= count) {
        global const uint4 *quads = (global const uint4 *)(in + first);
        for (size_t i = 0; i < QUADS; i++)
            total += quads[i * GROUP + get_local_id(0)];
    } else {
        for (size_t i = first + get_local_id(0); i < count; i += GROUP)
            total.x += in[i];
    }
    add_group(sum, tree, total.x + total.y + total.z + total.w);
}
