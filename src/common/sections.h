/* The container that carries compile requests and replies: a run of tagged sections.
 *
 * A section is a 64-bit tag, a 64-bit size, that many bytes, and zeros (at least one) up to a
 * multiple of 16. So text in a section is a C string where it lies, and sections can nest. */
#ifndef ACCEL_COMMON_SECTIONS_H
#define ACCEL_COMMON_SECTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Memory that someone else owns. */
struct bytes {
    const void *data;
    size_t size;
};

/* Starts zeroed. The user frees `data`. */
struct section_writer {
    unsigned char *data;
    size_t size;
    size_t capacity;
    bool failed; /* memory ran out, and later calls did nothing */
};

void section_write(struct section_writer *writer, uint64_t tag, const void *data, size_t size);

/* Sections written between these two calls become the contents of one section. */
size_t section_begin(struct section_writer *writer, uint64_t tag);
void section_end(struct section_writer *writer, size_t begun);

/* Takes the first section off `rest`. False at the end, where `rest` is empty, and at a damaged
 * section, where it is not. */
bool section_read(struct bytes *rest, uint64_t *tag, struct bytes *contents);

#endif
