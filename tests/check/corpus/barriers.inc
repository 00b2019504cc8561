#include "prelude.inc"

KERNEL(barrier_under_a_condition)
{
    if (EITHER(LID, GROUP) < 1)
        BARRIER(); // bug: divergent barrier|work-item 0 of group 0 waits|work-item 1 of group 0
    out[ID] = 1;
}

KERNEL(two_different_barriers)
{
    if (EITHER(LID, GROUP) % 2 == 0) {
        out[ID] = 1;
        BARRIER(); // bug: divergent barrier|waits apart
    } else {
        raw[ID] = 2;
        BARRIER(); // other
    }
}

KERNEL(barrier_in_a_loop_of_uneven_length)
{
    int sum = 0;
    for (int i = EITHER(LID, 0); i < 100; i += 64) {
        sum += in[i];
        BARRIER(); // bug: divergent barrier|work-item 36 of group 0
    }
    out[ID] = sum;
}

KERNEL(barrier_in_a_function_that_some_call);

FUNCTION void share(LOCAL int *slot, int value)
{
    *slot = value;
    BARRIER(); // bug: divergent barrier
}

KERNEL(barrier_in_a_function_that_some_call)
{
    SHARED int slots[64];
    if (in[ID] < EITHER(100, 128))
        share(&slots[LID], n);
    out[ID] = 1;
}
