#include "cli/npy.h"

#include "common/arithmetic.h"
#include "common/util.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = sizeof MAGIC - 1, MAX_HEADER_BYTES = UINT16_MAX, DATA_ALIGNMENT = 64 };

static const struct {
    const char *code, *complex_code, *name;
} types[] = {
    [ACCEL_TYPE_BOOL] = {"b1", "", "bool"},      [ACCEL_TYPE_I8] = {"i1", "", "int8"},
    [ACCEL_TYPE_U8] = {"u1", "", "uint8"},       [ACCEL_TYPE_I16] = {"i2", "", "int16"},
    [ACCEL_TYPE_U16] = {"u2", "", "uint16"},     [ACCEL_TYPE_I32] = {"i4", "", "int32"},
    [ACCEL_TYPE_U32] = {"u4", "", "uint32"},     [ACCEL_TYPE_I64] = {"i8", "", "int64"},
    [ACCEL_TYPE_U64] = {"u8", "", "uint64"},     [ACCEL_TYPE_F16] = {"f2", "", "float16"},
    [ACCEL_TYPE_BF16] = {"", "", "bfloat16"},    [ACCEL_TYPE_F32] = {"f4", "c8", "float32"},
    [ACCEL_TYPE_F64] = {"f8", "c16", "float64"},
};

struct header {
    accel_type type;
    bool swapped, complex, fortran_order;
    struct shape shape;
};

const char *npy_type_name(accel_type type)
{
    return types[type].name;
}

