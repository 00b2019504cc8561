/* Usage: readers_test BUNDLE
 * Seeded damage to a bundle and to .npy files, through the fuzzer's checks. */
#include "fuzz.h"
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint8_t bundle[1 << 20];
static size_t bundle_size;

static void damage(bool (*fuzz)(const uint8_t *, size_t), const void *sample, size_t size,
                   size_t alignment, int rounds)
{
    static const char likely[] = "\0\1\xff\x7f 019,()'<>fL";
    assert_true(fuzz(sample, size));
    uint8_t *copy = malloc(size);
    uint64_t seed = size;
    int refused = 0;
    for (int round = 0; round < rounds; round++) {
        memcpy(copy, sample, size);
        for (uint64_t changes = 1 + random_next(&seed) % 3; changes; changes--) {
            uint64_t bits = random_next(&seed);
            copy[random_next(&seed) % (size / alignment) * alignment] =
                bits & 1 ? (uint8_t)(bits >> 8) : (uint8_t)likely[(bits >> 8) % sizeof likely];
        }
        refused += !fuzz(copy, round % 8 ? size : 1 + random_next(&seed) % size);
    }
    assert_in_range(refused, rounds / 8, rounds - 1);
    free(copy);
}

static void a_damaged_bundle_is_read_or_refused(void **state)
{
    (void)state;
    damage(fuzz_bundle, bundle, bundle_size, 8, 4000);
}

static void a_damaged_npy_file_is_read_or_refused(void **state)
{
    (void)state;
    static const char *const headers[] = {
        "{'descr': '<f4', 'fortran_order': False, 'shape': (12,), }",
        "{'descr': '>c8', 'fortran_order': True, 'shape': (2, 3), }",
        "{\"shape\": (2L, 3L, 4L), \"fortran_order\": True, \"descr\": \">i2\"}",
    };
    for (size_t i = 0; i < ARRAY_LEN(headers); i++) {
        char file[10 + 64 + 48 + 1];
        snprintf(file, sizeof file, "\x93NUMPY\1%c%c%c%-64s%048d", 0, 64, 0, headers[i], 123456789);
        damage(fuzz_npy, file, sizeof file - 1, 1, 20000);
    }
}

int main(int argc, char **argv)
{
    FILE *file = fopen(argv[argc - 1], "rb");
    if (!file)
        return EXIT_FAILURE;
    bundle_size = fread(bundle, 1, sizeof bundle, file);
    fclose(file);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damaged_bundle_is_read_or_refused),
        cmocka_unit_test(a_damaged_npy_file_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
