/* Programs that libaccel's compiler did not make: PTX, cubins, and CUDA C++ through NVRTC. */
#include "function.h"
#include "inspect.h"
#include "nvrtc.h"

#include "common/arithmetic.h"
#include "common/util.h"

#include <stdlib.h>
#include <string.h>

struct image {
    struct image *next;
    struct section_writer sections;
    CUmodule module;
};

struct kernel {
    struct kernel *next;
    accel_backend_kernel described;
    char *name;
    char parameter_names[ACCEL_MAX_PARAMETERS][8];
    accel_parameter_info parameters[ACCEL_MAX_PARAMETERS];
};

struct program {
    struct device *device;
    struct image first;          /* then one for each template kernel that was asked for */
    accel_backend_source source; /* a copy, if it is CUDA C++ */
    unsigned listed_count;
    struct listed {
        const char *symbol;
        char *name;
    } *listed;

    pthread_mutex_t lock; /* of `kernels` and `first.next` */
    struct kernel *kernels;
};

/* Empty text if there is none. */
static struct bytes find_section(const struct image *image, uint64_t wanted)
{
    struct bytes rest = {image->sections.data, image->sections.size}, contents;
    for (uint64_t tag; section_read(&rest, &tag, &contents);) {
        if (tag == wanted)
            return contents;
    }
    return (struct bytes){"", 0};
}

static void image_release(struct device *device, struct image *image)
{
    resource_release(device, RESOURCE_MODULE, image->module);
    free(image->sections.data);
}

static bool source_copy(accel_backend_source *copy, const accel_backend_source *source)
{
    size_t count = 0;
    while (source->include_paths[count])
        count++;
    const char **paths = calloc(count + 1, sizeof *paths);
    *copy = (accel_backend_source){source->language,       strdup(source->text),    source->size,
                                   strdup(source->name),   strdup(source->options), paths,
                                   source->driver_compiler};
    bool whole = paths && copy->text && copy->name && copy->options;
    for (size_t i = 0; i < count && whole; i++)
        whole = (paths[i] = strdup(source->include_paths[i]));
    return whole;
}

static void source_free(accel_backend_source *copy)
{
    for (const char *const *path = copy->include_paths; path && *path; path++)
        free((void *)*path);
    free((void *)copy->include_paths);
    free((void *)copy->text);
    free((void *)copy->name);
    free((void *)copy->options);
}

static void kernel_destroy(struct kernel *kernel)
{
    functions_destroy(kernel->described.function);
    free(kernel->name);
    free(kernel);
}

static void program_destroy(void *handle)
{
    struct program *program = handle;
    USE_CONTEXT(program->device);
    for (struct kernel *kernel = program->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        kernel_destroy(kernel);
    }
    for (struct image *image = program->first.next, *next; image; image = next) {
        next = image->next;
        image_release(program->device, image);
        free(image);
    }
    image_release(program->device, &program->first);
    for (unsigned i = 0; i < program->listed_count; i++)
        free(program->listed[i].name);
    free(program->listed);
    source_free(&program->source);
    free(program);
}

static CUresult list_kernels(struct program *program)
{
    unsigned count = 0;
    CUresult result = driver.cuModuleGetFunctionCount(&count, program->first.module);
    if (result != CUDA_SUCCESS || count == 0)
        return result;
    CUfunction *entries = calloc(count, sizeof *entries);
    program->listed = calloc(count, sizeof *program->listed);
    result = entries && program->listed
                 ? driver.cuModuleEnumerateFunctions(entries, count, program->first.module)
                 : CUDA_ERROR_OUT_OF_MEMORY;
    while (program->listed_count < count && result == CUDA_SUCCESS) {
        struct listed *listed = &program->listed[program->listed_count];
        result = driver.cuFuncGetName(&listed->symbol, entries[program->listed_count++]);
        if (result == CUDA_SUCCESS && !(listed->name = symbol_plain_name(listed->symbol)))
            result = CUDA_ERROR_OUT_OF_MEMORY;
    }
    free(entries);
    return result;
}

