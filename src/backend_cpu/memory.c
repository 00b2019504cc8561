#include "memory.h"

#include "common/arithmetic.h"
#include "common/cpu_abi.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    /* From here on a buffer starts on a huge page. Its memory is then contiguous, so it fills the
     * cache's sets evenly, and one fault is cheaper than a hundred. */
    MAPPED_BYTES = HUGE_PAGE_BYTES / 2,
    /* Element i of buffers that all began on a huge page would fall into one cache set, and loads
     * would falsely wait for stores 4 KiB away. Successive buffers start this much further in. */
    STAGGER_BYTES = 4096 + 7 * CPU_ALIGNMENT,
    STAGGER_STEPS = 16,
};

static size_t mapping_size(size_t size)
{
    return round_up(size + STAGGER_STEPS * STAGGER_BYTES, HUGE_PAGE_BYTES);
}

static void *map_staggered(size_t size)
{
    static atomic_uint count;
    size_t length = mapping_size(size);
    char *mapping = mmap(NULL, length + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    size_t slack = -(uintptr_t)mapping % HUGE_PAGE_BYTES;
    char *start = mapping + slack;
    if (slack)
        munmap(mapping, slack);
    munmap(start + length, HUGE_PAGE_BYTES - slack);

    /* A last huge page that would be mostly empty is left to small pages. */
    size_t offset = atomic_fetch_add(&count, 1) % STAGGER_STEPS * STAGGER_BYTES;
    madvise(start, round_up(offset + size - MAPPED_BYTES + 1, HUGE_PAGE_BYTES), MADV_HUGEPAGE);
    return start + offset;
}

void *memory_allocate(size_t size, bool *zeroed)
{
    *zeroed = size >= MAPPED_BYTES;
    if (size > PTRDIFF_MAX)
        return NULL;
    if (size >= MAPPED_BYTES)
        return map_staggered(size);
    return aligned_alloc(CPU_ALIGNMENT, round_up(larger(size, 1), CPU_ALIGNMENT));
}

void memory_free(void *memory, size_t size)
{
    if (size >= MAPPED_BYTES)
        munmap((char *)memory - (uintptr_t)memory % HUGE_PAGE_BYTES, mapping_size(size));
    else
        free(memory);
}
