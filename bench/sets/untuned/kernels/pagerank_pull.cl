// One PageRank iteration: each vertex sums the shares of those that link to it.
__kernel void pagerank_pull(__global const uint *first_edge, __global const uint *source,
                            __global const uint *out_degree, __global const float *rank,
                            __global float *next_rank, float damping, uint vertices)
{
    uint v = get_global_id(0);
    if (v < vertices) {
        uint end = first_edge[v + 1];
        float sum = 0.0f;
        for (uint e = first_edge[v]; e < end; e++) {
            uint u = source[e];
            sum += rank[u] / (float)out_degree[u];
        }
        next_rank[v] = (1.0f - damping) + damping * sum;
    }
}
