// Counts the neighbours that each edge's ends share, by merging their sorted lists.
__kernel void triangle_count(__global const int *first_edge, __global const int *origin,
                             __global const int *target, __global int *shared, int edges)
{
    int e = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (e >= edges)
        return;
    int i = first_edge[origin[e]], i_end = first_edge[origin[e] + 1];
    int j = first_edge[target[e]], j_end = first_edge[target[e] + 1];
    int count = 0;
    while (i < i_end && j < j_end) {
        int a = target[i], b = target[j];
        if (a == b)
            count++;
        if (a <= b)
            i++;
        if (b <= a)
            j++;
    }
    shared[e] = count;
}
