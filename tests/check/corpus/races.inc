#include "prelude.inc"

KERNEL(histogram_without_atomics)
{
    EITHER(out[in[ID] % 8] += 1, ADD(&out[in[ID] % 8], 1)); // bug: data race|global out[0] (size 128)|work-item 8 reads|work-item 0 writes
}

KERNEL(each_group_adds_to_one_total)
{
    if (LID == 0)
        EITHER(out[0] += 1, ADD(out, 1)); // bug: data race between groups|of group 1|of group 0
}

KERNEL(volatile_is_no_atomic)
{
    volatile GLOBAL int *total = out;
    if (LID == 0)
        EITHER(*total += 1, ADD(out, 1)); // bug: data race between groups
}

KERNEL(different_values_to_one_place)
{
    out[0] = EITHER(ID, n); // bug: data race|global out[0]
}

KERNEL(output_indexed_by_local_id)
{
    out[EITHER(LID, ID)] = ID + 1; // bug: data race between groups|global out[0]
}

KERNEL(shift_in_place)
{
    int next = out[(ID + 1) % n]; // other
    EITHER(out, raw)[ID] = next + 1; // bug: data race|global out[1]
}

KERNEL(barrier_does_not_reach_other_groups)
{
    out[ID] = 1 + ID; // bug: data race between groups|global out[64]
    BARRIER();
    raw[ID] = out[EITHER((ID + 64) % n, ID ^ 1)]; // other
}

KERNEL(no_barrier_after_loading_a_tile)
{
    SHARED int tile[64];
    tile[LID] = in[ID]; // bug: data race within a group|local tile[32] (size 64)
    FIX(BARRIER();)
    out[ID] = tile[LID ^ 32]; // other
}

KERNEL(no_barrier_before_reusing_a_tile)
{
    SHARED int tile[64];
    for (int round = 0; round < 2; round++) {
        tile[LID] = in[ID] + round; // other
        BARRIER();
        out[ID] += tile[63 - LID]; // bug: data race within a group|local tile[31]
        FIX(BARRIER();)
    }
}

KERNEL(reduction_without_barriers)
{
    SHARED int sums[64];
    sums[LID] = in[ID] + 1;
    BARRIER();
    for (int step = 32; step > 0; step /= 2) {
        if (LID < step)
            sums[LID] += sums[LID + step]; // bug: data race|local sums[1]
        FIX(BARRIER();)
    }
    if (LID == 0)
        out[GROUP] = sums[0];
}

KERNEL(scan_in_place)
{
    SHARED int sums[64];
    sums[LID] = 1;
    for (int step = 1; step < 64; step *= 2) {
        BARRIER();
        int earlier = LID >= step ? sums[LID - step] : 0; // bug: data race|local sums[0]
        FIX(BARRIER();)
        sums[LID] += earlier; // other
    }
    out[ID] = sums[LID];
}

KERNEL(broadcast_without_a_barrier)
{
    SHARED int chosen;
    if (LID == 0)
        chosen = in[GROUP]; // other
    FIX(BARRIER();)
    out[ID] = chosen; // bug: data race|local chosen[0]
}

KERNEL(atomics_before_the_counter_is_cleared)
{
    SHARED int count;
    if (LID == 0)
        count = 0; // other
    FIX(BARRIER();)
    ADD(&count, 1); // bug: data race|atomically updates it here
    BARRIER();
    out[ID] = count;
}

KERNEL(counter_read_while_atomics_go_on)
{
    SHARED int count;
    count = 0;
    BARRIER();
    ADD(&count, 1); // other
    FIX(BARRIER();)
    if (LID == 63)
        out[GROUP] = count; // bug: data race|work-item 63 of group 0 reads
}

KERNEL(byte_within_a_word)
{
    if (ID == 0)
        out[1] = 7; // other
    if (ID == 100)
        ((GLOBAL char *)out)[EITHER(6, 8)] = 1; // bug: data race between groups|byte 2 of global out[1]
}

