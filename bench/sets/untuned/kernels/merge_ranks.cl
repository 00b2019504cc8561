// One pass of a merge sort: each key finds its place in the neighbouring run by binary search.
__kernel void merge_ranks(__global const uint *in, __global uint *out, uint run)
{
    uint i = get_global_id(0);
    uint key = in[i];
    uint pair = i / (2 * run) * (2 * run);
    bool second = i - pair >= run;
    __global const uint *other = in + pair + (second ? 0 : run);
    uint low = 0, high = run;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (other[middle] < key || (second && other[middle] == key))
            low = middle + 1;
        else
            high = middle;
    }
    out[pair + i % run + low] = key;
}
