#include "variant.h"

#include "common/util.h"
#include "error.h"
#include "trace.h"

#include <stdlib.h>
#include <string.h>

static struct compile_request request_for(const struct general_kernel *kernel,
                                          const struct compile_facts *facts)
{
    struct compile_request request = {.ir = kernel->module->compilation.reply.ir,
                                      .target = kernel->module->destination->target,
                                      .facts = *facts};
    request.facts.kernel = kernel->symbol;
    return request;
}

bool variant_is_cached(const struct general_kernel *kernel, const struct compile_facts *facts)
{
    const struct compile_request request = request_for(kernel, facts);
    return compile_is_cached(&request, kernel->module->destination->wanted.identity);
}

/* A launch's arguments are packed for the general kernel, so the variant must agree with it. */
static accel_status find_kernel(const struct general_kernel *kernel, struct variant *variant)
{
    const struct compile_reply *reply = &variant->module.compilation.reply;
    for (size_t i = 0; i < reply->kernel_count; i++) {
        if (strcmp(reply->kernels[i].symbol, kernel->symbol) != 0)
            continue;
        accel_status status =
            compiled_module_kernel(&variant->module, &reply->kernels[i], &variant->described);
        if (status != ACCEL_OK ||
            (variant->described.argument_bytes == kernel->described.argument_bytes &&
             variant->described.local_base <= kernel->described.local_base))
            return status;
    }
    return error_set(ACCEL_ERROR_INTERNAL, "a variant of kernel '%s' does not match it",
                     kernel->described.info.name);
}

accel_status variant_build(const struct general_kernel *kernel, const struct compile_facts *facts,
                           int cancel, struct variant *out)
{
    const struct destination *destination = kernel->module->destination;
    const struct compile_request request = request_for(kernel, facts);
    uint64_t start = clock_now();
    *out = (struct variant){0};
    const struct bytes bundled = kernel->module->bundled[facts->overlap + 2 * facts->large];
    accel_status status = bundled.data ? compilation_copy(bundled, &out->module.compilation)
                                       : compile(&request, destination->wanted.identity, cancel,
                                                 &out->module.compilation);
    if (status == ACCEL_OK)
        status = compiled_module_load(&out->module, destination, kernel->module->variable_owner);
    if (status == ACCEL_OK)
        status = find_kernel(kernel, out);
    if (status != ACCEL_OK)
        variant_destroy(out);
    trace_build(destination->device->info, kernel->described.info.name, start);
    return status;
}

void variant_destroy(struct variant *variant)
{
    compiled_module_kernel_free(&variant->described);
    compiled_module_unload(&variant->module);
}

static const char *need_of(const accel_backend_launch *launch)
{
    return launch->overlap ? "buffers that overlap" : "sizes of 2^31 and over";
}

static accel_status build_needed(const struct general_kernel *kernel,
                                 const accel_backend_launch *launch, _Atomic(struct variant *) *out)
{
    struct variant *variant = malloc(sizeof *variant);
    if (!variant)
        return error_no_memory();
    const struct compile_facts facts = {.overlap = launch->overlap, .large = launch->large};
    accel_status status = variant_build(kernel, &facts, NO_CANCEL, variant);
    if (status == ACCEL_OK) {
        *out = variant;
        return ACCEL_OK;
    }
    free(variant);
    return error_set(status, "cannot build kernel '%s' for %s: %s", kernel->described.info.name,
                     need_of(launch), accel_last_error());
}

accel_status variant_choose_needed(const struct general_kernel *kernel,
                                   struct needed_variants *needed, accel_backend_launch *launch)
{
    _Atomic(struct variant *) *slot = &needed->built[launch->overlap + 2 * launch->large];
    if (slot == needed->built)
        return ACCEL_OK;
    if (!*slot) {
        pthread_mutex_lock(&needed->lock);
        accel_status status = *slot ? ACCEL_OK : build_needed(kernel, launch, slot);
        pthread_mutex_unlock(&needed->lock);
        if (status != ACCEL_OK)
            return status;
    }
    const accel_backend_kernel *variant = &(*slot)->described;
    if (launch_group_items(launch) > variant->info.max_group_items)
        return error_set(ACCEL_ERROR_OUT_OF_RANGE,
                         "with %s, kernel '%s' allows groups of %zu work-items, not %zu",
                         need_of(launch), variant->info.name, variant->info.max_group_items,
                         launch_group_items(launch));
    launch->function = variant->function;
    return ACCEL_OK;
}

void needed_variants_destroy(struct needed_variants *needed)
{
    for (size_t i = 0; i < ARRAY_LEN(needed->built); i++) {
        if (needed->built[i])
            variant_destroy(needed->built[i]);
        free(needed->built[i]);
    }
}
