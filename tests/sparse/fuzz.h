#ifndef TESTS_SPARSE_FUZZ_H
#define TESTS_SPARSE_FUZZ_H

#include "sparse/sparse.h"

bool read_from_memory(const void *data, size_t size, struct sparse_matrix *out,
                      struct sparse_error *error);

/* True for a well-formed matrix and false for a proper refusal. Anything else aborts. */
bool fuzz_one(const uint8_t *data, size_t size);
/* libFuzzer's entry. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
