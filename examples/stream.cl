// The four take the same parameters, so that the host can treat them alike.
#define STREAM(name, value)                                                                        \
    kernel void name(global double *out, global const double *x, global const double *y, double q, \
                     ulong count)                                                                  \
    {                                                                                              \
        size_t i = get_global_id(0);                                                               \
        if (i < count)                                                                             \
            out[i] = value;                                                                        \
    }

STREAM(copy, x[i])
STREAM(scale, q * x[i])
STREAM(add, x[i] + y[i])
STREAM(triad, x[i] + q * y[i])
