#include "core/program.h"

#include "core/buffer.h"
#include "core/bundle_format.h"
#include "core/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BINARY_VERSION = 1 };

/* Drivers crash on a damaged or foreign binary, so none reaches them unchecked. */
struct binary_header {
    char magic[sizeof BINARY_MAGIC - 1];
    uint64_t checksum; /* of everything after it */
    uint64_t size;     /* of what follows the header */
    uint16_t version;
    uint16_t language;
    uint32_t by_driver;
    char backend[32];
};

static uint64_t binary_checksum(const void *binary, size_t size)
{
    size_t skipped = offsetof(struct binary_header, size);
    return XXH3_64bits((const char *)binary + skipped, size - skipped);
}

static accel_status build_with(accel_program *program, bool driver,
                               const accel_backend_source *source)
{
    accel_device *device = program->device;
    program->builder = driver ? &device->backend->builder : &compiled_builder;
    if (driver ? !device->backend->builder.build : !device->backend->loader.load)
        return error_set(ACCEL_ERROR_UNSUPPORTED, "%s does not run code from %s compiler",
                         device->info->name, driver ? "a driver's" : "libaccel's");
    return program->builder->build(driver ? device->handle : &device->compiled, source,
                                   &program->handle);
}

static accel_status build_binary(accel_program *program, accel_backend_source source)
{
    struct binary_header header = {0};
    if (source.size >= sizeof header)
        memcpy(&header, source.text, sizeof header);
    if (memcmp(header.magic, BINARY_MAGIC, sizeof header.magic) != 0)
        return error_set(ACCEL_ERROR_BUILD, "%s is not a libaccel program binary or bundle",
                         source.name);
    if (header.version != BINARY_VERSION)
        return error_set(ACCEL_ERROR_BUILD, "%s has binary format %u, but this library reads %u",
                         source.name, header.version, BINARY_VERSION);
    if (header.size != source.size - sizeof header ||
        header.checksum != binary_checksum(source.text, source.size))
        return error_set(ACCEL_ERROR_BUILD, "%s is damaged or cut short", source.name);
    const accel_device_info *info = program->device->info;
    bool is_own = strncmp(header.backend, info->backend, sizeof header.backend - 1) == 0;
    if (!is_own && !info->remote)
        return error_set(ACCEL_ERROR_UNSUPPORTED, "%s was built for the %.*s back end, not for %s",
                         source.name, (int)sizeof header.backend, header.backend, info->name);
    program->language = header.language;
    /* It may be for the back end at the far end, whose core will check it in turn. */
    if (!is_own)
        return build_with(program, true, &source);
    source.text += sizeof header;
    source.size = header.size;
    return build_with(program, header.by_driver, &source);
}

static accel_status language_check(const accel_device_info *info,
                                   const accel_backend_source *source)
{
    static const struct {
        const char *name;
        uint32_t feature;
    } languages[] = {
        [ACCEL_LANGUAGE_OPENCL_C] = {"OpenCL C", ACCEL_FEATURE_OPENCL_C},
        [ACCEL_LANGUAGE_CUDA] = {"CUDA C++", ACCEL_FEATURE_CUDA},
        [ACCEL_LANGUAGE_PTX] = {"PTX", ACCEL_FEATURE_PTX},
        [ACCEL_LANGUAGE_CUBIN] = {"a cubin", ACCEL_FEATURE_PTX},
    };
    if (info->features & languages[source->language].feature)
        return ACCEL_OK;
    return error_set(ACCEL_ERROR_UNSUPPORTED, "%s is %s, which %s cannot run", source->name,
                     languages[source->language].name, info->name);
}

static accel_status build_source(accel_program *program, const accel_backend_source *source,
                                 bool driver)
{
    const accel_backend *backend = program->device->backend;
    accel_status status = language_check(program->device->info, source);
    if (status != ACCEL_OK)
        return status;
    program->language = source->language;
    if (driver || source->language >= ACCEL_LANGUAGE_PTX || !backend->loader.load)
        return build_with(program, true, source);
    status = build_with(program, false, source);
    if (status != ACCEL_ERROR_UNSUPPORTED || !backend->builder.build)
        return status;

    char *ours = strdup(accel_last_error());
    status = build_with(program, true, source);
    if (status == ACCEL_ERROR_UNSUPPORTED && ours)
        error_set(status, "%s\n%s", ours, accel_last_error());
    free(ours);
    return status;
}

/* A device with no use for our compiler's code builds the bundle's source, if it has that. */
static accel_status build_bundle(accel_program *program, accel_backend_source source)
{
    const accel_device *device = program->device;
    if (source.options[0])
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                         "%s is compiled already, so '%s' cannot apply", source.name,
                         source.options);
    struct bundle bundle;
    accel_status status =
        bundle_read((struct bytes){source.text, source.size}, source.name, &bundle);
    if (status != ACCEL_OK)
        return status;
    program->language = bundle.language;
    if (device->backend->loader.load || device->info->remote)
        return build_with(program, device->info->remote, &source);
    const struct bundle_entry *entry;
    status =
        bundle_choose(&bundle, bundle_target_named("opencl"), source.name, device->info, &entry);
    if (status != ACCEL_OK)
        return status;
    source.language = ACCEL_LANGUAGE_OPENCL_C;
    source.text = entry->parts[0].data;
    source.size = entry->parts[0].size;
    source.options = entry->parts[1].data;
    return build_source(program, &source, true);
}

