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
    return compilation_copy(sections[SECTION_REPLY], out);
}

static struct bundle_target bundle_target_of(const struct destination *destination)
{
    const accel_backend_target *wanted = &destination->wanted;
    if (strcmp(wanted->kind, "cpu") == 0)
        return bundle_target_named(destination->device->info->architecture);
    if (strcmp(wanted->kind, "ptx") == 0)
        return (struct bundle_target){BUNDLE_GPU, destination->target.sm};
    return (struct bundle_target){BUNDLE_UNKNOWN, 0};
}

accel_status binary_read_bundle(struct bytes bytes, const char *name,
                                const struct destination *destination, struct compiled_module *out)
{
    const accel_device_info *device = destination->device->info;
    struct bundle bundle;
    const struct bundle_entry *entry;
    struct bundle_target target = bundle_target_of(destination);
    accel_status status = bundle_read(bytes, name, &bundle);
    if (status == ACCEL_OK)
        status = bundle_choose(&bundle, target, name, device, &entry);
    if (status != ACCEL_OK)
        return status;
    if (target.family == BUNDLE_GPU && destination->target.ptx_version < BUNDLE_PTX_VERSION)
        return error_set(ACCEL_ERROR_UNSUPPORTED,
                         "%s needs a driver for CUDA 12.0 or later, but %s has %s", name,
                         device->name, device->driver_version);
    memcpy(out->bundled, entry->parts, sizeof out->bundled);
    return compilation_copy(entry->parts[0], &out->compilation);
}