PRINTF_LIKE(2) static bool refuse(struct npy_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

/* ---- The header is a Python dictionary. Each of these moves past what it takes. ---- */

static bool take(const char **at, const char *token)
{
    *at += strspn(*at, " \t\r\n");
    bool found = strncmp(*at, token, strlen(token)) == 0;
    *at += found ? strlen(token) : 0;
    return found;
}

static bool take_string(const char **at, char *text, size_t size)
{
    if (!take(at, "'") && !take(at, "\""))
        return false;
    size_t length = 0;
    while (isgraph((unsigned char)(*at)[length]) && (*at)[length] != (*at)[-1])
        length++;
    if ((*at)[length] != (*at)[-1] || length >= size)
        return false;
    *(char *)mempcpy(text, *at, length) = '\0';
    *at += length + 1;
    return true;
}

static bool take_shape(const char **at, struct shape *shape)
{
    if (!take(at, "("))
        return false;
    for (shape->dims = 0; !take(at, ")");) {
        /* One dimension is kept for the parts of a complex number. */
        if (!isdigit((unsigned char)**at) || shape->dims == MAX_DIMENSIONS - 1)
            return false;
        shape->size[shape->dims++] = strtoull(*at, (char **)at, 10);
        take(at, "L"); /* from Python 2 */
        if (!take(at, ","))
            return take(at, ")");
    }
    return true;
}

static bool type_parse(const char *code, struct header *header, struct npy_error *error)
{
    const char *bare = code + (*code && strchr("<>|=", *code));
    header->swapped = *code == '>';
    for (accel_type type = ACCEL_TYPE_BOOL; *bare && type < ARRAY_LEN(types); type++) {
        header->type = type;
        header->complex = strcmp(bare, types[type].complex_code) == 0;
        if (header->complex || strcmp(bare, types[type].code) == 0)
            return true;
    }
    const char *kind = *bare == 'O'                   ? "Python objects"
                       : *bare == 'U' || *bare == 'S' ? "strings"
                       : *bare == 'M' || *bare == 'm' ? "times"
                       : *bare == 'f' || *bare == 'c' ? "long doubles"
                                                      : "elements";
    return refuse(error, "holds %s of type '%s', which no kernel takes", kind, code);
}

static bool header_parse(const char *at, struct header *header, struct npy_error *error)
{
    char key[16], code[32];
    bool has_type = false, has_order = false, has_shape = false, valid = take(&at, "{");
    while (valid && !take(&at, "}")) {
        valid = take_string(&at, key, sizeof key) && take(&at, ":");
        if (valid && strcmp(key, "descr") == 0) {
            if (take(&at, "["))
                return refuse(error, "holds records: save array.view(numpy.uint8) instead");
            valid = has_type = take_string(&at, code, sizeof code);
        } else if (valid && strcmp(key, "fortran_order") == 0) {
            header->fortran_order = take(&at, "True");
            valid = has_order = header->fortran_order || take(&at, "False");
        } else {
            valid = has_shape =
                valid && strcmp(key, "shape") == 0 && take_shape(&at, &header->shape);
        }
        valid = valid && (take(&at, ",") || *at == '}');
    }
    if (!valid || !has_type || !has_order || !has_shape)
        return refuse(error, "has a damaged header");
    return type_parse(code, header, error);
}

static bool header_read(FILE *file, struct header *header, struct npy_error *error)
{
    unsigned char start[MAGIC_BYTES + 2] = {0};
    bool whole = fread(start, sizeof start, 1, file) == 1;
    if (ferror(file))
        return refuse(error, "cannot be read: %s", strerror(errno));
    if (memcmp(start, "PK", 2) == 0)
        return refuse(error, "is an archive, as from numpy.savez: save one array with numpy.save");
    if (!whole || memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return refuse(error, "is not a NumPy .npy file");
    unsigned version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return refuse(error, "has .npy version %u, but only 1 to 3 are known", version);

    char text[MAX_HEADER_BYTES + 1];
    uint32_t length = 0;
    whole = fread(&length, version == 1 ? 2 : 4, 1, file) == 1;
    if (length > MAX_HEADER_BYTES)
        return refuse(error, "has a header of %u bytes, over the limit of %d", length,
                      MAX_HEADER_BYTES);
    if (!whole || fread(text, 1, length, file) != length)
        return refuse(error, "is cut short in its header");
    text[length] = '\0';
    return header_parse(text, header, error);
}

/* Memory grows with what the file holds, not with what it claims. */
static bool data_read(FILE *file, size_t size, struct array *array, struct npy_error *error)
{
    size_t done = 0, room = 1 << 15;
    do {
        room = smaller(2 * room, size);
        char *grown = realloc(array->data, room + 1);
        if (!grown)
            return refuse(error, "holds %zu bytes, which do not fit in memory", size);
        array->data = grown;
        done += fread(grown + done, 1, room - done, file);
    } while (done == room && done < size);
    if (done < size)
        return refuse(error, "is cut short: its shape needs %zu bytes, but it has %zu", size, done);
    return fgetc(file) == EOF || refuse(error, "has more than the %zu bytes of its shape", size);
}

static void swap_bytes(char *data, size_t bytes, size_t size)
{
    for (char *element = data; element < data + bytes; element += size) {
        for (char *low = element, *high = element + size - 1; low < high; low++, high--) {
            char byte = *low;
            *low = *high;
            *high = byte;
        }
    }
}

/* Walks the file's order, in which the first index varies fastest. */
static char *to_c_order(const char *data, size_t bytes, const struct shape *shape, size_t size)
{
    size_t index[MAX_DIMENSIONS] = {0}, stride[MAX_DIMENSIONS], to = 0;
    for (size_t d = shape->dims, step = size; d-- > 0; step *= shape->size[d])
        stride[d] = step;
    char *ordered = malloc(bytes + 1);
    for (size_t from = 0; ordered && from < bytes; from += size) {
        memcpy(ordered + to, data + from, size);
        for (unsigned d = 0; d < shape->dims; d++) {
            to += stride[d];
            if (++index[d] < shape->size[d])
                break;
            to -= index[d] * stride[d];
            index[d] = 0;
        }
    }
    return ordered;
}

static bool array_read(FILE *file, struct array *array, struct npy_error *error)
{
    struct header header = {0};
    if (!header_read(file, &header, error))
        return false;
    size_t size = accel_type_size(header.type), item_size = header.complex ? 2 * size : size, bytes;
    if (!shape_product(&header.shape, item_size, &bytes))
        return refuse(error, "has a shape that no memory could hold");
    *array = (struct array){header.type, header.shape, bytes / size, NULL};
    if (header.complex)
        array->shape.size[array->shape.dims++] = 2;
    if (!data_read(file, bytes, array, error))
        return false;
    if (header.swapped)
        swap_bytes(array->data, bytes, size);
    if (header.fortran_order) {
        char *stored = array->data;
        array->data = to_c_order(stored, bytes, &header.shape, item_size);
        free(stored);
    }
    return array->data || refuse(error, "is too large to put in C's order");
}

bool npy_read(FILE *file, struct array *out, struct npy_error *error)
{
    *out = (struct array){0};
    if (array_read(file, out, error))
        return true;
    free(out->data);
    *out = (struct array){0};
    return false;
}

void npy_write(FILE *file, const struct array *array)
{
    static const char start[] = MAGIC "\1"; /* its NUL is the minor version */
    char text[128 + 24 * MAX_DIMENSIONS];
    char *at =
        text + sprintf(text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                       accel_type_size(array->type) == 1 ? '|' : '<', types[array->type].code);
    for (unsigned d = 0; d < array->shape.dims; d++)
        at += sprintf(at, "%zu,", array->shape.size[d]);
    size_t before = sizeof start + sizeof(uint16_t), length = (size_t)(stpcpy(at, ")}") - text);
    uint16_t padded = (uint16_t)(round_up(before + length + 1, DATA_ALIGNMENT) - before);
    fwrite(start, sizeof start, 1, file);
    fwrite(&padded, sizeof padded, 1, file);
    fprintf(file, "%-*s\n", padded - 1, text);
    fwrite(array->data, 1, array_bytes(array), file);
}