static accel_status build_any(accel_program *program, const accel_backend_source *source,
                              bool driver)
{
    if (source->language != ACCEL_LANGUAGE_BINARY)
        return build_source(program, source, driver);
    return bundle_has_magic((struct bytes){source->text, source->size})
               ? build_bundle(program, *source)
               : build_binary(program, *source);
}

accel_status accel_program_build_sized(accel_device *device, const accel_program_desc *desc,
                                       size_t desc_size, accel_program **out)
{
    TRACE_CALL();
    accel_program_desc wanted;
    accel_status status = require_out(device, "device", out);
    if (status == ACCEL_OK)
        status = descriptor_read(&wanted, sizeof wanted, desc, desc_size);
    if (status != ACCEL_OK)
        return status;
    accel_program *program = calloc(1, sizeof *program);
    if (!program)
        return error_no_memory();
    program->references = 1;
    program->device = device;

    uint64_t start = clock_now();
    struct source source;
    status = source_load(&wanted, &source);
    if (status == ACCEL_OK)
        status = build_any(program, &source.view, wanted.driver_compiler);
    trace_build(device->info, source.view.name, start);
    source_free(&source);
    if (status != ACCEL_OK) {
        free(program);
        return status;
    }
    accel_device_retain(device);
    *out = program;
    return ACCEL_OK;
}

accel_program *accel_program_retain(accel_program *program)
{
    if (program)
        reference_add(&program->references);
    return program;
}

static void program_retired(accel_device *device, void *object)
{
    (void)device;
    accel_program *program = object;
    program->builder->destroy(program->handle);
    free(program->binary);
    free(program);
}

void accel_program_release(accel_program *program)
{
    TRACE_CALL();
    if (!program || !reference_drop(&program->references))
        return;
    accel_device *device = program->device;
    retire(device, ALL_STREAMS, &program->retirement, program_retired, program);
    accel_device_release(device);
}

const char *accel_program_log(const accel_program *program)
{
    return program && !process_forked ? program->builder->log(program->handle) : "";
}

const char *accel_program_kernel_name(const accel_program *program, size_t index)
{
    return program && !process_forked ? program->builder->kernel_name(program->handle, index)
                                      : NULL;
}

static accel_status binary_create(accel_program *program)
{
    const accel_device_info *info = program->device->info;
    if (!program->builder->binary)
        return error_set(ACCEL_ERROR_UNSUPPORTED, "%s gives no program binaries", info->name);
    const void *data;
    size_t size;
    accel_status status = program->builder->binary(program->handle, &data, &size);
    if (status != ACCEL_OK)
        return status;
    struct binary_header *header = malloc(sizeof *header + size), *none = NULL;
    if (!header)
        return error_no_memory();
    *header = (struct binary_header){.size = size,
                                     .version = BINARY_VERSION,
                                     .language = program->language,
                                     .by_driver = program->builder != &compiled_builder};
    memcpy(header->magic, BINARY_MAGIC, sizeof header->magic);
    snprintf(header->backend, sizeof header->backend, "%s", info->backend);
    memcpy(header + 1, data, size);
    header->checksum = binary_checksum(header, sizeof *header + size);
    if (!atomic_compare_exchange_strong(&program->binary, &none, header))
        free(header);
    return ACCEL_OK;
}

accel_status accel_program_binary(accel_program *program, const void **data, size_t *size)
{
    TRACE_CALL();
    accel_status status = require_out(program, "program", data);
    if (status == ACCEL_OK)
        status = require(size, "size");
    if (status == ACCEL_OK && !program->binary)
        status = binary_create(program);
    if (status != ACCEL_OK)
        return status;
    const struct binary_header *header = program->binary;
    *data = header;
    *size = sizeof *header + header->size;
    return ACCEL_OK;
}

accel_status accel_program_variable(accel_program *program, const char *name, accel_buffer **out)
{
    TRACE_CALL();
    accel_status status = require_out(program, "program", out);
    if (status == ACCEL_OK)
        status = require(name, "name");
    if (status != ACCEL_OK)
        return status;
    if (!program->builder->variable)
        return error_set(ACCEL_ERROR_NOT_FOUND,
                         "no variable is named '%s': programs on %s show none to the host", name,
                         program->device->info->name);
    accel_backend_memory memory = {0};
    status = program->builder->variable(program->handle, name, &memory);
    if (status == ACCEL_OK)
        status = buffer_adopt(program->device, &memory, BUFFER_VARIABLE, out);
    if (status == ACCEL_OK)
        (*out)->program = accel_program_retain(program);
    return status;
}
