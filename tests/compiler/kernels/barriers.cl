#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

/* Counts how often each statement runs, and passes a value round the group at each barrier. */
kernel void nested(global int *counts, local int *ring, int first, int second)
{
    int i = get_local_id(0), n = get_local_size(0), value = i;
    global int *count = counts + 6 * get_global_id(0);
    for (int outer = 0; outer < 3; outer++) {
        count[0]++;
        for (int inner = 0; inner <= outer; inner++) {
            count[1]++;
            if (first) {
                ring[i] = value;
                SYNC;
                value = ring[(i + 1) % n];
                count[2]++;
            }
            if (second)
                SYNC;
            else if (first)
                SYNC;
            count[3]++;
        }
        count[4]++;
    }
    count[5] = value;
}

kernel void uneven(global int *out, local int *ring)
{
    int i = get_local_id(0), n = get_local_size(0), sum = 0;
    for (int round = 0; round < 4 + i % 5; round++) {
        if (round < 4) {
            ring[round % 2 * n + i] = 10 * round + i;
            SYNC;
            sum += ring[round % 2 * n + n - 1 - i];
        }
        sum += 1000;
    }
    out[get_global_id(0)] = sum;
}

kernel void returns_early(global int *out, local int *ring)
{
    int i = get_local_id(0);
    ring[i] = i;
    if (i % 3 == 0)
        return;
    SYNC;
    out[get_global_id(0)] = ring[get_local_size(0) - 1 - i];
}

kernel void keeps_64_kib(global uint *out, int step)
{
    uint i = get_local_id(0), array[16384];
    for (int j = 0; j < 16384; j += step)
        array[j] = i * j;
    SYNC;
    out[i] = array[i % (16384 / step) * step] + array[16384 - step];
}
