// Sorts each group's keys by four bits, one stable split per bit, on a work-efficient scan.
#define GROUP 128

uint exclusive_scan(__local uint *sums, uint value, uint *total)
{
    uint t = get_local_id(0);
    sums[t] = value;
    for (uint stride = 1; stride < GROUP; stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint right = (t + 1) * 2 * stride - 1;
        if (right < GROUP)
            sums[right] += sums[right - stride];
    }
    for (uint stride = GROUP / 4; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint left = (t + 1) * 2 * stride - 1;
        if (left + stride < GROUP)
            sums[left + stride] += sums[left];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = sums[GROUP - 1];
    return sums[t] - value;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void radix_split(__global const uint *in, __global uint *out, uint first_bit)
{
    __local uint sums[GROUP], keys[GROUP];
    uint t = get_local_id(0);
    uint key = in[get_global_id(0)];
    for (uint bit = first_bit; bit < first_bit + 4; bit++) {
        uint is_zero = !((key >> bit) & 1), zeros;
        uint before = exclusive_scan(sums, is_zero, &zeros);
        keys[is_zero ? before : zeros + t - before] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
        key = keys[t];
    }
    out[get_global_id(0)] = key;
}
