/* A kernel built again from its program's IR, with other facts about its launches. */
#ifndef ACCEL_CORE_VARIANT_H
#define ACCEL_CORE_VARIANT_H

#include "compiled_module.h"

#include <pthread.h>
#include <stdatomic.h>

/* The kernel as first built: for buffers that are apart and of modest size. */
struct general_kernel {
    accel_backend_kernel described;
    const struct compiled_module *module;
    const char *symbol;
};

struct variant {
    struct compiled_module module;
    accel_backend_kernel described;
};

/* Neither function needs `facts->kernel` to be set. */
accel_status variant_build(const struct general_kernel *kernel, const struct compile_facts *facts,
                           int cancel, struct variant *out);
bool variant_is_cached(const struct general_kernel *kernel, const struct compile_facts *facts);

/* Does nothing to a variant that is zeroed, or that failed to build. */
void variant_destroy(struct variant *variant);

/* The variants that a launch cannot do without, indexed by `overlap + 2 * large`. */
struct needed_variants {
    pthread_mutex_t lock;
    _Atomic(struct variant *) built[4];
};

/* Sets launch->function to code that is right for the launch, building it if need be. */
accel_status variant_choose_needed(const struct general_kernel *kernel,
                                   struct needed_variants *needed, accel_backend_launch *launch);

void needed_variants_destroy(struct needed_variants *needed);

static inline size_t launch_group_items(const accel_backend_launch *launch)
{
    return launch->group[0] * launch->group[1] * launch->group[2];
}

#endif
