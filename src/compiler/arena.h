/* Memory that is freed all at once. Running out ends the compiler, so nothing returns NULL. */
#ifndef ACCEL_COMPILER_ARENA_H
#define ACCEL_COMPILER_ARENA_H

#include "common/util.h"

#include <stdarg.h>
#include <stddef.h>

/* Starts zeroed. */
struct arena {
    struct arena_block *block;
    size_t used;
};

/* The memory is zeroed. */
void *arena_allocate(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))

/* A copy with a zero after it. */
char *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_format_list(struct arena *arena, const char *format, va_list arguments);

/* Appends to an array that began as NULL with a count of 0 and has grown only by this macro. The
 * count may be lowered in between, as for a stack. Growing moves the array. */
#define ARENA_PUSH(arena, array, count, ...)                                                       \
    do {                                                                                           \
        __typeof__(*(array)) pushed_ = (__VA_ARGS__);                                              \
        (array) = (__typeof__(array))arena_make_room(arena, (void *)(array), count,                \
                                                     sizeof(__typeof__(pushed_)));                 \
        (array)[(count)++] = pushed_;                                                              \
    } while (0)
void *arena_make_room(struct arena *arena, void *array, size_t count, size_t size);

void arena_free(struct arena *arena);

#endif
