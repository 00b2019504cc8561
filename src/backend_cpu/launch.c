/* Queues a kernel and, when its turn comes, chooses how to run it and runs it. */
#include "launch.h"

#include "backend.h"
#include "common/arithmetic.h"
#include "context.h"
#include "module.h"
#include "queue.h"
#include "reduction.h"
#include "shape.h"

#include <string.h>

enum {
    GRAIN_NS = 1000, /* work enough to hide the cost of taking it */
    FEWEST_TAKES_PER_CORE = 2,
    /* A launch that is expected to be brief starts with this fraction of its groups, and is shared
     * after all if they alone take too long. */
    PROBE_DIVISOR = 8,
    MOST_PRIVATE_COPY_BYTES = 16 << 20,
    /* A private copy must stand against this much work for each of its elements. */
    ITEMS_PER_COPIED_ELEMENT = 2,
    NS_PER_COPIED_ELEMENT = 8,
};

struct launch {
    struct command command;
    struct function *function;
    struct cpu_launch range;
    uint64_t items;
    bool may_regroup, in_order;
    size_t local_bytes, argument_bytes;
    char *arguments;
    size_t reduction_bytes[]; /* for each of the kernel's; zero where a copy would be wrong */
};

/* A launch while it runs. A thread's workspace holds its local memory, the scratch memory, and if
 * there are private copies, its own arguments and then the copies. */
struct run {
    const struct launch *launch;
    struct queue *queue;
    cpu_entry *entry, *leader;
    uint64_t give_up_at; /* when `leader` takes over from `entry`, or zero */
    size_t scratch_at, arguments_at, copy_at[CPU_MAX_REDUCTIONS], workspace_bytes;
    uint64_t copied; /* a bit for each reduction */
    atomic_bool failed;
    const struct workspace *lead;
    SEPARATE uint64_t lead_groups, lead_ns;
};

static void *reduction_buffer(const struct launch *launch, unsigned index)
{
    void *buffer;
    memcpy(&buffer, launch->arguments + launch->function->kernel->reductions[index].argument_offset,
           sizeof buffer);
    return buffer;
}

static void start_copies(const struct run *run, char *memory)
{
    const struct launch *launch = run->launch;
    char *arguments = memcpy(memory + run->arguments_at, launch->arguments, launch->argument_bytes);
    for (uint64_t rest = run->copied; rest; rest &= rest - 1) {
        unsigned i = (unsigned)__builtin_ctzll(rest);
        const struct cpu_reduction *reduction = &launch->function->kernel->reductions[i];
        void *copy = memory + run->copy_at[i];
        reduction_start(reduction, copy, launch->reduction_bytes[i]);
        memcpy(arguments + reduction->argument_offset, &copy, sizeof copy);
    }
}

static void merge_copies(const struct run *run, const char *memory)
{
    const struct launch *launch = run->launch;
    for (uint64_t rest = run->copied; rest; rest &= rest - 1) {
        unsigned i = (unsigned)__builtin_ctzll(rest);
        reduction_merge(&launch->function->kernel->reductions[i], reduction_buffer(launch, i),
                        memory + run->copy_at[i], launch->reduction_bytes[i]);
    }
}

static void worker_start(const struct run *run, struct workspace *workspace)
{
    struct cpu_worker *worker = &workspace->services.worker;
    worker->local = workspace->memory;
    worker->scratch = workspace->memory + run->scratch_at;
    worker->arguments =
        run->copied ? workspace->memory + run->arguments_at : run->launch->arguments;
    worker->private_reductions = run->copied;
    if (run->copied)
        start_copies(run, workspace->memory);
}

static void run_groups(struct run *run, struct workspace *workspace, uint64_t first, uint64_t end)
{
    struct service_worker *services = &workspace->services;
    if (atomic_load_explicit(&run->failed, memory_order_relaxed))
        return;
    bool given_up = run->give_up_at && clock_now() > run->give_up_at;
    (given_up ? run->leader : run->entry)(&run->launch->range, &services->worker, first, end);
    if (services->faulted) {
        services->faulted = false;
        run->failed = true;
        queue_fail(run->queue, ACCEL_ERROR_KERNEL, "kernel '%s' failed: %s",
                   run->launch->function->name, services->fault);
    }
}

