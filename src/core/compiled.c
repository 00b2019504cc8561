/* Programs that libaccel's compiler builds: their modules, kernels and variables. */
#include "compiled.h"

#include "compiled_binary.h"
#include "error.h"
#include "specialize.h"

#include <stdlib.h>
#include <string.h>

struct kernel {
    struct general_kernel general; /* first, for a launch points at its description */
    struct needed_variants needed;
    struct specializer *specializer;
    struct kernel *next;
};

/* A CUDA template kernel, compiled when it was asked for by name. */
struct instance {
    struct compiled_module module;
    struct instance *next;
};

struct program {
    struct destination destination;
    struct compiled_module module;
    struct section_writer request; /* kept for CUDA source, to make instances from */
    char *bundle;                  /* that the program came from, or NULL */
    size_t bundle_size;

    pthread_mutex_t lock; /* guards the rest */
    struct kernel *kernels;
    struct instance *instances;
    struct section_writer binary;
};

static accel_status compile_source(struct program *program, const accel_backend_source *source)
{
    struct compile_request request = compile_request_of(source, program->destination.target);
    if (request.language == LANGUAGE_CUDA && !compile_request_encode(&request, &program->request))
        return error_no_memory();
    return compile(&request, program->destination.wanted.identity, NO_CANCEL,
                   &program->module.compilation);
}

static accel_status read_binary(struct program *program, const accel_backend_source *source)
{
    struct bytes bytes = {source->text, source->size};
    if (!bundle_has_magic(bytes))
        return binary_read(bytes, &program->destination, &program->module.compilation);
    if (!(program->bundle = malloc(bytes.size)))
        return error_no_memory();
    program->bundle_size = bytes.size;
    bytes.data = memcpy(program->bundle, bytes.data, bytes.size);
    return binary_read_bundle(bytes, source->name, &program->destination, &program->module);
}

static accel_status obtain_code(struct program *program, const accel_backend_source *source)
{
    switch (source->language) {
    case ACCEL_LANGUAGE_OPENCL_C:
    case ACCEL_LANGUAGE_CUDA: return compile_source(program, source);
    case ACCEL_LANGUAGE_BINARY: return read_binary(program, source);
    default:
        return error_set(ACCEL_ERROR_UNSUPPORTED, "%s is PTX or a cubin, which %s cannot run",
                         source->name, program->destination.device->info->name);
    }
}

static void destroy(void *handle)
{
    struct program *program = handle;
    for (struct kernel *kernel; (kernel = program->kernels); free(kernel)) {
        program->kernels = kernel->next;
        specializer_destroy(kernel->specializer);
        needed_variants_destroy(&kernel->needed);
        compiled_module_kernel_free(&kernel->general.described);
    }
    for (struct instance *instance; (instance = program->instances); free(instance)) {
        program->instances = instance->next;
        compiled_module_unload(&instance->module);
    }
    compiled_module_unload(&program->module);
    free(program->request.data);
    free(program->bundle);
    free(program->binary.data);
    free(program);
}

static accel_status build(void *device, const accel_backend_source *source, void **out)
{
    struct program *program = malloc(sizeof *program);
    if (!program)
        return error_no_memory();
    *program = (struct program){.lock = PTHREAD_MUTEX_INITIALIZER};
    accel_status status = destination_find(device, &program->destination);
    if (status == ACCEL_OK)
        status = obtain_code(program, source);
    if (status == ACCEL_OK)
        status = compiled_module_load(&program->module, &program->destination, NULL);
    if (status == ACCEL_OK)
        *out = program;
    else
        destroy(program);
    return status;
}

static const struct compile_reply *reply_of(const struct program *program)
{
    return &program->module.compilation.reply;
}

static const char *build_log(void *program)
{
    return reply_of(program)->log;
}

static const char *kernel_name(void *program, size_t index)
{
    const struct compile_reply *reply = reply_of(program);
    return index < reply->kernel_count ? reply->kernels[index].name : NULL;
}

