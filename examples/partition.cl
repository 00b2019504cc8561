// Adds one to each element, the expensive way.
kernel void partition(global float *x, ulong count)
{
    size_t i = get_global_id(0);
    if (i < count) {
        float s = sin(x[i]), c = cos(x[i]);
        x[i] += sqrt(s * s + c * c);
    }
}