static void work(const struct job *job, struct share *share)
{
    struct run *run = job->data;
    struct workspace *workspace = workspace_get(run->workspace_bytes);
    uint64_t first, end, groups = 0;
    if (!workspace || !share_next(share, &first, &end))
        return;
    uint64_t start = workspace == run->lead ? clock_now() : 0;
    worker_start(run, workspace);
    do {
        run_groups(run, workspace, first, end);
        groups += end - first;
    } while (share_next(share, &first, &end));
    merge_copies(run, workspace->memory);
    if (workspace == run->lead) {
        run->lead_groups += groups;
        run->lead_ns += clock_now() - start;
    }
}

/* Returns how many groups are done. `now` is the time, before and after. */
static uint64_t run_alone(struct run *run, struct workspace *workspace, uint64_t groups,
                          uint64_t limit_ns, uint64_t *now)
{
    uint64_t start = *now, done = divide_up(groups, PROBE_DIVISOR);
    worker_start(run, workspace);
    run_groups(run, workspace, 0, done);
    if (done < groups && (clock_now() - start) * groups / done < limit_ns * 3 / 2) {
        run_groups(run, workspace, done, groups);
        done = groups;
    }
    merge_copies(run, workspace->memory);
    *now = clock_now();
    run->lead_groups = done;
    run->lead_ns = *now - start;
    return done;
}

static size_t reserve(struct run *run, size_t bytes)
{
    size_t at = run->workspace_bytes;
    run->workspace_bytes += round_up(bytes, CPU_ALIGNMENT);
    return at;
}

static void plan_workspace(struct run *run, const struct advice *advice)
{
    const struct launch *launch = run->launch;
    const struct cpu_kernel *kernel = launch->function->kernel;
    reserve(run, launch->local_bytes);
    run->scratch_at = reserve(run, larger(kernel->candidates[advice->candidate].scratch_bytes,
                                          kernel->candidates[advice->leader].scratch_bytes));
    run->arguments_at = reserve(run, launch->argument_bytes);
    for (unsigned i = 0; i < kernel->reduction_count; i++) {
        size_t bytes = launch->reduction_bytes[i];
        double ns = advice->item_ns * (double)launch->items;
        uint64_t affordable = larger(launch->items / ITEMS_PER_COPIED_ELEMENT,
                                     (uint64_t)(ns / NS_PER_COPIED_ELEMENT));
        if (bytes && bytes <= MOST_PRIVATE_COPY_BYTES &&
            bytes / kernel->reductions[i].element_bytes * cpu_host.cores <= affordable) {
            run->copied |= 1u << i;
            run->copy_at[i] = reserve(run, bytes);
        }
    }
}

static uint64_t volume(const uint64_t size[3])
{
    return size[0] * size[1] * size[2];
}

static uint64_t choose_grain(const struct cpu_launch *range, double item_ns)
{
    double group_ns = item_ns * (double)volume(range->group_size);
    uint64_t most = volume(range->group_count) / cpu_host.cores / FEWEST_TAKES_PER_CORE;
    return group_ns > 0 ? smaller((uint64_t)(GRAIN_NS / group_ns), most) : 1;
}

