/* Each struct is described once, by a table that encoding, decoding and freeing all walk. */
#include "common/protocol.h"

#include "common/util.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* "accelRQ" and "accelRP", then a version that changes whenever a table or the cpu ABI does. */
#define REQUEST_TAG UINT64_C(0x0151526c65636361)
#define REPLY_TAG UINT64_C(0x0150526c65636361)
#define CHECKSUM_TAG 0

enum field_kind { FIELD_END, FIELD_PLAIN, FIELD_STRING, FIELD_BYTES, FIELD_ARRAY };

/* A struct is its fields in order, each a section tagged with its position. An array's section is
 * tagged with its length instead, and holds the fields of each element in turn. */
struct field {
    enum field_kind kind;
    size_t offset;
    size_t size; /* of a plain field, or of an array's element */
    size_t count_offset;
    const struct field *element;
};

// clang-format off
#define MEMBER(type, member) (((struct type *)0)->member)
#define PLAIN(type, member) \
    {FIELD_PLAIN, offsetof(struct type, member), sizeof MEMBER(type, member), 0, NULL}
#define STRING(type, member) {FIELD_STRING, offsetof(struct type, member), 0, 0, NULL}
#define BYTES(type, member) {FIELD_BYTES, offsetof(struct type, member), 0, 0, NULL}
#define ARRAY(type, member, count, element) \
    {FIELD_ARRAY, offsetof(struct type, member), sizeof *MEMBER(type, member), \
     offsetof(struct type, count), element}
// clang-format on

static const struct field string_fields[] = {{.kind = FIELD_STRING}, {0}};

static const struct field known_argument_fields[] = {
    PLAIN(known_argument, index),
    PLAIN(known_argument, value),
    {0},
};

static const struct field request_fields[] = {
    BYTES(compile_request, source),
    STRING(compile_request, name),
    PLAIN(compile_request, language),
    STRING(compile_request, options),
    ARRAY(compile_request, include_paths, include_path_count, string_fields),
    ARRAY(compile_request, instantiations, instantiation_count, string_fields),
    BYTES(compile_request, ir),
    {FIELD_PLAIN, offsetof(struct compile_request, target), offsetof(struct compile_target, triple),
     0, NULL},
    STRING(compile_request, target.triple),
    STRING(compile_request, target.processor),
    STRING(compile_request, target.features),
    ARRAY(compile_request, target.linker, target.linker_count, string_fields),
    PLAIN(compile_request, facts.overlap),
    PLAIN(compile_request, facts.large),
    PLAIN(compile_request, facts.explore),
    STRING(compile_request, facts.kernel),
    PLAIN(compile_request, facts.group_size),
    ARRAY(compile_request, facts.arguments, facts.argument_count, known_argument_fields),
    {0},
};

static const struct field parameter_fields[] = {
    STRING(parameter_info, name),
    STRING(parameter_info, type_name),
    PLAIN(parameter_info, kind),
    PLAIN(parameter_info, scalar),
    PLAIN(parameter_info, lanes),
    PLAIN(parameter_info, size),
    PLAIN(parameter_info, offset),
    PLAIN(parameter_info, alignment),
    PLAIN(parameter_info, is_read),
    PLAIN(parameter_info, is_written),
    {0},
};

static const struct field note_fields[] = {
    STRING(source_note, file),
    PLAIN(source_note, line),
    STRING(source_note, text),
    {0},
};

static const struct field kernel_fields[] = {
    STRING(kernel_info, name),
    STRING(kernel_info, symbol),
    ARRAY(kernel_info, parameters, parameter_count, parameter_fields),
    PLAIN(kernel_info, argument_bytes),
    PLAIN(kernel_info, local_bytes),
    PLAIN(kernel_info, private_bytes),
    PLAIN(kernel_info, required_group),
    PLAIN(kernel_info, max_group_items),
    PLAIN(kernel_info, observes_groups),
    PLAIN(kernel_info, path),
    STRING(kernel_info, path_reason),
    STRING(kernel_info, refusal),
    ARRAY(kernel_info, notes, note_count, note_fields),
    {0},
};

