#include "compiler/map.h"

struct map_entry {
    const void *key;
    union {
        void *pointer;
        size_t number;
    };
};

/* The entry that holds `key`, or the empty one that would. */
static struct map_entry *find(const struct map *map, const void *key)
{
    size_t index = (size_t)((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (;; index++) {
        struct map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = ARENA_NEW(map->arena, struct map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(map, old.entries[i].key) = old.entries[i];
}

static struct map_entry *insert(struct map *map, const void *key)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct map_entry *entry = find(map, key);
    map->count += !entry->key;
    entry->key = key;
    return entry;
}

void *map_get(const struct map *map, const void *key)
{
    return map->count ? find(map, key)->pointer : NULL;
}

void map_put(struct map *map, const void *key, void *value)
{
    insert(map, key)->pointer = value;
}

size_t map_get_number(const struct map *map, const void *key)
{
    return map->count ? find(map, key)->number : 0;
}

void map_put_number(struct map *map, const void *key, size_t value)
{
    insert(map, key)->number = value;
}

bool map_has(const struct map *map, const void *key)
{
    return map->count && find(map, key)->key;
}

bool map_add(struct map *map, const void *key)
{
    size_t before = map->count;
    insert(map, key);
    return map->count != before;
}
