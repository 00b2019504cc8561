/* Runs one test body on every device, and shortens what most tests do. */
#ifndef ACCEL_TESTS_HARNESS_H
#define ACCEL_TESTS_HARNESS_H

#include "common/util.h"

#include <accel.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A test's `*state`. The stream is not the default one. */
struct fixture {
    accel_device *device;
    accel_stream *stream;
    const accel_device_info *info;
};

/* One cmocka group for $ACCEL_DEVICE, or else for each device. A back end with no device shows as a
 * skip. Returns main's exit status, which is 77 if there was nothing to run on. */
int run_on_every_device(const struct CMUnitTest *tests, size_t count);
/* The same for some back ends only, such as "cpu cuda". */
int run_on_backends(const char *backends, const struct CMUnitTest *tests, size_t count);

#define assert_ok(call) check_status((call), ACCEL_OK, #call, __FILE__, __LINE__, NULL)
/* The call fails with `status`, and its message holds each of the strings that follow. */
#define assert_fails(call, status, ...)                                                            \
    check_status((call), (status), #call, __FILE__, __LINE__, __VA_ARGS__, NULL)

void check_status(accel_status got, accel_status wanted, const char *call, const char *file,
                  int line, ...);

/* Skips the test unless the device has all of these ACCEL_FEATURE_* bits. */
void require_features(const struct fixture *f, uint32_t features);

/* Each of these fails the test if it cannot do its job. */
accel_kernel *build_kernel(const struct fixture *f, const char *source, const char *name);
accel_kernel *build_kernel_from(const struct fixture *f, const accel_program_desc *desc,
                                const char *name);
/* Zeroed if `data` is NULL. */
accel_buffer *make_buffer(const struct fixture *f, size_t size, const void *data);
/* Reads the whole buffer, on the fixture's stream. */
void read_buffer(const struct fixture *f, accel_buffer *buffer, void *data);
void assert_buffer_equal(const struct fixture *f, accel_buffer *buffer, const void *wanted);

/* Writes a file in a folder that is removed at exit. Returns its path, valid until then. */
const char *write_file(const char *name, const void *data, size_t size);

/* A seeded generator (splitmix64), the same on every machine. */
uint64_t random_next(uint64_t *seed);

#endif
