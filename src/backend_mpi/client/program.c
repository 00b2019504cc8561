/* Programs are built by the server. This keeps what it has said about each. */
#include "backend_mpi/parts.h"
#include "client.h"

#include <stdlib.h>

/* A kernel, a variable or the binary. The descriptions point into the answer. */
struct entry {
    struct entry *next;
    enum operation operation;
    struct answer answer;
    accel_backend_kernel kernel;
    accel_backend_memory variable;
    char name[];
};

struct remote_program {
    int rank;
    struct answer built; /* the log, then the kernels' names */
    pthread_mutex_t lock;
    struct entry *entries;
};

/* `attachment` follows the command, since it may be of any length. */
static accel_status call_with(int rank, struct command command, struct bytes attachment,
                              struct answer *out)
{
    command.tag = wire_tag(rank);
    command.value = attachment.size;
    remote_post(rank, command);
    wire_send(rank, command.tag, attachment.data, attachment.size);
    return wire_await_reply(rank, command.tag, out);
}

static accel_status program_build(void *handle, const accel_backend_source *source, void **out)
{
    const struct remote_device *device = handle;
    struct remote_program *program = malloc(sizeof *program);
    if (!program)
        return no_memory();
    *program = (struct remote_program){.rank = device->rank, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct section_writer writer = {0};
    accel_program_desc desc = {.language = source->language,
                               .driver_compiler = source->driver_compiler};
    section_write(&writer, PART_INFO, &desc, sizeof desc);
    accel_status status = bundle_write(source, &writer);
    if (status == ACCEL_OK && writer.failed)
        status = no_memory();
    if (status == ACCEL_OK)
        status = call_with(device->rank, (struct command){OP_BUILD, .object = device->lane},
                           parts_finish(&writer), &program->built);
    free(writer.data);
    if (status == ACCEL_OK)
        *out = program;
    else
        free(program);
    return status;
}

static void program_destroy(void *handle)
{
    struct remote_program *program = handle;
    remote_call(program->rank, (struct command){OP_PROGRAM_DESTROY, .object = program->built.value},
                NULL);
    for (struct entry *entry; (entry = program->entries); free(entry)) {
        program->entries = entry->next;
        free((void *)entry->answer.extra.data);
        free((void *)entry->kernel.notes);
        free((void *)entry->kernel.parameters);
    }
    free((void *)program->built.extra.data);
    free(program);
}

static const char *program_text(const struct remote_program *program, size_t index)
{
    struct bytes rest = program->built.extra;
    const char *text = part_read(&rest);
    while (text && index--)
        text = part_read(&rest);
    return text;
}

static const char *program_log(void *program)
{
    return program_text(program, 0);
}

static const char *program_kernel_name(void *program, size_t index)
{
    return index == SIZE_MAX ? NULL : program_text(program, index + 1);
}

static void kernel_decode(struct bytes rest, accel_backend_kernel *kernel)
{
    accel_kernel_info info = *(const accel_kernel_info *)part_read(&rest);
    info.name = part_read(&rest);
    info.path_reason = part_read(&rest);
    accel_parameter_info *parameters = wire_allocate(info.parameter_count * sizeof *parameters + 1);
    accel_note *notes = wire_allocate(info.note_count * sizeof *notes + 1);
    *kernel = (accel_backend_kernel){.info = info, .parameters = parameters, .notes = notes};
    for (accel_parameter_info *next = parameters; next < parameters + info.parameter_count;
         next++) {
        *next = *(const accel_parameter_info *)part_read(&rest);
        next->name = part_read(&rest);
        next->type_name = part_read(&rest);
        if (next->offset + next->size > kernel->argument_bytes)
            kernel->argument_bytes = next->offset + next->size;
    }
    for (accel_note *next = notes; next < notes + info.note_count; next++) {
        *next = *(const accel_note *)part_read(&rest);
        next->file = part_read(&rest);
        next->text = part_read(&rest);
    }
}

static accel_status entry_fetch(struct remote_program *program, enum operation operation,
                                const char *name, struct entry **out)
{
    size_t size = strlen(name) + 1;
    struct entry *entry = calloc(1, sizeof *entry + size);
    if (!entry)
        return no_memory();
    struct answer *answer = &entry->answer;
    accel_status status =
        call_with(program->rank, (struct command){operation, .object = program->built.value},
                  (struct bytes){name, size}, answer);
    if (status != ACCEL_OK) {
        free(entry);
        return status;
    }
    if (operation == OP_KERNEL) {
        kernel_decode(answer->extra, &entry->kernel);
        entry->kernel.function = (void *)(uintptr_t)answer->value;
    } else if (operation == OP_VARIABLE) {
        memory_describe(answer->value, *(const size_t *)answer->extra.data, &entry->variable);
    }
    memcpy(entry->name, name, size);
    entry->operation = operation;
    entry->next = program->entries;
    *out = program->entries = entry;
    return ACCEL_OK;
}

/* `*out` is NULL on failure. */
static accel_status entry_find(struct remote_program *program, enum operation operation,
                               const char *name, struct entry **out)
{
    pthread_mutex_lock(&program->lock);
    *out = program->entries;
    while (*out && ((*out)->operation != operation || strcmp((*out)->name, name) != 0))
        *out = (*out)->next;
    accel_status status = *out ? ACCEL_OK : entry_fetch(program, operation, name, out);
    pthread_mutex_unlock(&program->lock);
    return status;
}

static accel_status program_kernel(void *program, const char *name,
                                   const accel_backend_kernel **out)
{
    struct entry *entry;
    accel_status status = entry_find(program, OP_KERNEL, name, &entry);
    if (entry)
        *out = &entry->kernel;
    if (status != ACCEL_ERROR_NOT_FOUND)
        return status;
    /* The core lists the kernels itself, as the server's did in its first line. */
    const char *rest = strchrnul(accel_last_error(), '\n');
    return fail(status, "%s", rest + (*rest != '\0'));
}

static accel_status program_binary(void *program, const void **data, size_t *size)
{
    struct entry *entry;
    accel_status status = entry_find(program, OP_BINARY, "", &entry);
    if (entry) {
        *data = entry->answer.extra.data;
        *size = entry->answer.extra.size;
    }
    return status;
}

static accel_status program_variable(void *program, const char *name, accel_backend_memory *out)
{
    struct entry *entry;
    accel_status status = entry_find(program, OP_VARIABLE, name, &entry);
    if (entry)
        *out = entry->variable;
    return status;
}

const accel_backend_builder remote_builder = {
    .build = program_build,
    .destroy = program_destroy,
    .log = program_log,
    .kernel_name = program_kernel_name,
    .kernel = program_kernel,
    .binary = program_binary,
    .variable = program_variable,
};