typedef struct {
    int values[20];
} record;

KERNEL(overlapping_struct_copies)
{
    if (ID < 2)
        *(GLOBAL record *)(out + ID * EITHER(19, 20)) = *(GLOBAL const record *)in; // bug: data race|out[19]
}

KERNEL(last_group_without_a_fence)
{
    SHARED int is_last;
    if (LID == 0) {
        raw[GROUP] = in[ID] + 1; // other
        FIX(FENCE();)
        is_last = ADD(out, 1) == 1;
    }
    BARRIER();
    if (is_last && LID < 2)
        out[1 + LID] = raw[LID]; // bug: data race between groups|global raw[0]
    if (is_last && LID == 0)
        out[0] = 0;
}

KERNEL(fence_reaches_only_the_group)
{
    if (ID == 0) {
        raw[0] = n; // other
        EITHER(GROUP_FENCE(), FENCE());
        SWAP(out, 1);
    } else if (ID == 64) {
        while (ADD(out, 0) == 0)
            continue;
        out[1] = raw[0]; // bug: data race between groups
    }
}

KERNEL(flag_is_set_too_early)
{
    volatile GLOBAL int *ready = out;
    if (ID == 0) {
        EITHER(*ready = 1, );
        raw[0] = n; // other
        FENCE();
        FIX(*ready = 1;)
    } else if (ID == 64) {
        while (!*ready)
            continue;
        out[1] = raw[0]; // bug: data race between groups
    }
}

KERNEL(flag_is_never_read)
{
    if (ID == 0) {
        raw[0] = n; // other
        FENCE();
        SWAP(out, 1);
    } else if (ID == 64 FIX(&& ADD(out, 0))) {
        out[1] = raw[0]; // bug: data race between groups
    }
}

KERNEL(lock_without_a_fence)
{
    if (LID != 0)
        return;
    while (CAS(out, 0, 1) != 0)
        continue;
    out[1] += 1; // bug: data race between groups|global out[1]
    FIX(FENCE();)
    SWAP(out, 0);
}

KERNEL(one_work_item_is_stopped_while_others_spin)
{
    volatile GLOBAL int *ready = out;
    if (ID == 0)
        *ready = in[EITHER(n, 1)]; // bug: out of bounds|stopped early
    while (!*ready)
        continue;
}

KERNEL(same_value_from_all)
{
    SHARED int found;
    found = 0;
    BARRIER();
    if (in[ID] % 3 == 0)
        found = 1;
    BARRIER();
    out[0] = found;
}

KERNEL(neighbouring_bytes)
{
    ((GLOBAL char *)out)[ID] += 1;
}

KERNEL(compare_and_swap_loop)
{
    int seen = out[0], expected;
    do
        seen = CAS(out, expected = seen, seen + ID);
    while (seen != expected);
    if (ID > out[1])
        MAX(&out[1], ID);
}

KERNEL(all_write_then_one_fences_and_signals)
{
    SHARED int is_last;
    raw[ID] = ID;
    BARRIER();
    if (LID == 0) {
        FENCE();
        is_last = ADD(out, 1) == 1;
    }
    BARRIER();
    if (is_last)
        out[1 + LID] = raw[LID] + raw[64 + LID];
}

KERNEL(all_fence_then_one_signals)
{
    raw[ID] = ID;
    FENCE();
    BARRIER();
    if (LID == 0 && ADD(out, 1) == 1)
        for (int i = 0; i < n; i++)
            out[1] += raw[i];
}

KERNEL(first_warp_waits_for_the_second)
{
    SHARED int message;
    SHARED volatile int ready;
    ready = 0;
    BARRIER();
    if (LID == 40) {
        message = n;
        GROUP_FENCE();
        ready = 1;
    } else if (LID == 0) {
        while (!ready)
            continue;
        out[GROUP] = message;
    }
}
