/* The bytes that recent commands touched, to find the races between streams. */
#ifndef ACCEL_CHECK_FOOTPRINT_H
#define ACCEL_CHECK_FOOTPRINT_H

#include "bits.h"
#include "findings.h"
#include "order.h"

enum touch { TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC, TOUCH_COUNT };

/* The bytes of some memory that one command touched in one way. */
struct footprint {
    uint64_t first, end;
    /* From `origin`, a multiple of 8. NULL if no byte between `first` and `end` is left out. */
    uint8_t *bits;
    uint64_t origin;
};

/* Who touched them. */
struct toucher {
    enum touch touch;
    const char *kernel;            /* NULL for a transfer */
    const char *name;              /* the kernel's for the memory; "a copy" or "a fill" */
    const struct check_site *site; /* of the kernel's first such access */
};

struct trail {
    size_t size; /* of the memory; 0 for the host's, where a footprint holds addresses */
    struct trail_entry *newest;
};

/* For a footprint with bits, which starts with `first` at UINT64_MAX. */
static inline void footprint_mark(struct footprint *footprint, uint64_t first, uint64_t end)
{
    footprint->first = smaller(footprint->first, first);
    footprint->end = larger(footprint->end, end);
    bits_set(footprint->bits, first - footprint->origin, end - footprint->origin);
}

/* Reports each footprint on the trail that races with the step's. Then adds a copy of that, and
 * drops the oldest until their bits take no more than half of `size`. False if memory runs out. */
bool trail_add(struct trail *trail, const struct step *step, const struct toucher *toucher,
               const struct footprint *footprint, struct findings *findings);

void trail_clear(struct trail *trail);

#endif
