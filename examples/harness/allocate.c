#include "harness.h"

#include <err.h>
#include <stdlib.h>

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        err(EXIT_FAILURE, "cannot allocate %zu items of %zu bytes", count, size);
    return memory;
}
