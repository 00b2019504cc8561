#include "prelude.inc"

KERNEL(sum_that_never_starts)
{
    int sum FIX(= 0); // other
    for (int i = 0; i < 4; i++)
        sum += in[i];
    out[ID] = sum; // bug: uninitialized value|stores a value|'sum'
}

KERNEL(variable_set_on_one_path)
{
    float scale FIX(= 1); // other
    if (ID != 9)
        scale = 2;
    out[ID] = in[ID] * scale; // bug: uninitialized value|work-item 9|'scale'
}

KERNEL(second_variable_of_one_name)
{
    {
        int best = n;
        raw[ID] = best;
    }
    int best FIX(= 0); // other
    for (int i = 0; i < 4; i++)
        if (in[i] > best) // bug: uninitialized value|branches|'best'
            out[ID] = best = in[i];
}

KERNEL(index_that_was_never_found)
{
    int where FIX(= 0); // other
    for (int i = 0; i < 64; i++)
        if (in[i] == ID)
            where = i;
    out[ID] = in[where]; // bug: uninitialized value|work-item 64 uses an address|'where'
}

KERNEL(private_array_partly_filled)
{
    int window[4];
    for (int i = 0; i < EITHER(3, 4); i++)
        window[i] = in[i];
    int chosen = window[ID % 4]; // other
    out[ID] = chosen + 1; // bug: uninitialized value|private window[3]
}

KERNEL(array_is_new_in_each_round)
{
    for (int round = 0; round < 2; round++) {
        int pair[2];
        if (EITHER(round == 0, 1))
            pair[ID % 2] = n;
        out[ID] += pair[ID % 2]; // bug: uninitialized value|private pair[0]
    }
}

typedef struct {
    char tag;
    int value;
    short extra;
} padded;

KERNEL(struct_member_left_out)
{
    padded p; // other
    p.tag = 1;
    FIX(p.value = 2;)
    padded copy = p;
    out[ID] = copy.tag + copy.value; // bug: uninitialized value|'p'
}

KERNEL(vector_lane_left_out)
{
    int4 v; // other
    v.x = v.y = v.z = ID;
    FIX(v.w = 0;)
    raw[ID] = v.x + v.y + v.z;
    out[ID] = v.w; // bug: uninitialized value|'v'
}

KERNEL(tile_filled_only_within_the_range)
{
    SHARED int tile[64];
    if (ID < 100)
        tile[LID] = in[ID];
    FIX(else tile[LID] = 0;)
    BARRIER();
    int mirrored = tile[63 - LID]; // other
    out[ID] = mirrored; // bug: uninitialized value|of group 1|local tile[63]
}

KERNEL(local_histogram_never_cleared)
{
    SHARED int bins[8];
    FIX(bins[LID % 8] = 0;)
    BARRIER();
    ADD(&bins[in[ID] % 8], 1); // bug: uninitialized value|local bins[0]
    BARRIER();
    out[ID] = bins[LID % 8];
}

KERNEL(accumulating_into_a_buffer_that_was_not_zeroed)
{
    FIX(raw[ID] = 0;)
    raw[ID] += in[ID]; // bug: uninitialized value|global raw[0] (size 128)
}

KERNEL(uninitialized_buffer_through_local_memory)
{
    SHARED int tile[64];
    FIX(raw[ID] = 1;)
    tile[LID] = raw[ID];
    BARRIER();
    if (tile[63 - LID] > 0) // bug: uninitialized value|branches|local tile[63]
        out[ID] = 1;
}

KERNEL(copying_padding)
{
    SHARED padded staged[8];
    padded p;
    p.tag = 1, p.value = ID, p.extra = 2;
    if (LID < 8)
        staged[LID] = p;
    BARRIER();
    if (ID < 8) {
        padded q = staged[7 - ID];
        ((GLOBAL padded *)raw)[ID] = q;
        ((GLOBAL padded *)out)[ID] = ((GLOBAL padded *)raw)[ID];
    }
}

KERNEL(read_but_never_used)
{
    SHARED int tile[64];
    if (LID < 10)
        tile[LID] = LID;
    BARRIER();
    int value = tile[LID], low = (raw[ID] << 8 | 1) & 0xff;
    out[ID] = (LID < 10 ? value : 0) + low;
}
