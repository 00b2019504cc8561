enum { RADIUS = 2 };

// The divergence, by central differences on a star. The border is left alone.
kernel void star(global double *out, global const double *in, uint order)
{
    size_t x = get_global_id(0), y = get_global_id(1), i = y * order + x;
    if (x < RADIUS || y < RADIUS || x + RADIUS >= order || y + RADIUS >= order)
        return;
    double sum = 0;
    for (size_t k = 1; k <= RADIUS; k++) {
        double difference = in[i + k] - in[i - k] + in[i + k * order] - in[i - k * order];
        sum += difference * (1.0 / (2 * k * RADIUS));
    }
    out[i] += sum;
}

kernel void add_one(global double *in, ulong count)
{
    size_t i = get_global_id(0);
    if (i < count)
        in[i] += 1;
}

// Smooths a line. Each end stands in for its missing neighbour.
kernel void three_point(global double *out, global const double *in, ulong count)
{
    size_t i = get_global_id(0);
    if (i < count) {
        double left = i > 0 ? in[i - 1] : in[i], right = i + 1 < count ? in[i + 1] : in[i];
        out[i] = (left + 2 * in[i] + right) / 4;
    }
}