enum likeness { UNLIKE, SAME_BUT_FOR_NAMESPACE, SAME };

/* Compares from the end, ignoring spaces. */
static enum likeness compare_names(const char *full, const char *asked)
{
    size_t i = strlen(full), j = strlen(asked);
    for (;; i--, j--) {
        while (i && full[i - 1] == ' ')
            i--;
        while (j && asked[j - 1] == ' ')
            j--;
        if (!i || !j || full[i - 1] != asked[j - 1])
            break;
    }
    return j ? UNLIKE : !i ? SAME : full[i - 1] == ':' ? SAME_BUT_FOR_NAMESPACE : UNLIKE;
}

/* Finds the one best match among names that are `stride` bytes apart. Returns `count` if none. */
static size_t find_name(const char *asked, const void *names, size_t stride, size_t count)
{
    enum likeness best = UNLIKE;
    size_t found = count;
    for (size_t i = 0; i < count; i++) {
        const char *const *name = (const void *)((const char *)names + i * stride);
        enum likeness likeness = compare_names(*name, asked);
        if (likeness >= best)
            found = likeness > best ? i : count;
        best = likeness > best ? likeness : best;
    }
    return found;
}

_Static_assert(offsetof(struct kernel_info, name) == 0 && offsetof(struct variable_info, name) == 0,
               "find_name() is given whole arrays");

const struct kernel_info *reply_find_kernel(const struct compile_reply *reply, const char *name)
{
    size_t i = find_name(name, reply->kernels, sizeof *reply->kernels, reply->kernel_count);
    return i < reply->kernel_count ? &reply->kernels[i] : NULL;
}

static const struct kernel_info *find_kernel(const struct compiled_module *module, const char *name)
{
    return reply_find_kernel(&module->compilation.reply, name);
}

/* Where variables share one block, as on the cpu, an instance must lay it out as the program did.
 */
static bool same_variable_block(const struct compile_reply *first,
                                const struct compile_reply *reply)
{
    if (!reply->variable_bytes)
        return true;
    bool same = reply->variable_bytes <= first->variable_bytes &&
                reply->variable_count == first->variable_count;
    for (size_t i = 0; same && i < reply->variable_count; i++)
        same = reply->variables[i].offset == first->variables[i].offset &&
               strcmp(reply->variables[i].symbol, first->variables[i].symbol) == 0;
    return same;
}

static accel_status load_instance(struct program *program, const char *name,
                                  struct compiled_module *module)
{
    const struct compile_reply *first = reply_of(program), *reply = &module->compilation.reply;
    bool has_variables = first->variable_count || first->variable_bytes;
    if (has_variables && !same_variable_block(first, reply)) {
        compilation_free(&module->compilation);
        return error_set(ACCEL_ERROR_UNSUPPORTED,
                         "'%s' would add device variables to a program that has some already: "
                         "instantiate it in the source",
                         name);
    }
    return compiled_module_load(module, &program->destination,
                                has_variables ? &program->module : NULL);
}

static accel_status add_instance(struct program *program, const char *name)
{
    struct instance *instance = calloc(1, sizeof *instance);
    struct compile_request request;
    const struct bytes encoded = {program->request.data, program->request.size};
    if (!instance || !compile_request_decode(encoded, &request)) {
        free(instance);
        return error_no_memory();
    }
    struct compile_request extended = request;
    extended.instantiations = &name;
    extended.instantiation_count = 1;
    accel_status status = compile(&extended, program->destination.wanted.identity, NO_CANCEL,
                                  &instance->module.compilation);
    compile_request_free(&request);
    if (status == ACCEL_OK)
        status = load_instance(program, name, &instance->module);
    if (status != ACCEL_OK) {
        free(instance);
        return error_set(status, "cannot instantiate kernel '%s': %s", name, accel_last_error());
    }
    instance->next = program->instances;
    program->instances = instance;
    return ACCEL_OK;
}

