// The softmax of each row of a matrix, a row per group.
float across_group(__local float *scratch, float value, bool take_largest)
{
    size_t t = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[t] = value;
    for (size_t active = get_local_size(0) / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < active) {
            float other = scratch[t + active];
            scratch[t] = take_largest ? fmax(scratch[t], other) : scratch[t] + other;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return scratch[0];
}

__kernel void softmax_rows(__global const float *logits, __global float *out,
                           __local float *scratch, int columns)
{
    logits += get_group_id(0) * columns;
    out += get_group_id(0) * columns;
    int first = get_local_id(0), step = get_local_size(0);
    float largest = -INFINITY, sum = 0.0f;
    for (int c = first; c < columns; c += step)
        largest = fmax(largest, logits[c]);
    largest = across_group(scratch, largest, true);
    for (int c = first; c < columns; c += step) {
        out[c] = exp(logits[c] - largest);
        sum += out[c];
    }
    float scale = 1.0f / across_group(scratch, sum, false);
    for (int c = first; c < columns; c += step)
        out[c] *= scale;
}
