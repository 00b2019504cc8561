// Each device must round as the host does: near the set, one fused operation changes the orbit.
#pragma OPENCL FP_CONTRACT OFF

// The number of steps after which z -> z^2 + c escapes, made continuous; -1 if it never does.
kernel void mandelbrot(global float *escape, int width, int height, float left, float top,
                       float step, int limit)
{
    int column = get_global_id(0), row = get_global_id(1);
    if (column >= width || row >= height)
        return;
    float cx = left + column * step, cy = top - row * step;
    float x = 0, y = 0;
    int steps = 0;
    while (steps < limit && x * x + y * y <= 256) {
        float next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
        steps++;
    }
    float radius_squared = x * x + y * y;
    escape[row * width + column] =
        radius_squared <= 256 ? -1 : fmax(steps + 3 - log2(log2(radius_squared)), 0);
}