static accel_status open_kernel(struct program *program, const struct compiled_module *module,
                                const struct kernel_info *info, const accel_backend_kernel **out)
{
    struct kernel *kernel = program->kernels;
    while (kernel && kernel->general.symbol != info->symbol)
        kernel = kernel->next;
    if (!kernel) {
        if (!(kernel = malloc(sizeof *kernel)))
            return error_no_memory();
        *kernel = (struct kernel){.general = {.module = module, .symbol = info->symbol},
                                  .needed.lock = PTHREAD_MUTEX_INITIALIZER,
                                  .next = program->kernels};
        accel_status status = compiled_module_kernel(module, info, &kernel->general.described);
        if (status != ACCEL_OK) {
            free(kernel);
            return status;
        }
        kernel->specializer = program->bundle ? NULL : specializer_create(&kernel->general);
        program->kernels = kernel;
    }
    *out = &kernel->general.described;
    return ACCEL_OK;
}

static accel_status open_existing(struct program *program, const char *name,
                                  const accel_backend_kernel **out)
{
    const struct compiled_module *module = &program->module;
    const struct kernel_info *info = find_kernel(module, name);
    for (struct instance *other = program->instances; other && !info; other = other->next)
        info = find_kernel(module = &other->module, name);
    return info ? open_kernel(program, module, info, out) : ACCEL_ERROR_NOT_FOUND;
}

static accel_status get_kernel(void *handle, const char *name, const accel_backend_kernel **out)
{
    struct program *program = handle;
    pthread_mutex_lock(&program->lock);
    accel_status status = open_existing(program, name, out);
    if (status == ACCEL_ERROR_NOT_FOUND && program->request.size && strchr(name, '<') &&
        (status = add_instance(program, name)) == ACCEL_OK)
        status = open_existing(program, name, out);
    pthread_mutex_unlock(&program->lock);
    return status;
}

static accel_status get_binary(void *handle, const void **data, size_t *size)
{
    struct program *program = handle;
    if (program->bundle) {
        *data = program->bundle;
        *size = program->bundle_size;
        return ACCEL_OK;
    }
    pthread_mutex_lock(&program->lock);
    accel_status status =
        program->binary.size ? ACCEL_OK : binary_write(&program->module, &program->binary);
    *data = program->binary.data;
    *size = program->binary.size;
    pthread_mutex_unlock(&program->lock);
    return status;
}

static accel_status get_variable(void *handle, const char *name, accel_backend_memory *out)
{
    const struct program *program = handle;
    const struct compile_reply *reply = reply_of(program);
    const accel_backend_loader *loader = program->destination.device->loader;
    size_t i = find_name(name, reply->variables, sizeof *reply->variables, reply->variable_count);
    if (i == reply->variable_count || !loader->variable)
        return error_set(ACCEL_ERROR_NOT_FOUND, "the program has no variable '%s'", name);
    const struct variable_info *variable = &reply->variables[i];
    return loader->variable(program->module.handle, variable->symbol, variable->offset,
                            variable->size, out);
}

static accel_status choose(void *program, accel_backend_launch *launch)
{
    (void)program;
    struct kernel *kernel = (struct kernel *)launch->kernel;
    accel_status status = variant_choose_needed(&kernel->general, &kernel->needed, launch);
    if (status != ACCEL_OK || !kernel->specializer)
        return status;
    return specializer_choose(kernel->specializer, launch);
}

void compiled_specialize_at_once(const accel_backend_kernel *described)
{
    const struct kernel *kernel = (const struct kernel *)described;
    if (kernel->specializer)
        specializer_hurry(kernel->specializer);
}

const accel_backend_builder compiled_builder = {
    .build = build,
    .destroy = destroy,
    .log = build_log,
    .kernel_name = kernel_name,
    .kernel = get_kernel,
    .binary = get_binary,
    .variable = get_variable,
    .choose = choose,
};