static const struct field variable_fields[] = {
    STRING(variable_info, name),
    STRING(variable_info, symbol),
    PLAIN(variable_info, offset),
    PLAIN(variable_info, size),
    {0},
};

static const struct field include_fields[] = {
    STRING(included_file, path),
    PLAIN(included_file, hash),
    {0},
};

static const struct field reply_fields[] = {
    PLAIN(compile_reply, status),
    STRING(compile_reply, log),
    ARRAY(compile_reply, includes, include_count, include_fields),
    BYTES(compile_reply, ir),
    BYTES(compile_reply, code),
    ARRAY(compile_reply, kernels, kernel_count, kernel_fields),
    ARRAY(compile_reply, variables, variable_count, variable_fields),
    PLAIN(compile_reply, variable_bytes),
    {0},
};

struct array {
    char *elements;
    size_t count;
};

static struct array array_get(const struct field *field, const char *object)
{
    struct array array;
    memcpy((void *)&array.elements, object + field->offset, sizeof array.elements);
    memcpy(&array.count, object + field->count_offset, sizeof array.count);
    return array;
}

static void encode_fields(const struct field *fields, const char *object,
                          struct section_writer *writer)
{
    for (const struct field *field = fields; field->kind != FIELD_END; field++) {
        const void *member = object + field->offset;
        uint64_t tag = (uint64_t)(field - fields);
        if (field->kind == FIELD_PLAIN) {
            section_write(writer, tag, member, field->size);
        } else if (field->kind == FIELD_STRING) {
            const char *string = *(const char *const *)member;
            section_write(writer, tag, string, string ? strlen(string) : 0);
        } else if (field->kind == FIELD_BYTES) {
            const struct bytes *bytes = member;
            section_write(writer, tag, bytes->data, bytes->size);
        } else {
            struct array array = array_get(field, object);
            size_t begun = section_begin(writer, array.count);
            for (size_t i = 0; i < array.count; i++)
                encode_fields(field->element, array.elements + i * field->size, writer);
            section_end(writer, begun);
        }
    }
}

static bool decode_fields(const struct field *fields, struct bytes *rest, char *object);

static bool decode_array(const struct field *field, struct bytes contents, size_t count,
                         char *object)
{
    /* No element is larger than its encoding, so a false count allocates nothing. */
    if (count > contents.size / field->size)
        return false;
    if (count == 0)
        return contents.size == 0;
    char *elements = calloc(count, field->size);
    if (!elements)
        return false;
    memcpy(object + field->offset, (void *)&elements, sizeof elements);
    memcpy(object + field->count_offset, &count, sizeof count);
    for (size_t i = 0; i < count; i++)
        if (!decode_fields(field->element, &contents, elements + i * field->size))
            return false;
    return contents.size == 0;
}

static bool decode_fields(const struct field *fields, struct bytes *rest, char *object)
{
    for (const struct field *field = fields; field->kind != FIELD_END; field++) {
        void *member = object + field->offset;
        uint64_t tag;
        struct bytes contents;
        if (!section_read(rest, &tag, &contents))
            return false;
        if (field->kind == FIELD_ARRAY ? !decode_array(field, contents, tag, object)
                                       : tag != (uint64_t)(field - fields))
            return false;
        if (field->kind == FIELD_STRING) {
            *(const char **)member = contents.data;
        } else if (field->kind == FIELD_BYTES) {
            *(struct bytes *)member = contents;
        } else if (field->kind == FIELD_PLAIN) {
            if (contents.size != field->size)
                return false;
            memcpy(member, contents.data, contents.size);
        }
    }
    return true;
}

