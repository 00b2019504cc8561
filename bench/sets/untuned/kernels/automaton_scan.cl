// Runs a table-driven automaton over one packet per item and counts its accepting states.
__kernel void automaton_scan(__global const uchar *packets, __global const uint *offset,
                             __global const ushort *transitions, __global ushort *hits,
                             uint first_accepting)
{
    size_t packet = get_global_id(0);
    __global const uchar *end = packets + offset[packet + 1];
    ushort state = 0, accepted = 0;
    for (__global const uchar *at = packets + offset[packet]; at != end; at++) {
        state = transitions[state * 256 + *at];
        accepted += state >= first_accepting;
    }
    hits[packet] = accepted;
}
