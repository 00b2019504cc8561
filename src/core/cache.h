/* The disk cache: one file for each entry, shared by all of a user's processes without locks.
 * Nothing here can fail: a cache that is damaged, full or out of reach only misses. */
#ifndef ACCEL_CORE_CACHE_H
#define ACCEL_CORE_CACHE_H

#include "common/sections.h"

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>

struct cache_key {
    uint64_t low, high;
};

/* Folds some bytes into a key that began as zeros. Where one part ends matters too. */
void cache_key_add(struct cache_key *key, const void *data, size_t size);

bool cache_contains(struct cache_key key);

/* Returns the entry in memory from malloc(), or NULL. */
void *cache_get(struct cache_key key, size_t *size);

void cache_put(struct cache_key key, struct bytes contents);

/* Finds or makes a file in the cache that holds exactly `contents`, for dlopen(). */
bool cache_file(struct bytes contents, char path[PATH_MAX]);

/* Where the cache is or would be. False if the environment names no place. */
bool cache_directory(char path[PATH_MAX]);
/* In bytes. */
uint64_t cache_limit(void);
/* Whether the cache would use this file or folder. */
bool cache_trusts(const struct stat *status);
/* A filter for scandir(). */
int cache_owns_file(const struct dirent *entry);

#endif
