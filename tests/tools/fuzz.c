#include "fuzz.h"

#include "cli/npy.h"
#include "core/bundle_format.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BUNDLE_HEADER_BYTES = 48, CHECKSUM_SECTION_BYTES = 32 };

static void *copy_of(const void *data, size_t size)
{
    void *copy = malloc(size);
    assert(copy);
    return memcpy(copy, data, size);
}

static bool read_reply(struct bytes stored)
{
    if (stored.size < CHECKSUM_SECTION_BYTES)
        return false;
    char *copy = copy_of(stored.data, stored.size);
    uint64_t checksum = XXH3_64bits(copy, stored.size - CHECKSUM_SECTION_BYTES);
    memcpy(copy + stored.size - CHECKSUM_SECTION_BYTES / 2, &checksum, sizeof checksum);
    struct compile_reply reply;
    bool valid = compile_reply_decode((struct bytes){copy, stored.size}, &reply);
    for (size_t i = 0; i < reply.kernel_count; i++)
        assert(strlen(reply.kernels[i].name) + strlen(reply.kernels[i].symbol) < stored.size);
    compile_reply_free(&reply);
    free(copy);
    return valid;
}

bool fuzz_bundle(const uint8_t *data, size_t size)
{
    static const accel_device_info device = {.name = "device", .architecture = "any"};
    static const char *const targets[] = {"avx2", "sm_90"};
    void *copy = copy_of(data, size);
    if (size >= BUNDLE_HEADER_BYTES)
        bundle_seal(copy, size);
    struct bundle bundle;
    bool read = bundle_read((struct bytes){copy, size}, "input", &bundle) == ACCEL_OK, valid = read;
    assert(read || strncmp(accel_last_error(), "input ", 6) == 0);
    for (size_t i = 0; read && i < sizeof targets / sizeof *targets; i++) {
        const struct bundle_entry *entry;
        valid &= bundle_choose(&bundle, bundle_target_named(targets[i]), "input", &device,
                               &entry) == ACCEL_OK;
        for (size_t j = 0; entry && j < BUNDLE_VARIANTS; j++)
            valid &= read_reply(entry->parts[j]);
    }
    free(copy);
    return valid;
}

static bool npy_from_memory(const void *data, size_t size, struct array *out)
{
    struct npy_error error = {""};
    FILE *file = fmemopen((void *)data, size, "rb");
    assert(file);
    bool valid = npy_read(file, out, &error);
    fclose(file);
    assert(valid ? array_bytes(out) <= size : error.text[0] && !out->data);
    return valid;
}

/* What is read must survive being written and read again. */
bool fuzz_npy(const uint8_t *data, size_t size)
{
    struct array first, second;
    if (!npy_from_memory(data, size, &first))
        return false;
    char *written;
    FILE *file = open_memstream(&written, &size);
    assert(file);
    npy_write(file, &first);
    fclose(file);
    if (npy_from_memory(written, size, &second))
        assert(second.type == first.type && second.count == first.count &&
               memcmp(first.data, second.data, array_bytes(&first)) == 0);
    else
        assert(first.shape.dims == MAX_DIMENSIONS);
    free(written);
    free(first.data);
    free(second.data);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size)
        (data[0] == (uint8_t)BUNDLE_MAGIC[0] ? fuzz_bundle : fuzz_npy)(data, size);
    return 0;
}
