/* Each is true for a well-formed file and false for a proper refusal. Anything else aborts. */
#ifndef TESTS_TOOLS_FUZZ_H
#define TESTS_TOOLS_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It mends the checksums first, or no change would get past them. */
bool fuzz_bundle(const uint8_t *data, size_t size);
bool fuzz_npy(const uint8_t *data, size_t size);
/* libFuzzer's entry. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
