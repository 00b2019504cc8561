/* Programs: built from source, or loaded from the cache or a binary. */
#include "program.h"

#include "common/arithmetic.h"
#include "common/clock.h"
#include "common/util.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct program {
    const struct device *device;
    cl_program handle;
    pthread_mutex_t lock;
    struct section_writer described; /* the strings below point into it */
    struct section_writer binary;    /* those sections and the driver's code, once asked for */
    const char *log;
    struct kernel *kernels;
    size_t kernel_count;
    accel_parameter_info *parameters; /* of all kernels */
};

static void program_destroy(void *handle)
{
    struct program *program = handle;
    for (size_t i = 0; i < program->kernel_count; i++) {
        if (program->kernels[i].handle)
            clReleaseKernel(program->kernels[i].handle);
    }
    if (program->handle)
        clReleaseProgram(program->handle);
    free(program->kernels);
    free(program->parameters);
    free(program->described.data);
    free(program->binary.data);
    free(program);
}

static void add_parameter(struct kernel *kernel, accel_parameter_info *parameter, const void *data)
{
    struct stored_parameter stored;
    memcpy(&stored, data, sizeof stored);
    *parameter = (accel_parameter_info){
        .name = "",
        .type_name = "",
        .kind = stored.kind,
        .type = stored.type,
        .lanes = stored.lanes,
        .size = stored.size,
        .offset = round_up(kernel->described.argument_bytes, 8),
        .read = stored.kind == ACCEL_PARAMETER_BUFFER,
        .written = stored.written,
    };
    kernel->described.argument_bytes = (size_t)parameter->offset + parameter->size;
    kernel->described.info.parameter_count++;
}

static size_t count_sections(struct bytes rest, uint64_t wanted)
{
    size_t count = 0;
    struct bytes contents;
    for (uint64_t tag; section_read(&rest, &tag, &contents);)
        count += tag == wanted;
    return count;
}

static accel_status read_description(struct program *program)
{
    struct bytes rest = {program->described.data, program->described.size}, contents;
    program->kernels = calloc(count_sections(rest, SECTION_KERNEL) + 1, sizeof(struct kernel));
    program->parameters =
        calloc(count_sections(rest, SECTION_PARAMETER) + 1, sizeof(accel_parameter_info));
    if (program->described.failed || !program->kernels || !program->parameters)
        return opencl_out_of_memory();

    struct kernel *kernel = program->kernels;
    accel_parameter_info *parameter = program->parameters, *next = parameter;
    for (uint64_t tag; section_read(&rest, &tag, &contents);) {
        if (tag == SECTION_LOG) {
            program->log = contents.data;
        } else if (tag == SECTION_KERNEL) {
            kernel = &program->kernels[program->kernel_count++];
            *kernel = (struct kernel){
                .described = {.info = {.name = source_name(contents.data), .path_reason = ""},
                              .parameters = next,
                              .function = kernel},
                .symbol = contents.data,
                .suspect_id = suspect_id(contents.data),
                .lock = PTHREAD_MUTEX_INITIALIZER,
            };
        } else if (tag == SECTION_OBSERVES) {
            kernel->described.info.observes_groups = true;
        } else if (tag == SECTION_PARAMETER && contents.size == sizeof(struct stored_parameter)) {
            parameter = next++;
            add_parameter(kernel, parameter, contents.data);
        } else if (tag == SECTION_PARAMETER_NAME) {
            parameter->name = contents.data;
        } else if (tag == SECTION_PARAMETER_TYPE) {
            parameter->type_name = contents.data;
        }
    }
    return ACCEL_OK;
}

