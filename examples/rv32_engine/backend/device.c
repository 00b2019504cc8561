/* The module's entry, and its one device. */
#include "backend.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { DEFAULT_CYCLE_LIMIT = 100 * 1000 * 1000, MAX_GROUP_ITEMS = 256 };

const accel_backend_host *host;
struct engine engine = {.cores = CORES, .cycle_limit = DEFAULT_CYCLE_LIMIT};

static accel_backend_device description = {
    .info =
        {
            .name = "rv32",
            .model = "RV32IM engine, simulated by Verilator",
            .vendor = "libaccel",
            .driver_version = VERSION,
            .architecture = "rv32im",
            .kind = ACCEL_DEVICE_SIMULATED,
            .features = ACCEL_FEATURE_OPENCL_C | ACCEL_FEATURE_DOUBLE | ACCEL_FEATURE_ATOMICS_64,
            .clock_mhz = CLOCK_MHZ,
            .lanes = 1,
            .memory_bytes = MAILBOX_OFFSET,
            .max_buffer_bytes = MAILBOX_OFFSET,
            .max_local_bytes = MAX_LOCAL_BYTES,
            .max_private_bytes = CORE_BYTES / 4,
            .max_group_items = MAX_GROUP_ITEMS,
            .max_group = {MAX_GROUP_ITEMS, MAX_GROUP_ITEMS, MAX_GROUP_ITEMS},
            .view_alignment = ACCEL_FIRMWARE_ALIGNMENT,
        },
    .rank = ACCEL_RANK_NEVER,
    /* A core runs one work-item at a time, so small groups only spread the work better. */
    .preferred_group_items = 16,
};

static int best_rank(void)
{
    return ACCEL_RANK_NEVER;
}

static accel_status read_setting(const char *name, uint32_t most, uint32_t *value)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return ACCEL_OK;
    char *end;
    long long number = strtoll(text, &end, 10);
    if (*end || number < 1 || number > most)
        return host->fail(ACCEL_ERROR_INVALID_ARGUMENT,
                          "%s is '%s', but must be a whole number from 1 to %u", name, text, most);
    *value = (uint32_t)number;
    return ACCEL_OK;
}

static accel_status start(const accel_backend_device **devices, size_t *count)
{
    accel_status status = read_setting("ACCEL_RV32_CORES", CORES, &engine.cores);
    if (status == ACCEL_OK)
        status = read_setting("ACCEL_RV32_CYCLE_LIMIT", UINT32_MAX, &engine.cycle_limit);
    if (status == ACCEL_OK)
        status = program_start();
    description.info.compute_units = engine.cores;
    *devices = &description;
    *count = 1;
    return status;
}

static void power_off(void)
{
    if (engine.board)
        board_destroy(engine.board);
    munmap(engine.memory, GLOBAL_BYTES);
}

static accel_status open_device(size_t index, void **device)
{
    (void)index;
    engine.memory =
        mmap(NULL, GLOBAL_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (engine.memory == MAP_FAILED)
        return fail_for_memory();
    engine.resident = 0;
    engine.board = board_create(engine.memory);
    accel_status status = engine.board ? queue_start() : fail_for_memory();
    if (status != ACCEL_OK)
        power_off();
    *device = &engine;
    return status;
}

static void close_device(void *device)
{
    (void)device;
    queue_stop();
    power_off();
}

const accel_backend *accel_backend_entry(const accel_backend_host *given)
{
    static accel_backend backend = {.abi = ACCEL_BACKEND_ABI,
                                    .best_rank = best_rank,
                                    .start = start,
                                    .open = open_device,
                                    .close = close_device};
    host = given;
    backend.memory = memory_ops;
    backend.stream = stream_ops;
    backend.event = event_ops;
    backend.loader = loader;
    return &backend;
}
