#include "common/suspects.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t suspect_id(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}

void suspects_add(struct suspects *suspects, uint64_t id, const char *name)
{
    uint64_t wait = suspects->waits_begun + 1;
    for (struct suspect *known = suspects->recent; known < suspects->recent + SUSPECT_COUNT;
         known++) {
        if (known->id == id) {
            atomic_store_explicit(&known->wait, wait, memory_order_relaxed);
            return;
        }
    }

    pthread_mutex_lock(&suspects->lock);
    struct suspect *oldest = suspects->recent;
    for (size_t i = 1; i < SUSPECT_COUNT; i++) {
        if (suspects->recent[i].wait < oldest->wait)
            oldest = &suspects->recent[i];
    }
    suspects->forgotten = oldest->wait;
    snprintf(oldest->name, sizeof oldest->name, "%s", name);
    oldest->wait = wait;
    oldest->id = id;
    pthread_mutex_unlock(&suspects->lock);
}

uint64_t suspects_begin_wait(struct suspects *suspects)
{
    return ++suspects->waits_begun;
}

void suspects_acquit(struct suspects *suspects, uint64_t wait)
{
    atomic_store_explicit(&suspects->waits_passed, wait, memory_order_relaxed);
}

void suspects_list(struct suspects *suspects, char *text, size_t size)
{
    pthread_mutex_lock(&suspects->lock);
    for (size_t i = 0; i < SUSPECT_COUNT; i++) {
        const struct suspect *suspect = &suspects->recent[i];
        size_t used = strlen(text);
        if (suspect->wait > suspects->waits_passed)
            snprintf(text + used, size - used, "%s'%s'", used ? " or " : "", suspect->name);
    }
    size_t used = strlen(text);
    if (suspects->forgotten > suspects->waits_passed)
        snprintf(text + used, size - used, " or another");
    pthread_mutex_unlock(&suspects->lock);
}
