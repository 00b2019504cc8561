/* Drives accel-compiler and its cpu code directly, with no library in between. So a test chooses
 * the level, the facts, the candidate and where each buffer lies. */
#ifndef ACCEL_TESTS_COMPILER_DRIVER_H
#define ACCEL_TESTS_COMPILER_DRIVER_H

#include "backend_cpu/services.h"
#include "common/protocol.h"

struct built {
    struct compile_reply reply;
    void *encoded; /* what the reply points into */
    /* For cpu code: */
    void *library;
    int library_file;
    void *variables;
};

/* Compiles with the IR verified after each stage, and loads cpu code. On false, a compiler that
 * crashed included, the reply has a status and a log. Either way built_free() must follow. */
bool built_compile(const struct compile_request *request, struct built *built);
void built_free(struct built *built);

/* NULL if there is no such kernel. */
const struct kernel_info *built_kernel(const struct built *built, const char *name);
const struct cpu_kernel *built_code(const struct built *built, const struct kernel_info *kernel);

struct bytes text_bytes(const char *text);
bool level_runs_here(enum cpu_level level);

/* Memory with an unreadable page on each side, and hard against one of them. */
struct guarded {
    void *data;
    void *mapping;
    size_t mapping_bytes;
};
struct guarded guarded_create(size_t size, bool against_start);
void guarded_free(struct guarded memory);

/* Sizes that are left zero are 1. */
struct run {
    uint64_t items[3];
    uint64_t group[3];
    uint64_t offset[3];
    unsigned dims;
    /* Where each parameter's value is. A local pointer's is its size, as a uint64_t. */
    const void *const *arguments;
    unsigned candidate;
    uint64_t groups_per_call; /* default: all */
    bool streaming;
    bool private_reductions;
};

/* Runs on the calling thread. Returns the fault's message, valid until the next run, or NULL. */
const char *built_run(const struct built *built, const struct kernel_info *kernel,
                      const struct run *run);

#endif
