/* Structures that travel as their bytes, each followed by the strings that it points to. */
#ifndef ACCEL_MPI_PARTS_H
#define ACCEL_MPI_PARTS_H

#include "wire.h"

#include <string.h>

static inline void part_write_text(struct section_writer *writer, enum part part, const char *text)
{
    section_write(writer, part, text, strlen(text));
}

static inline struct bytes parts_finish(const struct section_writer *writer)
{
    if (writer->failed)
        wire_abort("its host is out of memory");
    return (struct bytes){writer->data, writer->size};
}

/* The text lies in the message. NULL at its end. */
static inline const char *part_read(struct bytes *rest)
{
    uint64_t tag;
    struct bytes contents;
    return section_read(rest, &tag, &contents) ? contents.data : NULL;
}

#endif
