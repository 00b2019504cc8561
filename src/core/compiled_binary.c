#include "compiled_binary.h"

#include "error.h"

#include <stdlib.h>
#include <string.h>

enum { SECTION_KIND, SECTION_IDENTITY, SECTION_REPLY, SECTION_COUNT };

/* A driver checks PTX for itself, but a CPU just stops at an instruction that it lacks. */
static const char *required_identity(const struct destination *destination)
{
    return destination->target.kind == TARGET_CPU ? destination->wanted.identity : "";
}

accel_status binary_write(const struct compiled_module *module, struct section_writer *out)
{
    const char *kind = module->destination->wanted.kind;
    const char *identity = required_identity(module->destination);
    section_write(out, SECTION_KIND, kind, strlen(kind));
    section_write(out, SECTION_IDENTITY, identity, strlen(identity));
    section_write(out, SECTION_REPLY, module->compilation.encoded, module->compilation.size);
    if (!out->failed)
        return ACCEL_OK;
    free(out->data);
    *out = (struct section_writer){0};
    return error_no_memory();
}

static bool holds(struct bytes section, const char *text)
{
    return section.size == strlen(text) && memcmp(section.data, text, section.size) == 0;
}

static accel_status refuse_damaged(void)
{
    return error_set(ACCEL_ERROR_BUILD,
                     "the binary is damaged, or comes from another version of libaccel");
}

accel_status binary_read(struct bytes binary, const struct destination *destination,
                         struct compilation *out)
{
    struct bytes sections[SECTION_COUNT];
    for (uint64_t i = 0, tag; i < SECTION_COUNT; i++) {
        if (!section_read(&binary, &tag, &sections[i]) || tag != i)
            return refuse_damaged();
    }
    if (!holds(sections[SECTION_KIND], destination->wanted.kind) ||
        !holds(sections[SECTION_IDENTITY], required_identity(destination)))
        return error_set(ACCEL_ERROR_BUILD, "the binary is for another kind of processor than %s's",
                         destination->device->info->name);
    const struct bytes reply = sections[SECTION_REPLY];
    void *encoded = malloc(reply.size + 1);
    if (!encoded)
        return error_no_memory();
    memcpy(encoded, reply.data, reply.size);
    return compilation_decode(encoded, reply.size, out) ? ACCEL_OK : refuse_damaged();
}
