/* A rank's own numbers for a set of points that is spread over the ranks. The points that it owns
 * come first. Then come its ghosts: those of other ranks, in the order that it met them. */
#ifndef AMG_NUMBERING_H
#define AMG_NUMBERING_H

#include <stddef.h>
#include <stdint.h>

struct numbering {
    int64_t *firsts; /* as ranks_number() gives */
    int64_t first, total;
    int owned, ghost_count;
    int64_t *ghosts; /* their global numbers */
    int *slots;      /* a hash table of the ghosts' local numbers, each plus one */
    size_t slot_count;
};

/* Collective. */
struct numbering numbering_create(int owned);
/* The same points with no ghosts. */
struct numbering numbering_like(const struct numbering *other);
struct numbering numbering_copy(const struct numbering *other);
void numbering_free(struct numbering *numbering);

/* Makes the point a ghost if it is new to this rank. */
int numbering_local(struct numbering *numbering, int64_t global);
int numbering_owner(const struct numbering *numbering, int64_t global);

static inline int64_t numbering_global(const struct numbering *numbering, int local)
{
    return local < numbering->owned ? numbering->first + local
                                    : numbering->ghosts[local - numbering->owned];
}

static inline int numbering_size(const struct numbering *numbering)
{
    return numbering->owned + numbering->ghost_count;
}

/* 32 bits that look random and depend on nothing but the number. */
static inline uint32_t scramble(int64_t number)
{
    uint64_t bits = (uint64_t)(number + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    return (uint32_t)((bits ^ bits >> 27) * 0x94d049bb133111eb >> 32);
}

/* realloc(), or the end of the program. */
void *resize(void *memory, size_t count, size_t size);

#endif
