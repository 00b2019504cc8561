#include "numbering.h"

#include "harness/harness.h"
#include "ranks.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

void *resize(void *memory, size_t count, size_t size)
{
    memory = reallocarray(memory, count ? count : 1, size);
    if (!memory)
        err(EXIT_FAILURE, "cannot allocate %zu items of %zu bytes", count, size);
    return memory;
}

static struct numbering without_ghosts(int64_t *firsts)
{
    int self = ranks_self();
    return (struct numbering){.firsts = firsts,
                              .first = firsts[self],
                              .total = firsts[ranks_count()],
                              .owned = (int)(firsts[self + 1] - firsts[self])};
}

struct numbering numbering_create(int owned)
{
    return without_ghosts(ranks_number(owned));
}

struct numbering numbering_like(const struct numbering *other)
{
    size_t bytes = (ranks_count() + 1) * sizeof *other->firsts;
    return without_ghosts(memcpy(allocate(bytes, 1), other->firsts, bytes));
}

struct numbering numbering_copy(const struct numbering *other)
{
    struct numbering copy = numbering_like(other);
    for (int i = 0; i < other->ghost_count; i++)
        numbering_local(&copy, other->ghosts[i]);
    return copy;
}

void numbering_free(struct numbering *numbering)
{
    free(numbering->firsts);
    free(numbering->ghosts);
    free(numbering->slots);
}

static int *find_slot(const struct numbering *numbering, int64_t global)
{
    for (size_t at = scramble(global);; at++) {
        int *slot = &numbering->slots[at & (numbering->slot_count - 1)];
        if (!*slot || numbering_global(numbering, *slot - 1) == global)
            return slot;
    }
}

static void grow(struct numbering *numbering)
{
    numbering->slot_count = numbering->slot_count ? 2 * numbering->slot_count : 64;
    numbering->ghosts = resize(numbering->ghosts, numbering->slot_count / 2, sizeof(int64_t));
    free(numbering->slots);
    numbering->slots = allocate(numbering->slot_count, sizeof(int));
    for (int local = numbering->owned; local < numbering_size(numbering); local++)
        *find_slot(numbering, numbering_global(numbering, local)) = local + 1;
}

int numbering_local(struct numbering *numbering, int64_t global)
{
    if (global >= numbering->first && global < numbering->first + numbering->owned)
        return (int)(global - numbering->first);
    if (2 * (size_t)numbering->ghost_count == numbering->slot_count)
        grow(numbering);
    int *slot = find_slot(numbering, global);
    if (!*slot) {
        numbering->ghosts[numbering->ghost_count++] = global;
        *slot = numbering_size(numbering);
    }
    return *slot - 1;
}

int numbering_owner(const struct numbering *numbering, int64_t global)
{
    int low = 0, high = ranks_count();
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (numbering->firsts[middle] <= global)
            low = middle;
        else
            high = middle;
    }
    return low;
}
