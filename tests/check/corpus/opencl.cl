#include "prelude.inc"

KERNEL(return_before_a_barrier)
{
    if (ID >= EITHER(100, 64))
        return;
    BARRIER(); // bug: divergent barrier|work-item 36 of group 1 returns
    out[ID] = 1;
}

kernel void local_argument_too_small(PARAMETERS, local int *scratch)
{
    scratch[LID * EITHER(2, 1)] = 1; // bug: out of bounds|local scratch[64] (size 64)
}

kernel void constant_argument(global int *out, constant int *in, global int *raw, global int *none, int n)
{
    out[ID] = in[ID + EITHER(1, 0)]; // bug: out of bounds|constant in[128]
}

KERNEL(vload_past_the_end)
{
    if (ID < EITHER(126, 125))
        out[ID] = vload4(0, in + ID).w; // bug: out of bounds|work-item 125
}

KERNEL(async_copy_is_not_waited_for)
{
    local int tile[64];
    event_t copy = async_work_group_copy(tile, in + GROUP * 64, 64, 0); // bug: data race|local tile[
    FIX(wait_group_events(1, &copy);)
    out[ID] = tile[63 - LID]; // other
}

KERNEL(vectors_set_lane_by_lane)
{
    int3 v;
    v.x = v.y = v.z = ID;
    if (ID < 16) {
        ((global int3 *)out)[ID] = v;
        ((global int4 *)raw)[ID].x = 1;
        ((global int4 *)raw)[ID].yz = v.xy;
    }
}
