#include "compiled_module.h"

#include "cache.h"
#include "common/arithmetic.h"
#include "error.h"

#include <stdlib.h>
#include <string.h>

static bool translate_target(const accel_backend_target *wanted, struct compile_target *out)
{
    static const char *const levels[] = {[CPU_LEVEL_HOST] = "host",
                                         [CPU_LEVEL_SSE2] = "sse2",
                                         [CPU_LEVEL_AVX2] = "avx2",
                                         [CPU_LEVEL_AVX512] = "avx512"};
    if (strcmp(wanted->kind, "ptx") == 0 && strncmp(wanted->processor, "sm_", 3) == 0) {
        *out = (struct compile_target){.kind = TARGET_PTX,
                                       .sm = (uint32_t)strtoul(wanted->processor + 3, NULL, 10),
                                       .ptx_version = wanted->ptx_version};
        return true;
    }
    if (strchr(wanted->kind, '-')) {
        *out = (struct compile_target){.kind = TARGET_CPU,
                                       .reference = true,
                                       .triple = wanted->kind,
                                       .processor = wanted->processor,
                                       .features = wanted->features,
                                       .linker = (const char **)wanted->linker};
        while (out->linker && out->linker[out->linker_count])
            out->linker_count++;
        return true;
    }
    bool check = strcmp(wanted->kind, "check") == 0;
    for (uint32_t level = 0; level < ARRAY_LEN(levels); level++) {
        if ((check || strcmp(wanted->kind, "cpu") == 0) &&
            strcmp(wanted->processor, levels[level]) == 0) {
            *out = (struct compile_target){.kind = TARGET_CPU,
                                           .cpu_level = level,
                                           .reference = wanted->reference || check,
                                           .check = check};
            return true;
        }
    }
    return false;
}

accel_status destination_find(const struct compiled_device *device, struct destination *out)
{
    *out = (struct destination){.device = device};
    device->loader->target(device->handle, &out->wanted);
    if (!out->wanted.identity)
        out->wanted.identity = "";
    if (!translate_target(&out->wanted, &out->target))
        return error_set(ACCEL_ERROR_UNSUPPORTED, "the compiler has no target '%s' with '%s'",
                         out->wanted.kind, out->wanted.processor);
    return ACCEL_OK;
}

accel_status compiled_module_load(struct compiled_module *module,
                                  const struct destination *destination,
                                  const struct compiled_module *owner)
{
    const struct compile_reply *reply = &module->compilation.reply;
    char path[PATH_MAX];
    /* Debuggers and profilers find a kernel's source lines only through a real file. */
    bool has_file = destination->target.kind == TARGET_CPU && cache_file(reply->code, path);
    const accel_backend_image image = {
        .code = reply->code.data,
        .size = reply->code.size,
        .path = has_file ? path : NULL,
        .general_module = owner ? owner->handle : NULL,
        .variable_bytes = reply->variable_bytes,
    };
    module->destination = destination;
    module->variable_owner = owner ? owner : module;
    const struct compiled_device *device = destination->device;
    accel_status status = device->loader->load(device->handle, &image, &module->handle);
    if (status != ACCEL_OK)
        compilation_free(&module->compilation);
    return status;
}

void compiled_module_unload(struct compiled_module *module)
{
    if (!module->compilation.encoded)
        return;
    module->destination->device->loader->unload(module->handle);
    compilation_free(&module->compilation);
}

