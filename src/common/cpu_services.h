/* What compiled cpu code may ask of the back end, through cpu_worker.services. */
#ifndef ACCEL_CPU_SERVICES_H
#define ACCEL_CPU_SERVICES_H

#include "common/cpu_abi.h"

enum { CPU_WARP_SIZE = 32, CPU_MAX_PRIVATE_BYTES = 512 * 1024 };

/* Set in the site of a volatile store: a warp that stores is not merely spinning. */
enum { CPU_SITE_STORES = 1 };

/* Exported if compile_reply.variable_bytes is not zero. It gives the variables their first values,
 * in zeroed memory aligned to CPU_ALIGNMENT. They may point into the shared object. */
typedef void cpu_variables_initializer(void *variables);
#define CPU_VARIABLES_INITIALIZER "accel_initialize_variables"

/* One work-item on the reference path. */
struct cpu_item {
    const struct cpu_launch *launch;
    struct cpu_worker *worker;
    uint64_t group_id[3];
    uint64_t local_id[3];
    const void *stack_limit; /* a function whose frame lies below this must not go on */
};

typedef void cpu_item_function(const struct cpu_item *item);

/* The NVVM warp intrinsics, on the reference path. */
enum cpu_warp_operation {
    CPU_WARP_SHUFFLE_INDEX,
    CPU_WARP_SHUFFLE_UP,
    CPU_WARP_SHUFFLE_DOWN,
    CPU_WARP_SHUFFLE_XOR,
    CPU_WARP_BALLOT,
    CPU_WARP_MATCH_ANY,
    CPU_WARP_SYNC,
};

struct cpu_services {
    /* As CUDA's vprintf: `arguments` holds the promoted values, each at its natural alignment. */
    int32_t (*print)(struct cpu_worker *worker, const char *format, const void *arguments);
    /* Fails the launch with "file:line: what", or "file:line: what: detail". It returns. */
    void (*fault)(struct cpu_worker *worker, const char *file, uint32_t line, const char *what,
                  const char *detail);

    /* Calls `function` for each work-item of some groups, with `stack_bytes` for its frames. */
    void (*run_items)(const struct cpu_launch *launch, struct cpu_worker *worker, uint64_t first,
                      uint64_t end, cpu_item_function *function, uint64_t stack_bytes);

    /* The rest are for a work-item inside run_items. */

    /* Waits until each work-item of the group is at a barrier or has returned. */
    void (*barrier)(struct cpu_worker *worker);
    /* Waits until no lane of the warp can run and none waits at an earlier `site`. Returns the
     * lanes that go on from this site together. */
    uint32_t (*converge)(struct cpu_worker *worker, uint32_t site);
    /* Comes before a read that may be waiting for a store, and now and then lets the others run. */
    void (*poll)(struct cpu_worker *worker);
    /* `lane` and `clamp` are a shuffle's last two operands. */
    uint32_t (*warp)(struct cpu_worker *worker, uint32_t operation, uint32_t mask, uint64_t value,
                     uint32_t lane, uint32_t clamp);
    /* Ends the work-item from any depth of calls. */
    void (*leave)(struct cpu_worker *worker);
};

#endif
