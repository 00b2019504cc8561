/* NumPy's .npy files, versions 1.0 to 3.0. */
#ifndef ACCEL_CLI_NPY_H
#define ACCEL_CLI_NPY_H

#include "cli/array.h"

#include <stdio.h>

struct npy_error {
    char text[256]; /* follows the file's name: "is cut short..." */
};

/* Takes either order and either byte order. A complex number becomes a last dimension of two. */
bool npy_read(FILE *file, struct array *out, struct npy_error *error);

/* The type is not ACCEL_TYPE_BF16, which NumPy lacks. The caller checks `file` for errors. */
void npy_write(FILE *file, const struct array *array);

/* As NumPy names it: "float32". */
const char *npy_type_name(accel_type type);

#endif
