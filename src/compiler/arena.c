#include "compiler/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 64 * 1024, FIRST_CAPACITY = 8 };

struct arena_block {
    struct arena_block *previous;
    size_t size;
    alignas(max_align_t) char data[];
};

/* Lies just before the elements of an array that ARENA_PUSH grows. */
struct array_header {
    alignas(max_align_t) size_t capacity;
};

static _Noreturn void out_of_memory(void)
{
    (void)fputs("accel-compiler: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        out_of_memory();
    bytes = round_up(bytes, alignof(max_align_t));
    if (!arena->block || bytes > arena->block->size - arena->used) {
        size_t block_size = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        struct arena_block *block = calloc(1, sizeof *block + block_size);
        if (!block)
            out_of_memory();
        block->previous = arena->block;
        block->size = block_size;
        *arena = (struct arena){.block = block};
    }
    arena->used += bytes;
    return arena->block->data + arena->used - bytes;
}

char *arena_copy(struct arena *arena, const void *data, size_t size)
{
    char *copy = arena_allocate(arena, size + 1, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_format_list(struct arena *arena, const char *format, va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);
    if (length < 0)
        out_of_memory();
    char *copy = arena_copy(arena, text, (size_t)length);
    free(text);
    return copy;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_make_room(struct arena *arena, void *array, size_t count, size_t size)
{
    if (array && count < ((struct array_header *)array - 1)->capacity)
        return array;
    size_t capacity = count ? 2 * count : FIRST_CAPACITY;
    struct array_header *header = arena_allocate(arena, 1, sizeof *header + capacity * size);
    header->capacity = capacity;
    return array ? memcpy(header + 1, array, count * size) : header + 1;
}

void arena_free(struct arena *arena)
{
    while (arena->block) {
        struct arena_block *previous = arena->block->previous;
        free(arena->block);
        arena->block = previous;
    }
    arena->used = 0;
}
