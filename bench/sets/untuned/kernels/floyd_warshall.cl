// One step of all-pairs shortest paths, in place: is it shorter by way of vertex k?
__kernel void floyd_warshall(__global uint *distance, __global uint *via, uint n, uint k)
{
    uint to = get_global_id(0), from = get_global_id(1);
    uint detour = distance[from * n + k] + distance[k * n + to];
    if (detour < distance[from * n + to]) {
        distance[from * n + to] = detour;
        via[from * n + to] = k;
    }
}
