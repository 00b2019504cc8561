/* What the cpu back end and the code that the compiler makes for it agree on. */
#ifndef ACCEL_CPU_ABI_H
#define ACCEL_CPU_ABI_H

#include <stdint.h>

enum {
    CPU_MAX_GROUP_ITEMS = 1024,
    CPU_MAX_CANDIDATES = 6,
    CPU_MAX_REDUCTIONS = 8,
    /* Of buffers that the back end allocates, and of `local` and `scratch`. */
    CPU_ALIGNMENT = 128,
};

/* One launch, shared by all of its workers. Unused dimensions have size 1 and offset 0. */
struct cpu_launch {
    uint64_t global_size[3];
    uint64_t global_offset[3];
    /* Rounded up: where the kernel cannot observe its groups, the last may be cut short. */
    uint64_t group_count[3];
    uint64_t group_size[3];
    uint64_t dims;
    uint64_t streaming; /* nonzero if the launch's buffers are too large to stay in cache */
    void *variables;    /* the program's own variables */
};

struct cpu_services;

/* One thread's share of a launch. */
struct cpu_worker {
    /* Laid out as the kernel's signature says. A local pointer is a 64-bit offset into `local`. */
    const void *arguments;
    void *local;   /* static local memory, then the dynamic */
    void *scratch; /* cpu_candidate.scratch_bytes of it; the contents do not matter */
    /* Bit n: the buffer of reductions[n] in `arguments` is a copy that only this worker sees. */
    uint64_t private_reductions;
    const struct cpu_services *services;
};

/* Runs the groups from `first` up to `end`, counted with dimension 0 varying fastest. */
typedef void cpu_entry(const struct cpu_launch *launch, struct cpu_worker *worker, uint64_t first,
                       uint64_t end);

/* One of several equivalent ways to run a kernel. */
struct cpu_candidate {
    cpu_entry *entry;
    uint64_t scratch_bytes;
    /* Where the kernel cannot observe its groups, any group size gives the same result, even one
     * past CPU_MAX_GROUP_ITEMS. The best is `tile`; if that must shrink to feed every worker, it
     * should stay a multiple of `wave`, the work-items that run together. */
    uint32_t tile[3];
    uint32_t wave[3];
};

enum cpu_reduction_operation {
    CPU_REDUCE_ADD,
    CPU_REDUCE_AND,
    CPU_REDUCE_OR,
    CPU_REDUCE_XOR,
    CPU_REDUCE_MIN,
    CPU_REDUCE_MAX,
    CPU_REDUCE_UNSIGNED_MIN,
    CPU_REDUCE_UNSIGNED_MAX,
};

/* A buffer that the kernel touches only with one integer atomic whose result it ignores. A worker
 * may be given a copy filled with the operation's identity, to be merged atomically afterwards. */
struct cpu_reduction {
    uint32_t argument_offset;
    uint16_t element_bytes;
    uint16_t operation;
};

/* Exported for each kernel, under CPU_KERNEL_PREFIX followed by the kernel's symbol. */
struct cpu_kernel {
    uint32_t candidate_count; /* the first is the compiler's best guess */
    uint32_t reduction_count;
    struct cpu_candidate candidates[CPU_MAX_CANDIDATES];
    struct cpu_reduction reductions[CPU_MAX_REDUCTIONS];
};

#define CPU_KERNEL_PREFIX "accel_kernel."

#endif
