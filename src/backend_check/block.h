/* The device's memory: an allocation, something wrapped, or a program's variables. */
#ifndef ACCEL_CHECK_BLOCK_H
#define ACCEL_CHECK_BLOCK_H

#include "footprint.h"

#include <sys/queue.h>

/* Some memory, and which of its bytes have been given a value. */
struct contents {
    char *base;
    size_t size;
    uint8_t *defined; /* NULL if all have */
};

/* A memory's `handle`. */
struct block {
    struct contents contents; /* of the buffer that is in it now */
    struct trail trail;
    unsigned references;
    const void *module; /* whose variables these are */
    LIST_ENTRY(block) link;
};

/* The block that holds all of these bytes, or NULL. */
struct block *block_at(const void *address, size_t size);

/* For `contents` that are about to be copied over. False if there is no memory. */
bool contents_copy(struct contents *to, uint64_t to_offset, const struct contents *from,
                   uint64_t from_offset, uint64_t size);

static inline void contents_define(struct contents *contents, uint64_t offset, uint64_t size)
{
    if (contents->defined)
        bits_set(contents->defined, offset, offset + size);
}

static inline bool contents_are_defined(const struct contents *contents, uint64_t offset,
                                        uint64_t size)
{
    return !contents->defined || bits_are_set(contents->defined, offset, offset + size);
}

/* Makes `defined` exist. False if there is no memory. */
bool contents_track(struct contents *contents);

/* Sets the table's slots for memory, and for the modules that own some. */
void block_fill_table(accel_backend *backend);

#endif
