// One Bellman-Ford round, an edge per item.
#define UNREACHED 0xffffffffu

__kernel void sssp_relax(__global const uint2 *edges, __global const uint *weight,
                         __global const uint *distance, volatile __global uint *improved,
                         __global int *changed, ulong count)
{
    size_t e = get_global_id(0);
    if (e >= count)
        return;
    uint2 edge = edges[e];
    uint from = distance[edge.x];
    if (from == UNREACHED)
        return;
    uint through = from + weight[e];
    if (through < distance[edge.y]) {
        atomic_min(&improved[edge.y], through);
        *changed = 1;
    }
}
