#ifndef ACCEL_COMMON_TOOLKIT_H
#define ACCEL_COMMON_TOOLKIT_H

#include "common/util.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Finds a file of the CUDA Toolkit, such as "include/cuda_fp16.h". $CUDA_PATH, if set, is the only
 * place looked in. */
static inline bool toolkit_find(const char *file, char path[PATH_MAX])
{
    const char *home = secure_getenv("CUDA_PATH");
    const char *const roots[] = {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"};
    for (size_t i = 0; i < ARRAY_LEN(roots); i++) {
        snprintf(path, PATH_MAX, "%s/%s", home && *home ? home : roots[i], file);
        if (access(path, R_OK) == 0)
            return true;
    }
    return false;
}

#endif
