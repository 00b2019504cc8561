// Each device must round as the host does: near the set, one fused operation changes the orbit.
#pragma OPENCL FP_CONTRACT OFF

#ifndef REAL
#define REAL float
#endif

// The number of steps after which z -> z^2 + c escapes, made continuous; -1 if it never does.
kernel void mandelbrot(global float *escape, int width, int height, REAL left, REAL top, REAL step,
                       int limit)
{
    int column = get_global_id(0), row = get_global_id(1);
    if (column >= width || row >= height)
        return;
    REAL cx = left + column * step, cy = top - row * step;
    REAL x = 0, y = 0;
    int steps = 0;
    while (steps < limit && x * x + y * y <= 256) {
        REAL next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
        steps++;
    }
    REAL radius_squared = x * x + y * y;
    escape[row * width + column] =
        radius_squared <= 256 ? -1 : fmax(steps + 3 - log2(log2((float)radius_squared)), 0.0f);
}