static void free_fields(const struct field *fields, const char *object)
{
    for (const struct field *field = fields; field->kind != FIELD_END; field++) {
        if (field->kind != FIELD_ARRAY)
            continue;
        struct array array = array_get(field, object);
        for (size_t i = 0; i < array.count; i++)
            free_fields(field->element, array.elements + i * field->size);
        free(array.elements);
    }
}

static bool encode(uint64_t tag, const struct field *fields, const void *object,
                   struct section_writer *writer)
{
    size_t begun = section_begin(writer, tag);
    encode_fields(fields, object, writer);
    section_end(writer, begun);
    if (writer->failed)
        return false;
    uint64_t checksum = XXH3_64bits(writer->data + begun, writer->size - begun);
    section_write(writer, CHECKSUM_TAG, &checksum, sizeof checksum);
    return !writer->failed;
}

static bool decode(uint64_t wanted_tag, const struct field *fields, struct bytes encoded,
                   void *object)
{
    struct bytes rest = encoded;
    struct bytes body;
    struct bytes stored;
    uint64_t tag;
    if (!section_read(&rest, &tag, &body) || tag != wanted_tag)
        return false;
    uint64_t checksum = XXH3_64bits(encoded.data, encoded.size - rest.size);
    if (!section_read(&rest, &tag, &stored) || tag != CHECKSUM_TAG || rest.size != 0 ||
        stored.size != sizeof checksum || memcmp(stored.data, &checksum, sizeof checksum) != 0)
        return false;
    return decode_fields(fields, &body, object) && body.size == 0;
}

bool compile_request_encode(const struct compile_request *request, struct section_writer *writer)
{
    return encode(REQUEST_TAG, request_fields, request, writer);
}

bool compile_reply_encode(const struct compile_reply *reply, struct section_writer *writer)
{
    return encode(REPLY_TAG, reply_fields, reply, writer);
}

bool compile_request_decode(struct bytes encoded, struct compile_request *request)
{
    *request = (struct compile_request){0};
    if (decode(REQUEST_TAG, request_fields, encoded, request))
        return true;
    compile_request_free(request);
    return false;
}

/* The library indexes tables and fills the argument block with these values. */
static bool kernel_is_consistent(const struct kernel_info *kernel)
{
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const struct parameter_info *parameter = &kernel->parameters[i];
        if (parameter->kind > PARAMETER_LOCAL || parameter->scalar > SCALAR_DOUBLE ||
            (parameter->kind != PARAMETER_VALUE && parameter->size != sizeof(uint64_t)) ||
            (uint64_t)parameter->offset + parameter->size > kernel->argument_bytes)
            return false;
    }
    return kernel->path <= PATH_REFERENCE;
}

bool compile_reply_decode(struct bytes encoded, struct compile_reply *reply)
{
    *reply = (struct compile_reply){0};
    bool valid =
        decode(REPLY_TAG, reply_fields, encoded, reply) && reply->status <= COMPILE_INTERNAL;
    for (size_t i = 0; valid && i < reply->kernel_count; i++)
        valid = kernel_is_consistent(&reply->kernels[i]);
    if (!valid)
        compile_reply_free(reply);
    return valid;
}

void compile_request_free(struct compile_request *request)
{
    free_fields(request_fields, (const char *)request);
    *request = (struct compile_request){0};
}

void compile_reply_free(struct compile_reply *reply)
{
    free_fields(reply_fields, (const char *)reply);
    *reply = (struct compile_reply){0};
}

uint64_t included_file_hash(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return 0;
    uint64_t hash = 0;
    struct stat status;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode)) {
        char block[16384];
        ssize_t size;
        /* Each block seeds the next; reads from a regular file are short only at its end. */
        while ((size = read(file, block, sizeof block)) > 0)
            hash = XXH3_64bits_withSeed(block, (size_t)size, hash);
        hash = size < 0 ? 0 : hash | 1;
    }
    close(file);
    return hash;
}
