/* Queues a kernel and, when its turn comes, runs its groups one by one. */
#include "launch.h"

#include "backend_cpu/backend.h"
#include "backend_cpu/launch.h"
#include "backend_cpu/module.h"
#include "run.h"

enum { MOST_STEPS_IN_VAIN = 1 << 22 };

static const uint64_t item_limit = UINT64_C(1) << 31;

static _Atomic(struct fibers *) kept_fibers;

void launch_free_stacks(void)
{
    fibers_destroy(atomic_exchange(&kept_fibers, NULL));
}

void run_stop_item(struct run *run)
{
    run->broken = true;
    fibers_leave(&run->services.worker);
    __builtin_unreachable();
}

void *run_require(struct run *run, void *memory)
{
    if (memory)
        return memory;
    run->out_of_memory = run->findings.cut_short = true;
    run_stop_item(run);
}

void *run_grow(struct run *run, void *array, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? run_require(run, reallocarray(array, larger(2 * count, 1), size)) : array;
}

void run_count_step(struct run *run)
{
    if (run->findings.count && ++run->steps_in_vain > MOST_STEPS_IN_VAIN)
        run->findings.cut_short = true;
    if (run->findings.cut_short)
        run_stop_item(run);
}

void run_locate_group(const struct run *run, uint64_t group, uint64_t id[3], uint64_t extent[3])
{
    const struct cpu_launch *range = &run->launch->range;
    for (int d = 0; d < 3; group /= range->group_count[d++]) {
        id[d] = group % range->group_count[d];
        extent[d] =
            smaller(range->group_size[d], range->global_size[d] - id[d] * range->group_size[d]);
    }
}

static uint64_t volume(const uint64_t size[3])
{
    return size[0] * size[1] * size[2];
}

static void run_groups(struct run *run)
{
    const struct launch *launch = run->launch;
    struct contents *local = &run->local_contents;
    for (; run->group < volume(launch->range.group_count); run->group++) {
        uint64_t id[3], extent[3];
        run_locate_group(run, run->group, id, extent);
        run->item_count = (uint32_t)volume(extent);
        run->group_start = run->barrier_time = ++run->now;
        run->arrived = 0;
        memset(run->items, 0, run->item_count * sizeof *run->items);
        memset(local->base, 0, local->size);
        memset(local->defined, 0, bits_bytes(local->size));
        launch->code->candidates[0].entry(&launch->range, &run->services.worker, run->group,
                                          run->group + 1);
        if (run->services.faulted || run->findings.cut_short)
            return;
    }
}

static void leave_footprints(struct run *run)
{
    for (struct region *region = run->regions; region; region = region->next)
        for (enum touch touch = 0; touch < TOUCH_COUNT; touch++)
            if (region->footprints[touch].bits &&
                !trail_add(&region->block->trail, &run->launch->step, &region->touchers[touch],
                           &region->footprints[touch], &run->findings))
                run->out_of_memory = true;
}

static void run_with_hooks(struct run *run)
{
    service_worker_init(&run->services);
    struct cpu_worker *worker = &run->services.worker;
    const struct check_services services = {
        .cpu = *worker->services,
        .declare = hook_declare,
        .begin = hook_begin,
        .remember = hook_remember,
        .recall = hook_recall,
        .access = hook_access,
        .copy = hook_copy,
        .fill = hook_fill,
        .use = hook_use,
        .fence = hook_fence,
        .barrier = hook_barrier,
        .warp = hook_warp,
    };
    *worker = (struct cpu_worker){.arguments = run->launch->arguments,
                                  .local = run->local_contents.base,
                                  .services = &services.cpu};
    run->services.fibers = atomic_exchange(&kept_fibers, NULL);
    run_groups(run);
    fibers_destroy(atomic_exchange(&kept_fibers, run->services.fibers));
    worker->services = NULL;
    leave_footprints(run);
}

static struct run *run_create(const struct launch *launch)
{
    struct run *run = calloc(1, sizeof *run);
    if (!run)
        return NULL;
    size_t size = launch->kernel->local_base + launch->dynamic_local_bytes;
    run->launch = launch;
    run->local_contents = (struct contents){
        aligned_alloc(CPU_ALIGNMENT, round_up(size + 1, CPU_ALIGNMENT)), size, bits_create(size)};
    run->local = (struct region){.contents = &run->local_contents, .may_race = true};
    run->out_of_memory = !run->local_contents.base || !run->local_contents.defined;
    return run;
}

static void run_destroy(struct run *run)
{
    if (!run)
        return;
    objects_free(run);
    for (size_t i = 0; i < run->group_count; i++)
        free(run->groups[i].released_by_item);
    free(run->groups);
    free(run->local_contents.base);
    free(run->local_contents.defined);
    free(run);
}

static void run_launch(struct step *step)
{
    const struct launch *launch = (struct launch *)step;
    struct queue *queue = step->stream->queue;
    const char *name = launch->kernel->info.name;
    struct run *run = run_create(launch);
    if (run && !run->out_of_memory) {
        run_with_hooks(run);
        /* The queue keeps the first failure. */
        findings_report(&run->findings, queue, name);
        if (run->services.faulted)
            queue_fail(queue, ACCEL_ERROR_KERNEL, "kernel '%s' failed: %s", name,
                       run->services.fault);
    }
    if (!run || run->out_of_memory)
        queue_fail(queue, ACCEL_ERROR_OUT_OF_MEMORY, "no room to check kernel '%s'", name);
    run_destroy(run);
}

static void describe(struct launch *launch, const accel_backend_launch *request)
{
    const accel_backend_kernel *kernel = request->kernel;
    const struct function *function = request->function;
    launch->code = function->kernel;
    launch->kernel = kernel;
    launch->range = cpu_range_of(request);
    launch->dynamic_local_bytes = request->local_bytes;
    if (kernel->argument_bytes)
        memcpy(launch->arguments, request->arguments, kernel->argument_bytes);
    for (size_t i = 0; i < kernel->info.parameter_count; i++) {
        const accel_parameter_info *parameter = &kernel->parameters[i];
        const accel_backend_binding *given = &request->bindings[i];
        launch->bindings[i] = (struct binding){0};
        if (parameter->kind == ACCEL_PARAMETER_BUFFER || parameter->kind == ACCEL_PARAMETER_LOCAL)
            launch->bindings[i] = (struct binding){given->memory ? given->memory->handle : NULL,
                                                   given->size, parameter->written};
    }
}

accel_status checked_launch(void *stream, const accel_backend_launch *request)
{
    const accel_backend_kernel *kernel = request->kernel;
    size_t items = request->items[0] * request->items[1] * request->items[2];
    if (items > item_limit)
        return cpu_core->fail(ACCEL_ERROR_OUT_OF_RANGE,
                              "kernel '%s' has %zu work-items, over the limit of 2^31 on check",
                              kernel->info.name, items);
    size_t head_bytes =
        round_up(sizeof(struct launch) + kernel->info.parameter_count * sizeof(struct binding),
                 CPU_ALIGNMENT);
    order_begin(stream);
    struct launch *launch = step_prepare(stream, run_launch, head_bytes + kernel->argument_bytes);
    if (launch) {
        launch->arguments = (char *)launch + head_bytes;
        describe(launch, request);
        step_submit(&launch->step, false);
    }
    order_end();
    return launch ? ACCEL_OK : cpu_no_memory();
}
