/* A hash map from pointers to pointers or numbers. It has no iteration, because the order of
 * addresses would make the compiler's output differ from run to run. */
#ifndef ACCEL_COMPILER_MAP_H
#define ACCEL_COMPILER_MAP_H

#include "compiler/arena.h"

#include <stdbool.h>

/* Starts as `{.arena = arena}`. Keys are not NULL. */
struct map {
    struct arena *arena;
    struct map_entry *entries;
    size_t capacity;
    size_t count;
};

void *map_get(const struct map *map, const void *key); /* NULL if absent */
void map_put(struct map *map, const void *key, void *value);

size_t map_get_number(const struct map *map, const void *key); /* 0 if absent */
void map_put_number(struct map *map, const void *key, size_t value);

bool map_has(const struct map *map, const void *key);
/* For a map used as a set: true if the key was absent. */
bool map_add(struct map *map, const void *key);

#endif