static accel_status write_sections(struct program *program, const accel_backend_source *source)
{
    struct section_writer *writer = &program->first.sections;
    struct bytes rest = {source->text, source->size}, contents;
    switch (source->language) {
    case ACCEL_LANGUAGE_CUDA:
        return source_copy(&program->source, source)
                   ? nvrtc_compile(program->device, source, NULL, writer)
                   : cuda_out_of_memory();
    case ACCEL_LANGUAGE_BINARY:
        for (uint64_t tag; section_read(&rest, &tag, &contents);)
            section_write(writer, tag, contents.data, contents.size);
        break;
    case ACCEL_LANGUAGE_CUBIN:
    case ACCEL_LANGUAGE_PTX:
        if ((source->language == ACCEL_LANGUAGE_CUBIN || strlen(source->text) < source->size - 1) &&
            !cubin_is_whole(rest))
            return host->fail(ACCEL_ERROR_BUILD, "%s is neither PTX nor a whole cubin",
                              source->name);
        section_write(writer, SECTION_IMAGE, source->text, source->size);
        break;
    default:
        return host->fail(ACCEL_ERROR_UNSUPPORTED, "OpenCL C on %s needs libaccel's own compiler",
                          program->device->info->name);
    }
    return writer->failed ? cuda_out_of_memory() : ACCEL_OK;
}

static accel_status program_build(void *device, const accel_backend_source *source, void **out)
{
    if (!driver.can_reflect)
        return host->fail(ACCEL_ERROR_UNSUPPORTED,
                          "PTX, cubins and NVRTC need a driver for CUDA "
                          "12.4, and this one is for %d.%d",
                          driver.version / 1000, driver.version % 1000 / 10);
    struct program *program = malloc(sizeof *program);
    if (!program)
        return cuda_out_of_memory();
    *program = (struct program){.device = device, .lock = PTHREAD_MUTEX_INITIALIZER};

    USE_CONTEXT(device);
    struct image *first = &program->first;
    accel_status status = write_sections(program, source);
    if (status == ACCEL_OK)
        status = module_load(device, find_section(first, SECTION_IMAGE).data, &first->module);
    if (status == ACCEL_OK)
        status = cuda_check(device, list_kernels(program), "list the program's kernels");
    if (status == ACCEL_OK)
        *out = program;
    else
        program_destroy(program);
    return status;
}

static accel_status read_parameters(struct kernel *kernel, CUfunction entry, const char *ptx,
                                    const char *symbol)
{
    accel_backend_kernel *described = &kernel->described;
    size_t offset, size;
    for (size_t i = 0; driver.cuFuncGetParamInfo(entry, i, &offset, &size) == CUDA_SUCCESS; i++) {
        if (i == ACCEL_MAX_PARAMETERS || offset + size > ACCEL_MAX_ARGUMENT_BYTES)
            return host->fail(ACCEL_ERROR_OUT_OF_RANGE,
                              "kernel '%s' has over %d parameters, or over %d bytes of them",
                              kernel->name, ACCEL_MAX_PARAMETERS, ACCEL_MAX_ARGUMENT_BYTES);
        snprintf(kernel->parameter_names[i], sizeof *kernel->parameter_names, "#%zu", i);
        kernel->parameters[i] = (accel_parameter_info){
            .name = kernel->parameter_names[i],
            .type_name = "unknown type",
            .kind = ACCEL_PARAMETER_OPAQUE,
            .size = size,
            .offset = offset,
            .read = true,
            .written = true,
        };
        ptx_type_parameter(ptx, symbol, i, &kernel->parameters[i]);
        described->info.parameter_count = i + 1;
        described->argument_bytes = larger(described->argument_bytes, offset + size);
    }
    return ACCEL_OK;
}

static accel_status add_kernel(struct program *program, const struct image *image,
                               const char *symbol, const char *name)
{
    struct kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return cuda_out_of_memory();
    struct function *function = function_create(program->device, name);
    kernel->name = strdup(name);
    kernel->described = (accel_backend_kernel){
        .info = {.name = kernel->name, .observes_groups = true, .path_reason = ""},
        .parameters = kernel->parameters,
        .function = function,
    };
    static const struct gpu_candidate traits = {.copies = {1, 1, 1}, .local_copies = 1};
    CUresult result = function && kernel->name
                          ? function_add_candidate(function, image->module, symbol, &traits)
                          : CUDA_ERROR_OUT_OF_MEMORY;
    accel_status status =
        result != CUDA_SUCCESS
            ? cuda_fail(program->device, result, "load a kernel")
            : read_parameters(kernel, function->candidates[0].entry,
                              find_section(image, SECTION_NVRTC_PTX).data, symbol);
    if (status != ACCEL_OK) {
        kernel_destroy(kernel);
        return status;
    }
    function->foreign = true;
    function_describe(function, &kernel->described);
    kernel->next = program->kernels;
    program->kernels = kernel;
    return ACCEL_OK;
}

