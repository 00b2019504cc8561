// One level of a breadth-first search: the frontier marks its unvisited neighbours.
__kernel void bfs_expand(__global const int *first_edge, __global const int *target,
                         __global const uchar *frontier, __global const uchar *visited,
                         __global uchar *next, __global int *depth, int level, int vertices)
{
    int v = get_global_id(0);
    if (v >= vertices || !frontier[v])
        return;
    for (int e = first_edge[v]; e < first_edge[v + 1]; e++) {
        int w = target[e];
        if (!visited[w]) {
            depth[w] = level + 1;
            next[w] = 1;
        }
    }
}
