/* Compiled as strict C11 and as strict C++17. Exits with the line of the first check that fails. */
#include <accel.h>
#include <accel_backend.h>

#define CHECK(condition)                                                                           \
    if (!(condition))                                                                              \
    return __LINE__

enum colour { GREEN = 2 };

static int check(size_t count, const accel_arg *args)
{
    CHECK(count == 9);
    CHECK(args[0].kind == ACCEL_ARG_INT && args[0].value.i == -3 && args[0].size == sizeof(int));
    CHECK(args[1].kind == ACCEL_ARG_UINT && args[1].value.u == SIZE_MAX);
    CHECK(args[2].kind == ACCEL_ARG_REAL && args[2].value.real > 1 &&
          args[2].size == sizeof(float));
    CHECK(args[3].kind == ACCEL_ARG_REAL && args[3].size == sizeof(double));
    CHECK(args[4].kind == ACCEL_ARG_BUFFER);
    CHECK((args[5].kind == ACCEL_ARG_BUFFER || args[5].kind == ACCEL_ARG_ZERO) && !args[5].value.u);
    CHECK(args[6].kind == ACCEL_ARG_LOCAL && args[6].size == 16);
    CHECK(args[7].value.i == 2);
    CHECK(args[8].value.i == 1);
    return 0;
}

static int64_t last(size_t count, const accel_arg *args)
{
    return count == 32 ? args[count - 1].value.i : 0;
}

int main(void)
{
    accel_buffer *const buffer = accel_buffer_retain(NULL);
    int evaluations = 0;
    CHECK(last(ACCEL_ARGS(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                          22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32)) == 32);
    return check(ACCEL_ARGS(-3, SIZE_MAX, 1.5f, 2.5, buffer, NULL, accel_arg_local(16), GREEN,
                            ++evaluations));
}
