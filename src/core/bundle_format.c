#include "core/bundle_format.h"

#include "common/util.h"
#include "core/error.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The first section. The magic is its tag, so it is the first bytes of the file. */
struct header {
    char magic[sizeof BUNDLE_MAGIC - 1];
    uint64_t section_size;
    uint64_t version;
    uint64_t size;     /* of the whole bundle */
    uint64_t checksum; /* of everything after it */
};

/* A reader passes over sections with other tags. */
enum { TAG_ENTRY = 1, TAG_LANGUAGE };

static const char cuda_name[] = "cuda", opencl_name[] = "opencl-c";

struct bundle_target bundle_target_named(const char *name)
{
    static const char *const levels[] = {
        [CPU_LEVEL_SSE2] = "sse2", [CPU_LEVEL_AVX2] = "avx2", [CPU_LEVEL_AVX512] = "avx512"};
    for (uint32_t level = CPU_LEVEL_SSE2; level < ARRAY_LEN(levels); level++)
        if (strcmp(name, levels[level]) == 0)
            return (struct bundle_target){BUNDLE_CPU, level};
    size_t digits = strncmp(name, "sm_", 3) == 0 ? strspn(name + 3, "0123456789") : 0;
    if (digits >= 2 && digits <= 3 && !name[3 + digits])
        return (struct bundle_target){BUNDLE_GPU, (uint32_t)strtoul(name + 3, NULL, 10)};
    return (struct bundle_target){strcmp(name, "opencl") == 0 ? BUNDLE_OPENCL : BUNDLE_UNKNOWN, 0};
}

bool bundle_has_magic(struct bytes bytes)
{
    size_t length = strlen(BUNDLE_MAGIC);
    return bytes.size >= length && memcmp(bytes.data, BUNDLE_MAGIC, length) == 0;
}

static uint64_t checksum_of(const void *data, size_t size)
{
    return XXH3_64bits((const char *)data + sizeof(struct header), size - sizeof(struct header));
}

static accel_status header_check(struct bytes bytes, const char *name)
{
    struct header header;
    if (!bundle_has_magic(bytes))
        return error_set(ACCEL_ERROR_BUILD, "%s is not a libaccel bundle", name);
    if (bytes.size < sizeof header)
        return error_set(ACCEL_ERROR_BUILD, "%s is cut short: it has %zu bytes", name, bytes.size);
    memcpy(&header, bytes.data, sizeof header);
    if (header.version > BUNDLE_VERSION)
        return error_set(ACCEL_ERROR_UNSUPPORTED,
                         "%s has bundle format %zu, but this libaccel reads up to %d: upgrade it",
                         name, (size_t)header.version, BUNDLE_VERSION);
    if (header.size != bytes.size)
        return error_set(ACCEL_ERROR_BUILD, "%s is %s: it has %zu bytes, and should have %zu", name,
                         bytes.size < header.size ? "cut short" : "damaged", bytes.size,
                         (size_t)header.size);
    if (!header.version ||
        header.section_size != sizeof header - offsetof(struct header, version) ||
        header.checksum != checksum_of(bytes.data, bytes.size))
        return error_set(ACCEL_ERROR_BUILD, "%s is damaged: its checksum does not match", name);
    return ACCEL_OK;
}

static bool entry_read(struct bytes rest, struct bundle_entry *entry)
{
    struct bytes target;
    uint64_t tag;
    if (!section_read(&rest, &tag, &target) || tag != 0)
        return false;
    entry->target = target.data;
    for (size_t i = 0; i < BUNDLE_VARIANTS; i++)
        if (!section_read(&rest, &tag, &entry->parts[i]) || tag != i + 1)
            return false;
    return true;
}

accel_status bundle_read(struct bytes bytes, const char *name, struct bundle *out)
{
    accel_status status = header_check(bytes, name);
    if (status != ACCEL_OK)
        return status;
    out->count = 0;
    out->language = ACCEL_LANGUAGE_OPENCL_C;
    uint64_t tag;
    for (struct bytes contents; bytes.size;) {
        if (!section_read(&bytes, &tag, &contents) ||
            (tag == TAG_ENTRY && (out->count == BUNDLE_MAX_TARGETS ||
                                  !entry_read(contents, &out->entries[out->count++]))))
            return error_set(ACCEL_ERROR_BUILD, "%s is damaged: a section is malformed", name);
        if (tag == TAG_LANGUAGE && strcmp(contents.data, cuda_name) == 0)
            out->language = ACCEL_LANGUAGE_CUDA;
    }
    return ACCEL_OK;
}

accel_status bundle_choose(const struct bundle *bundle, struct bundle_target wanted,
                           const char *name, const accel_device_info *device,
                           const struct bundle_entry **out)
{
    *out = NULL;
    uint32_t best = 0;
    for (size_t i = 0; i < bundle->count && wanted.family != BUNDLE_UNKNOWN; i++) {
        struct bundle_target target = bundle_target_named(bundle->entries[i].target);
        if (target.family == wanted.family && target.level <= wanted.level &&
            target.level >= best) {
            *out = &bundle->entries[i];
            best = target.level;
        }
    }
    if (*out)
        return ACCEL_OK;
    char *targets = NULL;
    for (size_t i = 0; i < bundle->count; i++)
        error_list_append(&targets, bundle->entries[i].target);
    error_set(ACCEL_ERROR_UNSUPPORTED, "%s has no code for %s (%s); its targets are: %s", name,
              device->name, device->architecture, targets ? targets : "none");
    free(targets);
    return ACCEL_ERROR_UNSUPPORTED;
}

void bundle_begin(struct section_writer *writer, accel_language language)
{
    const uint64_t fields[] = {BUNDLE_VERSION, 0, 0};
    uint64_t magic;
    memcpy(&magic, BUNDLE_MAGIC, sizeof magic);
    section_write(writer, magic, fields, sizeof fields);
    const char *name = language == ACCEL_LANGUAGE_CUDA ? cuda_name : opencl_name;
    section_write(writer, TAG_LANGUAGE, name, strlen(name));
}

void bundle_add(struct section_writer *writer, const struct bundle_entry *entry)
{
    size_t begun = section_begin(writer, TAG_ENTRY);
    section_write(writer, 0, entry->target, strlen(entry->target));
    for (size_t i = 0; i < BUNDLE_VARIANTS; i++)
        section_write(writer, i + 1, entry->parts[i].data, entry->parts[i].size);
    section_end(writer, begun);
}

void bundle_seal(void *data, size_t size)
{
    const uint64_t fields[] = {size, checksum_of(data, size)};
    memcpy((char *)data + offsetof(struct header, size), fields, sizeof fields);
}
