#include "core/source.h"

#include "common/arithmetic.h"
#include "core/bundle_format.h"
#include "core/error.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static accel_status refuse_size(const char *name)
{
    return error_set(ACCEL_ERROR_OUT_OF_RANGE, "%s is over the limit of %d bytes for a program",
                     name, ACCEL_MAX_SOURCE_BYTES);
}

static accel_status refuse_file(const char *path)
{
    bool absent = errno == ENOENT || errno == ENOTDIR;
    return error_set(absent ? ACCEL_ERROR_NOT_FOUND : ACCEL_ERROR_IO, "cannot read '%s': %s", path,
                     strerror(errno));
}

/* Reads to the end and does not ask for the size, which a pipe has not. */
static accel_status read_all(FILE *file, const char *path, struct source *source)
{
    size_t *size = &source->view.size;
    for (size_t capacity = 1 << 16; *size <= ACCEL_MAX_SOURCE_BYTES; capacity *= 2) {
        capacity = smaller(capacity, ACCEL_MAX_SOURCE_BYTES + 1);
        char *bytes = realloc(source->bytes, capacity + 1);
        if (!bytes)
            return error_no_memory();
        source->bytes = bytes;
        *size += fread(bytes + *size, 1, capacity - *size, file);
        if (*size < capacity)
            return ferror(file) ? refuse_file(path) : ACCEL_OK;
    }
    return refuse_size(path);
}

static accel_status load_file(const char *path, struct source *source)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return refuse_file(path);
    accel_status status = read_all(file, path, source);
    fclose(file);
    if (status != ACCEL_OK)
        return status;
    /* Absolute, so that the cache never confuses the same name in two working directories. */
    const char *slash = strrchr(path, '/');
    char *directory = slash ? strndup(path, (size_t)(slash - path) + 1) : strdup(".");
    source->directory = directory ? realpath(directory, NULL) : NULL;
    status = source->directory ? ACCEL_OK : refuse_file(path);
    free(directory);
    return status;
}

static accel_status load_memory(const accel_program_desc *desc, struct source *source)
{
    size_t size = desc->size;
    if (desc->binary && !size)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "the binary's size is 0");
    if (!size)
        size = strnlen(desc->source, ACCEL_MAX_SOURCE_BYTES + 1);
    if (size > ACCEL_MAX_SOURCE_BYTES)
        return refuse_size(source->view.name);
    if (!(source->bytes = malloc(size + 1)))
        return error_no_memory();
    memcpy(source->bytes, desc->binary ? desc->binary : desc->source, size);
    source->view.size = size;
    return ACCEL_OK;
}

static bool starts_with(const accel_backend_source *view, const char *prefix)
{
    return strncmp(view->text, prefix, strlen(prefix)) == 0;
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Steps over one comment, literal, word or other character. */
static const char *token_end(const char *text)
{
    if (text[0] == '/' && text[1] == '/')
        return strchrnul(text, '\n');
    if (text[0] == '/' && text[1] == '*') {
        const char *end = strstr(text + 2, "*/");
        return end ? end + 2 : strchr(text, '\0');
    }
    const char *end = text + 1;
    if (*text == '"' || *text == '\'') {
        while (*end && *end != *text && *end != '\n')
            end += end[0] == '\\' && end[1] ? 2 : 1;
        return end + (*end == *text);
    }
    while (is_word_character(*text) && is_word_character(*end))
        end++;
    return end;
}

static accel_language language_of_text(const char *text)
{
    static const char cuda_word[] = "__global__", ptx_word[] = ".version";
    bool first = true;
    for (const char *end; *text; text = end) {
        end = token_end(text);
        if (first && strncmp(text, ptx_word, strlen(ptx_word)) == 0)
            return ACCEL_LANGUAGE_PTX;
        if ((size_t)(end - text) == strlen(cuda_word) &&
            !memcmp(text, cuda_word, strlen(cuda_word)))
            return ACCEL_LANGUAGE_CUDA;
        first = first && (isspace((unsigned char)*text) || *text == '/');
    }
    return ACCEL_LANGUAGE_OPENCL_C;
}

static accel_language language_of_name(const char *name)
{
    static const struct {
        const char *extension;
        accel_language language;
    } known[] = {
        {".cl", ACCEL_LANGUAGE_OPENCL_C},  {".cu", ACCEL_LANGUAGE_CUDA},
        {".cuh", ACCEL_LANGUAGE_CUDA},     {".ptx", ACCEL_LANGUAGE_PTX},
        {".cubin", ACCEL_LANGUAGE_CUBIN},  {".fatbin", ACCEL_LANGUAGE_CUBIN},
        {".accel", ACCEL_LANGUAGE_BINARY},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < ARRAY_LEN(known); i++)
        if (strcasecmp(extension, known[i].extension) == 0)
            return known[i].language;
    return ACCEL_LANGUAGE_DETECT;
}

static accel_status text_clean(accel_backend_source *view)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (starts_with(view, byte_order_mark)) {
        view->text += strlen(byte_order_mark);
        view->size -= strlen(byte_order_mark);
    }
    if (starts_with(view, "\xff\xfe") || starts_with(view, "\xfe\xff"))
        return error_set(ACCEL_ERROR_BUILD, "%s is in UTF-16: save it as UTF-8", view->name);
    while (view->size && !view->text[view->size - 1])
        view->size--;
    size_t length = strlen(view->text);
    if (length < view->size)
        return error_set(ACCEL_ERROR_BUILD, "%s is not text: byte %zu is NUL", view->name, length);
    return ACCEL_OK;
}

