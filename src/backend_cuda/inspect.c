#include "inspect.h"

#include <ctype.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool lies_within(struct bytes file, uint64_t offset, uint64_t size)
{
    return offset <= file.size && size <= file.size - offset;
}

bool cubin_is_whole(struct bytes cubin)
{
    Elf64_Ehdr header;
    if (cubin.size < sizeof header)
        return false;
    memcpy(&header, cubin.data, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        !lies_within(cubin, header.e_phoff, (uint64_t)header.e_phnum * sizeof(Elf64_Phdr)) ||
        !lies_within(cubin, header.e_shoff, (uint64_t)header.e_shnum * sizeof(Elf64_Shdr)))
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, (const char *)cubin.data + header.e_shoff + i * sizeof section,
               sizeof section);
        if (section.sh_type == SHT_PROGBITS &&
            !lies_within(cubin, section.sh_offset, section.sh_size))
            return false;
    }
    return true;
}

char *symbol_plain_name(const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0)
        return strdup(symbol);
    /* Each part is its length and its letters; N and E enclose several. */
    char *name = calloc(2 * strlen(symbol), 1), *at = (char *)symbol + 2;
    bool nested = *at == 'N';
    at += nested || *at == 'L';
    while (name && isdigit((unsigned char)*at)) {
        size_t length = strtoul(at, &at, 10);
        length = strnlen(at, length);
        if (strncmp(at, "_GLOBAL__N", strlen("_GLOBAL__N")) != 0)
            sprintf(name + strlen(name), "%s%.*s", *name ? "::" : "", (int)length, at);
        at += length;
        if (!nested)
            break;
    }
    if (name && *name && (nested ? *at == 'E' : *at != 'I'))
        return name;
    free(name);
    return strdup(symbol);
}

char *variable_symbol(const char *name)
{
    if (!strstr(name, "::"))
        return strdup(name);
    char *symbol = calloc(2 * strlen(name) + 8, 1), *end = symbol;
    if (!symbol)
        return NULL;
    end += sprintf(end, "_ZN");
    for (const char *at = name; *(at += strspn(at, ":"));) {
        int length = (int)strcspn(at, ":");
        end += sprintf(end, "%d%.*s", length, length, at);
        at += length;
    }
    *end = 'E';
    return symbol;
}

void ptx_type_parameter(const char *ptx, const char *symbol, size_t index,
                        accel_parameter_info *parameter)
{
    char *name;
    if (asprintf(&name, " %s_param_%zu", symbol, index) < 0)
        return;
    const char *end = strstr(ptx, name), *line = end;
    free(name);
    if (!end)
        return;
    while (line > ptx && line[-1] != '\n')
        line--;

    size_t length = (size_t)(end - line);
    if (memmem(line, length, ".ptr", 4)) {
        parameter->kind = ACCEL_PARAMETER_BUFFER;
        parameter->type_name = "pointer";
    } else if (memmem(line, length, ".f32", 4) || memmem(line, length, ".f64", 4)) {
        parameter->kind = ACCEL_PARAMETER_NUMBER;
        parameter->type = parameter->size == 4 ? ACCEL_TYPE_F32 : ACCEL_TYPE_F64;
        parameter->type_name = parameter->size == 4 ? "float" : "double";
    } else if (parameter->size < sizeof(void *) && memmem(line, length, " .u", 3)) {
        parameter->type = parameter->size == 1   ? ACCEL_TYPE_U8
                          : parameter->size == 2 ? ACCEL_TYPE_U16
                                                 : ACCEL_TYPE_U32;
        parameter->type_name = "integer";
    }
}

bool ptx_has_variables(const char *ptx)
{
    for (const char *line = ptx; (line = strchr(line, '\n')); line++) {
        if (strncmp(line, "\n.global ", 9) != 0 && strncmp(line, "\n.const ", 8) != 0)
            continue;
        const char *end = line + strcspn(line, "=[;"), *name;
        end -= end[-1] == ' ';
        for (name = end; name[-1] != ' ';)
            name--;
        /* String literals and the math library's tables hold no state, and headers define many
         * constants that no code uses. */
        if (*name != '$' && strncmp(name, "__", 2) != 0 &&
            memmem(end, strlen(end), name, (size_t)(end - name)))
            return true;
    }
    return false;
}
