/* Asks libaccel's compiler for RV32IM code linked with the firmware, and reads the ELF file that
 * comes back. The core has checked that the file is the one that the linker wrote. */
#include "backend.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* For a work-item's spills and calls, beyond its arrays. */
enum { FRAME_BYTES = 1024 };

static char script[PATH_MAX], archive[PATH_MAX], identity[64];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the lists of functions */

accel_status program_start(void)
{
    Dl_info module;
    dladdr(&loader, &module);
    int folder = (int)(strrchr(module.dli_fname, '/') - module.dli_fname);
    snprintf(script, sizeof script, "%.*s/firmware/rv32.ld", folder, module.dli_fname);
    snprintf(archive, sizeof archive, "%.*s/firmware/firmware.a", folder, module.dli_fname);
    struct stat file;
    if (stat(archive, &file) != 0)
        return host->fail(ACCEL_ERROR_NOT_FOUND, "%s: %s", archive, strerror(errno));
    snprintf(identity, sizeof identity, "%ld.%ld", file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    return ACCEL_OK;
}

static void target(void *device, accel_backend_target *out)
{
    /* libgcc has the soft float, and it and the firmware call each other. */
    static const char *const linker[] = {LINKER, "-melf32lriscv", "-T",
                                         script, "--start-group", archive,
                                         LIBGCC, "--end-group",   NULL};
    (void)device;
    *out = (accel_backend_target){.kind = "riscv32-unknown-elf",
                                  .processor = "generic-rv32",
                                  .features = "+m",
                                  .linker = linker,
                                  .identity = identity};
}

/* The core does not align an image, so its records are copied out. */
#define RECORD(type, elf, offset) (*(type *)memcpy(&(type){0}, (elf) + (offset), sizeof(type)))

static Elf32_Shdr section(const unsigned char *elf, size_t index)
{
    return RECORD(Elf32_Shdr, elf, RECORD(Elf32_Ehdr, elf, 0).e_shoff + index * sizeof(Elf32_Shdr));
}

static Elf32_Shdr first_section(const unsigned char *elf, uint32_t type)
{
    size_t index = 0;
    while (section(elf, index).sh_type != type)
        index++;
    return section(elf, index);
}

/* 0 if there is no such kernel. */
static uint32_t kernel_address(const unsigned char *elf, const char *wanted)
{
    Elf32_Shdr table = first_section(elf, SHT_SYMTAB);
    const char *names = (const char *)elf + section(elf, table.sh_link).sh_offset;
    size_t length = strlen(wanted);
    for (size_t offset = 0; offset < table.sh_size; offset += sizeof(Elf32_Sym)) {
        Elf32_Sym symbol = RECORD(Elf32_Sym, elf, table.sh_offset + offset);
        const char *name = names + symbol.st_name;
        if (strncmp(name, wanted, length) == 0 && strcmp(name + length, ACCEL_ITEM_SUFFIX) == 0)
            return symbol.st_value;
    }
    return 0;
}

static accel_status load(void *device, const accel_backend_image *image, void **module)
{
    static atomic_uint_least64_t serial;
    (void)device;
    if (image->variable_bytes)
        return host->fail(ACCEL_ERROR_UNSUPPORTED, "rv32 has no writable program variables");
    struct program *program = malloc(sizeof *program);
    if (!program)
        return fail_for_memory();
    Elf32_Shdr text = first_section(image->code, SHT_PROGBITS);
    *program = (struct program){++serial, image->code, (const char *)image->code + text.sh_offset,
                                .size = text.sh_size};
    *module = program;
    return ACCEL_OK;
}

static void unload(void *module)
{
    struct program *program = module;
    for (struct function *function; (function = program->functions); free(function))
        program->functions = function->next;
    free(program);
}

/* A group's stacks must all fit in one core at once. */
static void limit_group(const struct program *program, accel_kernel_info *info)
{
    size_t room = CORE_BYTES - FIRMWARE_BYTES - MAX_LOCAL_BYTES - align_up(program->size) -
                  sizeof(struct launch) - align_up(ACCEL_MAX_ARGUMENT_BYTES);
    size_t items = room / (info->private_bytes + FRAME_BYTES);
    if (info->observes_groups && items < info->max_group_items)
        info->max_group_items = items;
}

static accel_status find_function(void *module, const char *symbol, accel_backend_kernel *kernel)
{
    struct program *program = module;
    uint32_t address = kernel_address(program->elf, symbol);
    if (!address)
        return host->fail(ACCEL_ERROR_INTERNAL, "the program has no code for '%s'", symbol);
    struct function *function = malloc(sizeof *function);
    if (!function)
        return fail_for_memory();
    pthread_mutex_lock(&lock);
    *function = (struct function){program, address, program->functions};
    program->functions = function;
    pthread_mutex_unlock(&lock);
    kernel->function = function;
    kernel->local_base = align_up(kernel->info.local_bytes);
    limit_group(program, &kernel->info);
    return ACCEL_OK;
}

const accel_backend_loader loader = {
    .target = target, .load = load, .unload = unload, .function = find_function};

const char *program_string(const void *handle, uint64_t address)
{
    const struct program *program = handle;
    uint64_t offset = address - CORE_BASE;
    bool found =
        offset < program->size && memchr(program->code + offset, 0, program->size - offset);
    return found ? program->code + offset : "(not a constant string)";
}
