// A finite impulse response filter. Each group stages its samples and their halo in local memory.
__kernel void fir_filter(__global const float *signal, __constant float *taps,
                         __global float *filtered, __local float *window, uint tap_count)
{
    size_t t = get_local_id(0), size = get_local_size(0);
    size_t base = get_group_id(0) * size;
    for (size_t i = t; i < size + tap_count - 1; i += size)
        window[i] = signal[base + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (uint k = 0; k < tap_count; k++)
        sum = mad(taps[k], window[t + k], sum);
    filtered[base + t] = sum;
}