static accel_status write_binary(struct program *program)
{
    size_t size = 0;
    cl_int code =
        clGetProgramInfo(program->handle, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    unsigned char *data = malloc(size + 1);
    if (code == CL_SUCCESS)
        code =
            data ? clGetProgramInfo(program->handle, CL_PROGRAM_BINARIES, sizeof data, &data, NULL)
                 : CL_OUT_OF_HOST_MEMORY;
    struct section_writer writer = {0};
    if (code == CL_SUCCESS) {
        struct bytes rest = {program->described.data, program->described.size}, contents;
        for (uint64_t tag; section_read(&rest, &tag, &contents);)
            section_write(&writer, tag, contents.data, contents.size);
        const char *model = program->device->info->model;
        section_write(&writer, SECTION_DEVICE, model, strlen(model));
        section_write(&writer, SECTION_BINARY, data, size);
    }
    free(data);
    if (writer.failed) {
        free(writer.data);
        return opencl_out_of_memory();
    }
    program->binary = writer;
    return opencl_check(code, "get the program's binary");
}

static accel_status program_binary(void *handle, const void **data, size_t *size)
{
    struct program *program = handle;
    pthread_mutex_lock(&program->lock);
    accel_status status = program->binary.data ? ACCEL_OK : write_binary(program);
    *data = program->binary.data;
    *size = program->binary.size;
    pthread_mutex_unlock(&program->lock);
    return status;
}

/* On failure, leaves the program as it was. */
static accel_status load_binary(struct program *program, struct bytes rest)
{
    const struct device *device = program->device;
    struct section_writer described = {0};
    struct bytes contents, binary = {0};
    const char *model = "another back end";
    for (uint64_t tag; section_read(&rest, &tag, &contents);) {
        if (tag == SECTION_BINARY)
            binary = contents;
        else if (tag == SECTION_DEVICE)
            model = contents.data;
        else
            section_write(&described, tag, contents.data, contents.size);
    }
    if (strcmp(model, device->info->model) != 0) {
        free(described.data);
        return host->fail(ACCEL_ERROR_BUILD, "the binary is for %s, not for %s", model,
                          device->info->model);
    }

    cl_int code;
    const unsigned char *data = binary.data;
    cl_program handle = clCreateProgramWithBinary(device->context, 1, &device->id, &binary.size,
                                                  &data, NULL, &code);
    if (code == CL_SUCCESS &&
        (code = clBuildProgram(handle, 1, &device->id, "", NULL, NULL)) != CL_SUCCESS)
        clReleaseProgram(handle);
    if (code == CL_SUCCESS) {
        program->handle = handle;
        program->described = described;
    } else {
        free(described.data);
    }
    return opencl_check(code, "load the program's binary");
}

static accel_status compile(struct program *program, const struct build *build)
{
    accel_status status = build_compile(build, "\n", &program->handle);
    if (status != ACCEL_OK)
        return status;
    char *log = build_log(build, program->handle);
    if (!log)
        return opencl_out_of_memory();
    section_write(&program->described, SECTION_LOG, log, strlen(log));
    free(log);
    return signatures_write(build, program->handle, &program->described);
}

static accel_status compile_cached(struct program *program, const struct build *build)
{
    const accel_device_info *info = program->device->info;
    char *key;
    int key_size =
        asprintf(&key, "opencl 2\n%s\n%s\n%s\n%s\n%s\n%s", info->model, info->architecture,
                 info->driver_version, build->source->name, build->options, build->source->text);
    if (key_size < 0)
        return opencl_out_of_memory();

    void *found = NULL;
    size_t size;
    accel_status status = ACCEL_OK;
    bool cacheable = build->closure.complete;
    if (!cacheable || !host->cache_load(key, (size_t)key_size, &found, &size) ||
        load_binary(program, (struct bytes){found, size}) != ACCEL_OK) {
        status = compile(program, build);
        if (status == ACCEL_OK && cacheable && !program->described.failed &&
            write_binary(program) == ACCEL_OK)
            host->cache_store(key, (size_t)key_size, program->binary.data, program->binary.size);
    }
    free(found);
    free(key);
    return status;
}

/* Drivers disagree about quoting, so a folder whose name needs any goes by a descriptor. */
static void write_include_path(FILE *out, struct build *build, const char *path)
{
    bool awkward = strpbrk(path, " \t\n\"'\\") && build->folder_count < ARRAY_LEN(build->folders);
    int folder = awkward ? open(path, O_PATH | O_CLOEXEC) : -1;
    if (folder >= 0)
        fprintf(out, " -I /proc/self/fd/%d ", build->folders[build->folder_count++] = folder);
    else if (!awkward)
        fprintf(out, " -I %s ", path);
}

static void write_user_options(FILE *out, struct build *build)
{
    for (const char *at = build->source->options; *at;) {
        const char *quote = strncmp(at, "-I", 2) == 0 ? at + 2 + strspn(at + 2, " ") : "";
        const char *end = *quote == '"' ? strchr(quote + 1, '"') : NULL;
        if (!end) {
            fputc(*at++, out);
            continue;
        }
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s", (int)(end - quote - 1), quote + 1);
        write_include_path(out, build, path);
        at = end + 1;
    }
}

static bool write_options(struct build *build)
{
    size_t size;
    FILE *out = open_memstream(&build->options, &size);
    if (!out)
        return false;
    fputs("-cl-kernel-arg-info", out);
    for (const char *const *path = build->source->include_paths; *path; path++)
        write_include_path(out, build, *path);
    /* This ties our cache to the included files, and the driver's, which may not look at them. */
    const struct closure *closure = &build->closure;
    if (closure->file_count || !closure->complete)
        fprintf(out, " -DACCEL_INCLUDED_%" PRIx64,
                closure->complete ? XXH3_64bits(closure->text, closure->size) : clock_now());
    fputc(' ', out);
    write_user_options(out, build);
    return fclose(out) == 0;
}

static accel_status build_source(struct program *program, const accel_backend_source *source)
{
    struct build build = {.device = program->device, .source = source};
    accel_status status = closure_gather(source, &build.closure) && write_options(&build)
                              ? compile_cached(program, &build)
                              : opencl_out_of_memory();
    for (size_t i = 0; i < build.folder_count; i++)
        close(build.folders[i]);
    free(build.closure.text);
    free(build.options);
    return status;
}

static accel_status program_build(void *handle, const accel_backend_source *source, void **out)
{
    const struct device *device = handle;
    bool binary = source->language == ACCEL_LANGUAGE_BINARY;
    if (!binary && source->language != ACCEL_LANGUAGE_OPENCL_C)
        return host->fail(ACCEL_ERROR_UNSUPPORTED, "%s is %s, but %s runs only OpenCL C",
                          source->name,
                          source->language == ACCEL_LANGUAGE_CUDA  ? "CUDA C++"
                          : source->language == ACCEL_LANGUAGE_PTX ? "PTX"
                                                                   : "a cubin",
                          device->info->name);

    struct program *program = malloc(sizeof *program);
    if (!program)
        return opencl_out_of_memory();
    *program = (struct program){.device = device, .lock = PTHREAD_MUTEX_INITIALIZER, .log = ""};
    accel_status status = binary ? load_binary(program, (struct bytes){source->text, source->size})
                                 : build_source(program, source);
    if (status == ACCEL_OK)
        status = read_description(program);
    if (status == ACCEL_OK)
        *out = program;
    else
        program_destroy(program);
    return status;
}

static const char *program_log(void *handle)
{
    const struct program *program = handle;
    return program->log;
}

static const char *program_kernel_name(void *handle, size_t index)
{
    const struct program *program = handle;
    return index < program->kernel_count ? program->kernels[index].described.info.name : NULL;
}

static accel_status kernel_open(const struct program *program, struct kernel *kernel)
{
    accel_kernel_info *info = &kernel->described.info;
    for (size_t i = 0; i < info->parameter_count; i++) {
        const accel_parameter_info *parameter = &kernel->described.parameters[i];
        if (parameter->size == 0)
            return host->fail(
                ACCEL_ERROR_UNSUPPORTED,
                "parameter '%s' of kernel '%s' is of type %s: images and samplers are "
                "not supported",
                parameter->name, info->name, parameter->type_name);
    }
    cl_int code;
    kernel->handle = clCreateKernel(program->handle, kernel->symbol, &code);
    if (code != CL_SUCCESS)
        return opencl_check(code, "create the kernel");
    cl_uint count = 0;
    clGetKernelInfo(kernel->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count > info->parameter_count) /* FILLER_PARAMETER */
        clSetKernelArg(kernel->handle, 0, sizeof(cl_int), &(cl_int){0});

    const struct {
        cl_kernel_work_group_info property;
        size_t *value, count;
    } limits[] = {
        {CL_KERNEL_WORK_GROUP_SIZE, &info->max_group_items, 1},
        {CL_KERNEL_COMPILE_WORK_GROUP_SIZE, info->required_group, 3},
        {CL_KERNEL_LOCAL_MEM_SIZE, &info->local_bytes, 1},
        {CL_KERNEL_PRIVATE_MEM_SIZE, &info->private_bytes, 1},
    };
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        clGetKernelWorkGroupInfo(kernel->handle, program->device->id, limits[i].property,
                                 limits[i].count * sizeof(size_t), limits[i].value, NULL);
    /* NVIDIA's driver says 256 of kernels that run in larger groups, so its launch must judge. */
    if (program->device->is_nvidia)
        info->max_group_items = program->device->info->max_group_items;
    info->observes_groups |= info->required_group[0] != 0;
    return ACCEL_OK;
}

static accel_status program_kernel(void *handle, const char *name, const accel_backend_kernel **out)
{
    struct program *program = handle;
    for (size_t i = 0; i < program->kernel_count; i++) {
        struct kernel *kernel = &program->kernels[i];
        if (strcmp(kernel->described.info.name, name) != 0)
            continue;
        pthread_mutex_lock(&program->lock);
        accel_status status = kernel->handle ? ACCEL_OK : kernel_open(program, kernel);
        pthread_mutex_unlock(&program->lock);
        *out = &kernel->described;
        return status;
    }
    return host->fail(ACCEL_ERROR_NOT_FOUND, "the program has no kernel '%s'", name);
}

const accel_backend_builder builder_ops = {
    .build = program_build,
    .destroy = program_destroy,
    .log = program_log,
    .kernel_name = program_kernel_name,
    .kernel = program_kernel,
    .binary = program_binary,
};
