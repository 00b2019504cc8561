#include "prelude.inc"

KERNEL(write_past_the_end)
{
    if (ID < n - 1 + EITHER(1, 0))
        out[ID + 1] = 1; // bug: out of bounds|work-item 127 writes 4 bytes|global out[128] (size 128)
}

KERNEL(stencil_reads_before_the_start)
{
    FIX(if (ID > 0))
    out[ID] = in[ID - 1] + in[ID]; // bug: out of bounds|work-item 0 reads|global in[-1]
}

KERNEL(far_out_of_bounds_many_times)
{
    out[ID] = in[(long)(ID + 1) * EITHER(1000000000, 0)]; // bug: in[1000000000]|(128 times)
}

KERNEL(index_lands_in_another_buffer)
{
    long distance = EITHER(((long)out - (long)in) / 4, 0);
    raw[ID] = in[distance + ID]; // bug: out of bounds|global in[
}

KERNEL(index_read_from_memory)
{
    ADD(&out[in[ID] * 2 % EITHER(256, 128)], 1); // bug: atomically updates|global out[128]
}

KERNEL(loop_runs_once_too_often)
{
    int sum = 0;
    for (GLOBAL const int *p = in; EITHER(p <= in + n, p < in + n); p++)
        sum += *p; // bug: out of bounds|global in[128]
    out[ID] = sum;
}

KERNEL(pointer_chosen_at_run_time)
{
    GLOBAL int *p = ID % 2 ? out : raw;
    p[ID + EITHER(1, 0)] = 1; // bug: out of bounds|global out[128]
}

KERNEL(pointer_kept_in_an_array)
{
    GLOBAL int *rows[2] = {out, raw};
    rows[ID / 64][ID + EITHER(ID / 64, 0)] = 1; // bug: out of bounds|global raw[128]
}

KERNEL(vector_straddles_the_end)
{
    if (ID < EITHER(33, 32))
        out[ID] = ((GLOBAL const int4 *)in)[ID].y; // bug: out of bounds|work-item 32|global in[12
}

typedef struct {
    int values[12];
} record;

KERNEL(struct_copy_past_the_end)
{
    if (ID < EITHER(11, 10))
        ((GLOBAL record *)out)[ID] = *(GLOBAL const record *)in; // bug: 48 bytes|global out[120]
}

KERNEL(local_array_runs_into_its_neighbour)
{
    SHARED int left[64], right[64];
    right[LID] = 1;
    left[(LID + 1) % EITHER(65, 64)] = 2; // bug: out of bounds|local left[64] (size 64)
    BARRIER();
    out[ID] = left[1] + right[LID];
}

KERNEL(local_array_indexed_by_global_id)
{
    SHARED int tile[8][8];
    tile[EITHER(ID, LID) / 8][LID % 8] = 1; // bug: work-item 0 of group 1|local tile[64]
    BARRIER();
    out[ID] = tile[0][0];
}

KERNEL(private_array_overflows)
{
    int window[4];
    for (int i = 0; i < EITHER(5, 4); i++)
        window[i] = in[i]; // bug: out of bounds|private window[4] (size 4)
    out[ID] = window[ID % 4];
}

KERNEL(private_array_with_a_constant_index)
{
    int pair[2] = {ID, n};
    int last = EITHER(2, 1);
    out[ID] = pair[last]; // bug: out of bounds|private pair[2]
}

CONSTANT int weights[3] = {1, 2, 1};

KERNEL(constant_table_overflows)
{
    out[ID] = weights[ID % EITHER(4, 3)]; // bug: out of bounds|constant weights[3] (size 3)
}

KERNEL(recursion_walks_off_the_end);

FUNCTION int sum_from(GLOBAL const int *p, int count)
{
    return count ? *p + 2 * sum_from(p + 1, count - 1) : 0; // bug: out of bounds|global in[128]
}

KERNEL(recursion_walks_off_the_end)
{
    out[ID] = sum_from(in + 120, EITHER(9, 8));
}

KERNEL(bad_read_would_loop_forever)
{
    int i = ID;
    while (in[i] != EITHER(-1, 127)) // bug: out of bounds|global in[128]
        i++;
    out[ID] = i;
}

KERNEL(misaligned_int)
{
    out[ID] = *(GLOBAL const int *)((GLOBAL const char *)in + EITHER(2, 4)); // bug: misaligned|byte 2 of global in[0]|alignment of 4
}

KERNEL(misaligned_vector)
{
    if (ID == 0)
        *(GLOBAL int4 *)(out + EITHER(1, 4)) = *(GLOBAL const int4 *)in; // bug: misaligned|out[1]|alignment of 16
}

KERNEL(misaligned_local)
{
    SHARED int words[64];
    if (LID == 0)
        *(LOCAL long *)(words + EITHER(1, 2)) = n; // bug: misaligned|local words[1]
    BARRIER();
    out[ID] = words[2];
}

KERNEL(null_buffer)
{
    FIX(if (none))
    none[ID] = 1; // bug: null pointer|global none[0]
}

KERNEL(null_on_one_path)
{
    GLOBAL int *p = 0;
    if (ID != 5)
        p = out;
    FIX(if (p))
    p[ID] = 1; // bug: null pointer|work-item 5|address 20
}

KERNEL(pointer_made_from_a_number)
{
    long address = (long)in + EITHER(1L << 46, 4);
    out[ID] = *(GLOBAL int *)(address ^ (n - 128)); // bug: out of bounds|in no buffer or array
}

KERNEL(one_based_and_end_pointers)
{
    GLOBAL const int *views[2] = {in - 1, in + n};
    out[ID] = views[ID % 2][ID % 2 ? -1 : 1];
}
