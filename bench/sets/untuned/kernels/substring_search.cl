// Marks and counts the places where a pattern begins in a text.
__kernel void substring_search(__global const char *text, __constant char *pattern,
                               __global uchar *found, __global uint *count, uint text_length,
                               uint pattern_length)
{
    uint start = get_global_id(0);
    if (start + pattern_length > text_length)
        return;
    uint matched = 0;
    while (matched < pattern_length && text[start + matched] == pattern[matched])
        matched++;
    found[start] = matched == pattern_length;
    if (matched == pattern_length)
        atomic_inc(count);
}
