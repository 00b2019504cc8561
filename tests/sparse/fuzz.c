#include "fuzz.h"

#include <assert.h>
#include <math.h>
#include <string.h>

bool read_from_memory(const void *data, size_t size, struct sparse_matrix *out,
                      struct sparse_error *error)
{
    FILE *file = fmemopen((void *)data, size, "rb");
    assert(file);
    bool is_read = sparse_read(file, out, error);
    fclose(file);
    return is_read;
}

bool fuzz_one(const uint8_t *data, size_t size)
{
    struct sparse_matrix matrix;
    struct sparse_error error;
    if (!read_from_memory(data, size, &matrix, &error)) {
        assert(!strncmp(error.text, "line ", 5) && !matrix.starts && !matrix.entries);
        return false;
    }
    assert(matrix.starts[0] == 0 && matrix.starts[matrix.rows] == matrix.entries);
    assert(matrix.entries <= 2 * size);
    for (size_t row = 0; row < matrix.rows; row++) {
        assert(matrix.starts[row] <= matrix.starts[row + 1]);
        for (size_t i = matrix.starts[row]; i < matrix.starts[row + 1]; i++) {
            assert(matrix.indices[i] < matrix.columns && isfinite(matrix.values[i]));
            assert(i == matrix.starts[row] || matrix.indices[i - 1] < matrix.indices[i]);
        }
    }
    sparse_free(&matrix);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_one(data, size);
    return 0;
}