static accel_status add_listed(struct program *program, const char *key, const char *name)
{
    const char *symbol = NULL;
    for (const struct listed *listed = program->listed;
         listed < program->listed + program->listed_count; listed++) {
        if (strcmp(listed->name, key) != 0 && strcmp(listed->symbol, key) != 0)
            continue;
        if (symbol)
            return host->fail(ACCEL_ERROR_INVALID_ARGUMENT,
                              "kernel '%s' is overloaded: ask for %s or %s", name, symbol,
                              listed->symbol);
        symbol = listed->symbol;
    }
    return symbol ? add_kernel(program, &program->first, symbol, name)
                  : host->fail(ACCEL_ERROR_NOT_FOUND, "the program has no kernel '%s'", name);
}

/* Only the compiler can tell a template's symbol, or make a new instance. */
static accel_status add_template(struct program *program, const char *name)
{
    struct image *image = calloc(1, sizeof *image);
    if (!image)
        return cuda_out_of_memory();
    image->next = program->first.next;
    program->first.next = image;
    accel_status status = nvrtc_compile(program->device, &program->source, name, &image->sections);
    if (status != ACCEL_OK)
        return status;
    const char *symbol = find_section(image, SECTION_SYMBOL).data;
    if ((status = add_listed(program, symbol, name)) != ACCEL_ERROR_NOT_FOUND)
        return status;
    if (ptx_has_variables(find_section(image, SECTION_NVRTC_PTX).data))
        return host->fail(ACCEL_ERROR_UNSUPPORTED,
                          "NVRTC cannot share the program's variables with a new instance of a "
                          "template: instantiate '%s' in the source",
                          name);
    status = module_load(program->device, find_section(image, SECTION_IMAGE).data, &image->module);
    return status == ACCEL_OK ? add_kernel(program, image, symbol, name) : status;
}

static accel_status program_kernel(void *handle, const char *name, const accel_backend_kernel **out)
{
    struct program *program = handle;
    USE_CONTEXT(program->device);
    pthread_mutex_lock(&program->lock);
    struct kernel *kernel = program->kernels;
    while (kernel && strcmp(kernel->name, name) != 0)
        kernel = kernel->next;
    accel_status status = kernel ? ACCEL_OK
                          : program->source.text && strchr(name, '<')
                              ? add_template(program, name)
                              : add_listed(program, name, name);
    if (status == ACCEL_OK)
        *out = &(kernel ? kernel : program->kernels)->described;
    pthread_mutex_unlock(&program->lock);
    return status;
}

static const char *program_log(void *handle)
{
    const struct program *program = handle;
    return find_section(&program->first, SECTION_LOG).data;
}

static const char *program_kernel_name(void *handle, size_t index)
{
    const struct program *program = handle;
    return index < program->listed_count ? program->listed[index].name : NULL;
}

static accel_status program_binary(void *handle, const void **data, size_t *size)
{
    const struct program *program = handle;
    *data = program->first.sections.data;
    *size = program->first.sections.size;
    return ACCEL_OK;
}

static accel_status program_variable(void *handle, const char *name, accel_backend_memory *out)
{
    const struct program *program = handle;
    char *symbol = variable_symbol(name);
    if (!symbol)
        return cuda_out_of_memory();
    USE_CONTEXT(program->device);
    accel_status status = module_variable(program->device, program->first.module, symbol, out);
    free(symbol);
    return status;
}

const accel_backend_builder builder_ops = {
    .build = program_build,
    .destroy = program_destroy,
    .log = program_log,
    .kernel_name = program_kernel_name,
    .kernel = program_kernel,
    .binary = program_binary,
    .variable = program_variable,
};
