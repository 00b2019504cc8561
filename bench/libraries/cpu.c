/* The examples' problems, solved by OpenMP loops and OpenBLAS. */
#include "harness/library.h"

#include <cblas.h>

#define STREAM(name, value)                                                                        \
    static void name(const struct library_call *call)                                              \
    {                                                                                              \
        const double *restrict x = call->arrays[0], *restrict y = call->arrays[1];                 \
        double *restrict out = call->arrays[2];                                                    \
        size_t count = call->sizes[0];                                                             \
        (void)y;                                                                                   \
        _Pragma("omp parallel for simd schedule(static)") for (size_t i = 0; i < count; i++)       \
            out[i] = (value);                                                                      \
    }

STREAM(copy, x[i])
STREAM(scale, 3 * x[i])
STREAM(add, x[i] + y[i])
STREAM(triad, x[i] + 3 * y[i])

static void dgemm(const struct library_call *call)
{
    int n = (int)call->sizes[0];
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, call->arrays[0], n,
                call->arrays[1], n, 0, call->arrays[2], n);
}

static const struct library_routine routines[] = {
    {"copy", "OpenMP copy", copy},    {"scale", "OpenMP scale", scale}, {"add", "OpenMP add", add},
    {"triad", "OpenMP triad", triad}, {"dgemm", "OpenBLAS", dgemm},     {0},
};

const struct library library = {"cpu", routines};