static accel_status language_settle(const accel_program_desc *desc, accel_backend_source *view)
{
    view->language = desc->language;
    if (starts_with(view, BINARY_MAGIC) || starts_with(view, BUNDLE_MAGIC))
        view->language = ACCEL_LANGUAGE_BINARY;
    if (view->language == ACCEL_LANGUAGE_DETECT)
        view->language = language_of_name(desc->path ? desc->path : view->name);
    if (view->language == ACCEL_LANGUAGE_DETECT &&
        (starts_with(view, "\177ELF") || starts_with(view, "\x50\xed\x55\xba")))
        view->language = ACCEL_LANGUAGE_CUBIN;
    if (view->language == ACCEL_LANGUAGE_DETECT && desc->binary)
        view->language = language_of_text(view->text) == ACCEL_LANGUAGE_PTX ? ACCEL_LANGUAGE_PTX
                                                                            : ACCEL_LANGUAGE_BINARY;
    if (view->language == ACCEL_LANGUAGE_CUBIN || view->language == ACCEL_LANGUAGE_BINARY)
        return ACCEL_OK;
    accel_status status = text_clean(view);
    if (view->language == ACCEL_LANGUAGE_DETECT)
        view->language = language_of_text(view->text);
    return status;
}

static accel_status include_paths_join(const accel_program_desc *desc, struct source *source)
{
    size_t count = 0, own = source->directory != NULL;
    while (desc->include_paths && desc->include_paths[count])
        count++;
    if (!(source->include_paths = calloc(own + count + 1, sizeof *source->include_paths)))
        return error_no_memory();
    source->include_paths[0] = source->directory;
    for (size_t i = 0; i < count; i++)
        source->include_paths[own + i] = desc->include_paths[i];
    source->view.include_paths = source->include_paths;
    return ACCEL_OK;
}

accel_status source_load(const accel_program_desc *desc, struct source *source)
{
    const char *name = desc->path ? desc->path : desc->binary ? "<binary>" : "<source>";
    *source = (struct source){.view.name = desc->name ? desc->name : name,
                              .view.options = desc->options ? desc->options : "",
                              .view.driver_compiler = desc->driver_compiler};
    if (!!desc->source + !!desc->path + !!desc->binary != 1)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                         "a program needs exactly one of source, path and binary");
    if ((unsigned)desc->language > ACCEL_LANGUAGE_BINARY)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "%d is no language", desc->language);
    accel_status status = desc->path ? load_file(desc->path, source) : load_memory(desc, source);
    if (status != ACCEL_OK)
        return status;
    source->bytes[source->view.size] = '\0';
    source->view.text = source->bytes;
    status = language_settle(desc, &source->view);
    return status == ACCEL_OK ? include_paths_join(desc, source) : status;
}

void source_free(struct source *source)
{
    free(source->bytes);
    free(source->directory);
    free(source->include_paths);
}
