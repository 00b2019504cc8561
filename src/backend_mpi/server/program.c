/* Builds a client's programs, and describes their kernels to it. */
#include "backend_mpi/parts.h"
#include "server.h"

#include <stdlib.h>

/* A kernel or a variable, which lives as long as its program. */
struct member {
    struct member *next;
    accel_kernel *kernel;
    struct memory *variable;
};

/* The client asks one thing at a time about a program. */
struct program {
    accel_program *program;
    struct mirror *mirror; /* kept, because a template's instance is compiled later */
    struct member *members;
};

/* The caller frees the data. It is empty if the client has left. */
static struct bytes attachment_receive(const struct request *request)
{
    size_t size = request->command->value;
    void *data = wire_allocate(size + 1);
    server_hand_over();
    bool whole = wire_receive(request->rank, request->command->tag, data, size);
    return (struct bytes){data, whole ? size : 0};
}

static void write_hidden(struct section_writer *writer, const char *text)
{
    char *hidden = mirror_hide(text);
    part_write_text(writer, PART_TEXT, hidden);
    free(hidden);
}

/* The strings of `desc` and `paths` are the caller's to free, but a binary lies in the bundle. */
static accel_status bundle_read(struct bytes bundle, struct mirror **mirror,
                                accel_program_desc *desc, char **paths)
{
    accel_status status = ACCEL_OK;
    const char *file_path = NULL;
    uint64_t part;
    struct bytes contents;
    for (struct bytes rest = bundle; status == ACCEL_OK && section_read(&rest, &part, &contents);)
        switch (part) {
        case PART_INFO: *desc = *(const accel_program_desc *)contents.data; break;
        case PART_DIRECTORY: status = mirror_create(bundle, contents.data, mirror); break;
        case PART_NAME: desc->name = mirror_expand(*mirror, contents.data); break;
        case PART_OPTIONS: desc->options = mirror_expand(*mirror, contents.data); break;
        case PART_INCLUDE_PATH:
            *paths++ = mirror_expand(*mirror, contents.data);
            status = mirror_add(*mirror, contents.data, NULL);
            break;
        case PART_FILE_PATH: file_path = contents.data; break;
        case PART_FILE: status = mirror_add(*mirror, file_path, contents.data); break;
        case PART_TEXT: desc->source = mirror_expand(*mirror, contents.data); break;
        default: desc->binary = contents.data, desc->size = contents.size;
        }
    return status;
}

static accel_status bundle_build(accel_device *device, struct bytes bundle, struct program *program)
{
    size_t parts = 0;
    for (struct bytes rest = bundle; part_read(&rest);)
        parts++;
    char **paths = wire_allocate((parts + 1) * sizeof *paths);
    accel_program_desc desc = {0};
    accel_status status = bundle_read(bundle, &program->mirror, &desc, paths);
    desc.include_paths = (const char *const *)paths;
    if (status == ACCEL_OK)
        status = accel_program_build(device, &desc, &program->program);
    for (size_t i = 0; paths[i]; i++)
        free(paths[i]);
    free(paths);
    free((void *)desc.name);
    free((void *)desc.options);
    free((void *)desc.source);
    return status;
}

static void program_free(struct program *program)
{
    for (struct member *member; (member = program->members); free(member)) {
        program->members = member->next;
        accel_kernel_release(member->kernel);
        if (member->variable)
            memory_release(member->variable);
    }
    accel_program_release(program->program);
    mirror_destroy(program->mirror);
    free(program);
}

accel_status serve_build(struct lane *none, struct request *request)
{
    (void)none;
    const struct lane *lane = HANDLE(request->command->object);
    struct bytes bundle = attachment_receive(request);
    struct program *program = wire_allocate(sizeof *program);
    accel_status status = bundle_build(lane->device, bundle, program);
    free((void *)bundle.data);
    if (status != ACCEL_OK) {
        char *message = mirror_hide(accel_last_error());
        program_free(program);
        fail(status, "%s", message);
        free(message);
        return status;
    }
    struct section_writer writer = {0};
    write_hidden(&writer, accel_program_log(program->program));
    const char *name;
    for (size_t i = 0; (name = accel_program_kernel_name(program->program, i)); i++)
        part_write_text(&writer, PART_TEXT, name);
    request->answer = (struct answer){(uintptr_t)program, parts_finish(&writer)};
    return ACCEL_OK;
}

accel_status serve_program_destroy(struct lane *none, struct request *request)
{
    (void)none;
    program_free(HANDLE(request->command->object));
    return ACCEL_OK;
}

static void member_add(struct program *program, accel_kernel *kernel, struct memory *variable)
{
    struct member *member = wire_allocate(sizeof *member);
    *member = (struct member){program->members, kernel, variable};
    program->members = member;
}

static struct bytes kernel_encode(const accel_kernel *kernel)
{
    struct section_writer writer = {0};
    const accel_kernel_info *info = accel_kernel_get_info(kernel);
    section_write(&writer, PART_INFO, info, sizeof *info);
    part_write_text(&writer, PART_TEXT, info->name);
    write_hidden(&writer, info->path_reason);
    const accel_parameter_info *parameter;
    for (size_t i = 0; (parameter = accel_kernel_parameter(kernel, i)); i++) {
        section_write(&writer, PART_INFO, parameter, sizeof *parameter);
        part_write_text(&writer, PART_TEXT, parameter->name);
        part_write_text(&writer, PART_TEXT, parameter->type_name);
    }
    const accel_note *note;
    for (size_t i = 0; (note = accel_kernel_note(kernel, i)); i++) {
        section_write(&writer, PART_INFO, note, sizeof *note);
        write_hidden(&writer, note->file);
        part_write_text(&writer, PART_TEXT, note->text);
    }
    return parts_finish(&writer);
}

accel_status serve_kernel(struct lane *none, struct request *request)
{
    (void)none;
    struct program *program = HANDLE(request->command->object);
    struct bytes name = attachment_receive(request);
    accel_kernel *kernel;
    accel_status status = accel_kernel_create(program->program, name.data, &kernel);
    free((void *)name.data);
    if (status == ACCEL_OK) {
        member_add(program, kernel, NULL);
        request->answer = (struct answer){(uintptr_t)kernel, kernel_encode(kernel)};
    }
    return status;
}

static struct bytes bytes_copy(const void *data, size_t size)
{
    return (struct bytes){memcpy(wire_allocate(size), data, size), size};
}

accel_status serve_variable(struct lane *none, struct request *request)
{
    (void)none;
    struct program *program = HANDLE(request->command->object);
    struct bytes name = attachment_receive(request);
    accel_buffer *buffer;
    accel_status status = accel_program_variable(program->program, name.data, &buffer);
    free((void *)name.data);
    if (status == ACCEL_OK) {
        size_t size = accel_buffer_size(buffer);
        member_add(program, NULL, memory_adopt(buffer));
        request->answer =
            (struct answer){(uintptr_t)program->members->variable, bytes_copy(&size, sizeof size)};
    }
    return status;
}

accel_status serve_binary(struct lane *none, struct request *request)
{
    (void)none;
    const struct program *program = HANDLE(request->command->object);
    free((void *)attachment_receive(request).data);
    struct bytes binary;
    accel_status status = accel_program_binary(program->program, &binary.data, &binary.size);
    if (status == ACCEL_OK)
        request->answer.extra = bytes_copy(binary.data, binary.size);
    return status;
}
