/**
 * What the code that libaccel's compiler makes for an LLVM triple expects of a device's firmware.
 * Each record has the same layout on the host and on a 32-bit or 64-bit device.
 *
 * A kernel is a function of one work-item, exported under its symbol followed by ACCEL_ITEM_SUFFIX.
 * The firmware calls it for each work-item that is in the range.
 */
#ifndef ACCEL_FIRMWARE_H
#define ACCEL_FIRMWARE_H

#include <stdalign.h>
#include <stdint.h>

#define ACCEL_ITEM_SUFFIX ".item"

/** Of accel_worker.arguments and accel_worker.local. */
enum { ACCEL_FIRMWARE_ALIGNMENT = 128 };

/** As in accel_backend_launch. */
typedef struct accel_grid {
    uint64_t items[3];
    uint64_t offset[3];
    uint64_t groups[3];
    uint64_t group[3];
    uint64_t dims;
    uint64_t reserved[2];
} accel_grid;

typedef struct accel_services accel_services;

/** What the work-items of a group share. */
typedef struct accel_worker {
    alignas(8) const void *arguments; /**< accel_backend_launch.arguments. */
    alignas(8) void *local;           /**< The kernel's static local memory, then the dynamic. */
    uint64_t reserved[2];
    alignas(8) const accel_services *services;
} accel_worker;

typedef struct accel_item {
    alignas(8) const accel_grid *grid;
    alignas(8) accel_worker *worker;
    uint64_t group_id[3];
    uint64_t local_id[3];
    /** A function that was not inlined faults if its frame is below this. May be NULL. */
    alignas(8) const void *stack_limit;
} accel_item;

typedef void accel_item_function(const accel_item *item);

struct accel_services {
    /** `arguments` holds the promoted values, each at its natural alignment, or is NULL. */
    alignas(8) int32_t (*print)(accel_worker *worker, const char *format, const void *arguments);
    /** Fails the launch. `detail` may be NULL. If it returns, the work-item ends. */
    alignas(8) void (*fault)(accel_worker *worker, const char *file, uint32_t line,
                             const char *what, const char *detail);
    uint64_t reserved_first;
    /** Waits until each work-item of the group is at a barrier or has returned. */
    alignas(8) void (*barrier)(accel_worker *worker);
    /** Comes before a volatile access, for a device whose work-items run in lockstep. */
    alignas(8) uint32_t (*converge)(accel_worker *worker, uint32_t site);
    /** Comes before a read that may be waiting for a store. It may let other work-items run. */
    alignas(8) void (*poll)(accel_worker *worker);
    uint64_t reserved_second;
    /** Ends the work-item from any depth of calls. Comes only after a `fault` that returned. */
    alignas(8) void (*leave)(accel_worker *worker);
};

#endif