static accel_parameter_info describe_parameter(const struct parameter_info *parameter)
{
    static const accel_type types[] = {
        [SCALAR_BOOL] = ACCEL_TYPE_BOOL,  [SCALAR_INT8] = ACCEL_TYPE_I8,
        [SCALAR_UINT8] = ACCEL_TYPE_U8,   [SCALAR_INT16] = ACCEL_TYPE_I16,
        [SCALAR_UINT16] = ACCEL_TYPE_U16, [SCALAR_INT32] = ACCEL_TYPE_I32,
        [SCALAR_UINT32] = ACCEL_TYPE_U32, [SCALAR_INT64] = ACCEL_TYPE_I64,
        [SCALAR_UINT64] = ACCEL_TYPE_U64, [SCALAR_HALF] = ACCEL_TYPE_F16,
        [SCALAR_FLOAT] = ACCEL_TYPE_F32,  [SCALAR_DOUBLE] = ACCEL_TYPE_F64,
    };
    accel_type type =
        parameter->scalar < ARRAY_LEN(types) ? types[parameter->scalar] : ACCEL_TYPE_UNKNOWN;
    bool is_number = type != ACCEL_TYPE_UNKNOWN && parameter->lanes <= 1;
    return (accel_parameter_info){
        .name = parameter->name,
        .type_name = parameter->type_name,
        .kind = parameter->kind == PARAMETER_BUFFER  ? ACCEL_PARAMETER_BUFFER
                : parameter->kind == PARAMETER_LOCAL ? ACCEL_PARAMETER_LOCAL
                : is_number                          ? ACCEL_PARAMETER_NUMBER
                                                     : ACCEL_PARAMETER_BYTES,
        .type = type,
        .lanes = parameter->lanes,
        .size = parameter->size,
        .offset = parameter->offset,
        .read = parameter->is_read,
        .written = parameter->is_written,
    };
}

static accel_kernel_info describe_kernel(const struct kernel_info *kernel,
                                         const accel_device_info *device)
{
    const uint32_t *required = kernel->required_group;
    return (accel_kernel_info){
        .name = kernel->name,
        .parameter_count = kernel->parameter_count,
        .note_count = kernel->note_count,
        .local_bytes = kernel->local_bytes,
        .private_bytes = kernel->private_bytes,
        .max_group_items = smaller(kernel->max_group_items ? kernel->max_group_items : SIZE_MAX,
                                   device->max_group_items),
        .required_group = {required[0], required[1], required[2]},
        .observes_groups = kernel->observes_groups,
        .path = kernel->path == PATH_PTX      ? ACCEL_PATH_PTX
                : kernel->path == PATH_VECTOR ? ACCEL_PATH_VECTOR
                                              : ACCEL_PATH_REFERENCE,
        .path_reason = kernel->path_reason,
    };
}

accel_status compiled_module_kernel(const struct compiled_module *module,
                                    const struct kernel_info *kernel, accel_backend_kernel *out)
{
    const struct compiled_device *device = module->destination->device;
    if (kernel->refusal[0])
        return error_set(ACCEL_ERROR_UNSUPPORTED, "%s cannot run kernel '%s': %s",
                         device->info->name, kernel->name, kernel->refusal);
    accel_parameter_info *parameters = calloc(kernel->parameter_count + 1, sizeof *parameters);
    accel_note *notes = calloc(kernel->note_count + 1, sizeof *notes);
    *out = (accel_backend_kernel){.info = describe_kernel(kernel, device->info),
                                  .parameters = parameters,
                                  .notes = notes,
                                  .argument_bytes = kernel->argument_bytes};
    for (size_t i = 0; parameters && i < kernel->parameter_count; i++)
        parameters[i] = describe_parameter(&kernel->parameters[i]);
    for (size_t i = 0; notes && i < kernel->note_count; i++)
        notes[i] =
            (accel_note){kernel->notes[i].file, kernel->notes[i].line, kernel->notes[i].text};
    accel_status status = parameters && notes
                              ? device->loader->function(module->handle, kernel->symbol, out)
                              : error_no_memory();
    if (status != ACCEL_OK)
        compiled_module_kernel_free(out);
    return status;
}

void compiled_module_kernel_free(accel_backend_kernel *kernel)
{
    free((void *)kernel->parameters);
    free((void *)kernel->notes);
    kernel->parameters = NULL;
    kernel->notes = NULL;
}