static void run_launch(struct command *command, struct queue *queue)
{
    struct launch *launch = (struct launch *)command;
    struct function *function = launch->function;
    unsigned candidate_count = function->kernel->candidate_count;
    const struct advice advice = history_advise(&function->history, candidate_count, launch->items);
    const struct cpu_candidate *candidate = &function->kernel->candidates[advice.candidate];
    if (launch->may_regroup)
        shape_choose(&launch->range, candidate, cpu_host.cores);

    struct run run = {.launch = launch,
                      .queue = queue,
                      .entry = candidate->entry,
                      .leader = function->kernel->candidates[advice.leader].entry};
    plan_workspace(&run, &advice);
    struct workspace *workspace = workspace_get(run.workspace_bytes);
    if (!workspace) {
        queue_fail(queue, ACCEL_ERROR_OUT_OF_MEMORY,
                   "no room for the %zu bytes that a thread needs to run kernel '%s'",
                   run.workspace_bytes, function->name);
        return;
    }
    run.lead = workspace;

    uint64_t groups = volume(launch->range.group_count), start = clock_now(), now = start;
    run.give_up_at = advice.give_up_ns ? start + advice.give_up_ns : 0;
    uint64_t done = advice.alone_ns ? run_alone(&run, workspace, groups, advice.alone_ns, &now) : 0;
    if (done < groups) {
        queue_run_job(queue, &(struct job){.work = work,
                                           .data = &run,
                                           .first = done,
                                           .end = groups,
                                           .in_order = launch->in_order,
                                           .grain = choose_grain(&launch->range, advice.item_ns)});
        now = clock_now();
    }
    const struct outcome outcome = {now - start, run.lead_ns,
                                    run.lead_groups * volume(launch->range.group_size)};
    if (!run.failed)
        history_record(&function->history, candidate_count, launch->items, &advice, &outcome);
}

/* The size of the buffer that a reduction goes to, if a private copy of it would be right. */
static size_t copyable_bytes(const accel_backend_launch *request,
                             const struct cpu_reduction *reduction)
{
    const accel_backend_kernel *kernel = request->kernel;
    for (size_t i = 0; i < kernel->info.parameter_count && !request->overlap; i++) {
        const accel_backend_binding *binding = &request->bindings[i];
        if (kernel->parameters[i].kind == ACCEL_PARAMETER_BUFFER &&
            kernel->parameters[i].offset == reduction->argument_offset && binding->memory &&
            reduction_is_supported(reduction, binding->memory->address + binding->offset))
            return binding->size;
    }
    return 0;
}

struct cpu_launch cpu_range_of(const accel_backend_launch *request)
{
    struct cpu_launch range = {
        .dims = request->dims,
        .streaming = request->buffer_bytes > cpu_host.cache_bytes,
        .variables = ((const struct function *)request->function)->variables,
    };
    for (int d = 0; d < 3; d++) {
        range.global_size[d] = request->items[d];
        range.global_offset[d] = request->offset[d];
        range.group_size[d] = request->group[d];
        range.group_count[d] = request->groups[d];
    }
    return range;
}

accel_status launch_submit(void *stream, const accel_backend_launch *request)
{
    struct function *function = request->function;
    const struct cpu_kernel *kernel = function->kernel;
    size_t argument_bytes = request->kernel->argument_bytes;
    size_t head_bytes =
        round_up(sizeof(struct launch) + kernel->reduction_count * sizeof(size_t), CPU_ALIGNMENT);
    struct launch *launch = queue_prepare(stream, run_launch, head_bytes + argument_bytes);
    if (!launch)
        return cpu_no_memory();
    *launch = (struct launch){
        .command = launch->command,
        .function = function,
        .range = cpu_range_of(request),
        .may_regroup = !request->kernel->info.observes_groups,
        /* GPUs start groups in order, and a kernel that spins may count on that. */
        .in_order = request->kernel->info.path == ACCEL_PATH_REFERENCE,
        .local_bytes = request->kernel->local_base + request->local_bytes,
        .argument_bytes = argument_bytes,
        .arguments = (char *)launch + head_bytes,
    };
    launch->items = volume(launch->range.global_size);
    if (argument_bytes)
        memcpy(launch->arguments, request->arguments, argument_bytes);
    for (unsigned i = 0; i < kernel->reduction_count; i++)
        launch->reduction_bytes[i] = copyable_bytes(request, &kernel->reductions[i]);
    queue_submit(stream, &launch->command,
                 history_expects_brief(&function->history, launch->items));
    return ACCEL_OK;
}
