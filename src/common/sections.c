#include "common/sections.h"

#include "common/util.h"

#include <stdlib.h>
#include <string.h>

enum { SECTION_ALIGNMENT = 16 };

struct section_header {
    uint64_t tag;
    uint64_t size;
};

static void append(struct section_writer *writer, const void *data, size_t size)
{
    if (writer->failed || size == 0)
        return;
    if (size > writer->capacity - writer->size) {
        size_t capacity = 2 * writer->capacity + size + 1024;
        unsigned char *grown = realloc(writer->data, capacity);
        if (!grown) {
            writer->failed = true;
            return;
        }
        writer->data = grown;
        writer->capacity = capacity;
    }
    memcpy(writer->data + writer->size, data, size);
    writer->size += size;
}

size_t section_begin(struct section_writer *writer, uint64_t tag)
{
    size_t begun = writer->size;
    append(writer, &(struct section_header){.tag = tag}, sizeof(struct section_header));
    return begun;
}

void section_end(struct section_writer *writer, size_t begun)
{
    static const char zeros[SECTION_ALIGNMENT];
    if (writer->failed)
        return;
    uint64_t size = writer->size - begun - sizeof(struct section_header);
    memcpy(writer->data + begun + offsetof(struct section_header, size), &size, sizeof size);
    append(writer, zeros, SECTION_ALIGNMENT - size % SECTION_ALIGNMENT);
}

void section_write(struct section_writer *writer, uint64_t tag, const void *data, size_t size)
{
    size_t begun = section_begin(writer, tag);
    append(writer, data, size);
    section_end(writer, begun);
}

bool section_read(struct bytes *rest, uint64_t *tag, struct bytes *contents)
{
    struct section_header header;
    if (rest->size < sizeof header)
        return false;
    memcpy(&header, rest->data, sizeof header);
    const unsigned char *start = (const unsigned char *)rest->data + sizeof header;
    size_t available = rest->size - sizeof header;
    if (header.size >= available)
        return false;
    size_t padded = round_up(header.size + 1, SECTION_ALIGNMENT);
    if (padded > available || start[header.size] != 0)
        return false;

    *tag = header.tag;
    *contents = (struct bytes){start, header.size};
    *rest = (struct bytes){start + padded, available - padded};
    return true;
}
