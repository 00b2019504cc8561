/* Runs a kernel on the engine, and explains what went wrong. */
#include "backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct job {
    const struct program *program;
    const char *name;
    uint32_t groups;
    uint32_t address; /* of the launch, in a core */
    uint32_t local;
    size_t size; /* of the launch and its arguments */
    unsigned char launch[];
};

accel_status job_create(const accel_backend_launch *work, struct job **out)
{
    const accel_backend_kernel *kernel = work->kernel;
    const struct function *function = work->function;
    /* The dispatcher and the firmware count in words. */
    if (work->items[0] * work->items[1] * work->items[2] > INT32_MAX)
        return host->fail(ACCEL_ERROR_OUT_OF_RANGE,
                          "cannot launch %s: the range reaches rv32's limit of 2^31 work-items",
                          kernel->info.name);
    size_t size = sizeof(struct launch) + kernel->argument_bytes;
    struct job *job = *out = malloc(sizeof *job + size);
    if (!job)
        return fail_for_memory();
    *job = (struct job){function->program, kernel->info.name,
                        .groups = work->groups[0] * work->groups[1] * work->groups[2],
                        .address = CORE_BASE + align_up(function->program->size), .size = size};
    job->local = job->address + align_up(size);

    struct launch launch = {.grid.dims = work->dims,
                            .function = function->address,
                            .local = job->local,
                            .has_barriers = kernel->info.observes_groups};
    launch.local_end = launch.local + kernel->local_base + work->local_bytes;
    for (int d = 0; d < 3; d++) {
        launch.grid.items[d] = work->items[d];
        launch.grid.offset[d] = work->offset[d];
        launch.grid.groups[d] = work->groups[d];
        launch.grid.group[d] = work->group[d];
    }
    memcpy(job->launch, &launch, sizeof launch);
    if (kernel->argument_bytes)
        memcpy(job->launch + sizeof launch, work->arguments, kernel->argument_bytes);
    return ACCEL_OK;
}

static void explain(const struct job *job, const struct outcome *outcome,
                    const struct mailbox *mailbox, char message[MESSAGE_BYTES])
{
    static const char *const causes[] = {
        [FAULT_ILLEGAL] = "illegal instruction",
        [FAULT_FETCH] = "a jump out of the program",
        [FAULT_MISALIGNED] = "a misaligned access to",
        [FAULT_ACCESS] = "an access outside memory, or a store to a constant, at",
        [FAULT_STACK] = "a work-item's stack overflowed",
        [FAULT_BREAK] = "a breakpoint",
    };
    enum fault fault = outcome->fault;
    if (fault == FAULT_BREAK && mailbox->head.what) {
        snprintf(message, MESSAGE_BYTES, "kernel '%s' failed on rv32: %s:%u: %s", job->name,
                 program_string(job->program, mailbox->head.file), mailbox->head.line,
                 program_string(job->program, mailbox->head.what));
    } else if (fault) {
        char detail[16] = "";
        if (fault == FAULT_ILLEGAL || fault == FAULT_MISALIGNED || fault == FAULT_ACCESS)
            snprintf(detail, sizeof detail, " 0x%08x", outcome->detail);
        snprintf(message, MESSAGE_BYTES, "kernel '%s' failed on rv32: %s%s (core %u, pc 0x%08x)",
                 job->name, causes[fault], detail, outcome->core, outcome->pc);
    } else if (outcome->timed_out) {
        snprintf(message, MESSAGE_BYTES,
                 "kernel '%s' did not end within rv32's limit of %u cycles, which "
                 "ACCEL_RV32_CYCLE_LIMIT sets",
                 job->name, engine.cycle_limit);
    } else if (mailbox->head.print_count > MAX_PRINTS) {
        snprintf(message, MESSAGE_BYTES,
                 "kernel '%s' called printf %u times, over rv32's limit of %d in one launch",
                 job->name, mailbox->head.print_count, MAX_PRINTS);
    }
}

uint64_t job_run(const struct job *job, char message[MESSAGE_BYTES])
{
    const struct program *program = job->program;
    struct mailbox *mailbox = (void *)(engine.memory + MAILBOX_OFFSET);
    memset(&mailbox->head, 0, sizeof mailbox->head);
    uint64_t cycles = driver_load(engine.board, job->address, job->launch, job->size);
    if (engine.resident != program->serial)
        cycles += driver_load(engine.board, CORE_BASE, program->code, program->size);
    engine.resident = program->serial;

    struct outcome outcome =
        driver_run(engine.board,
                   &(struct run){.cores = job->groups < engine.cores ? job->groups : engine.cores,
                                 .groups = job->groups,
                                 .read_only_end = job->local,
                                 .cycle_limit = engine.cycle_limit});
    for (uint32_t i = 0; i < mailbox->head.print_count && i < MAX_PRINTS; i++) {
        struct print *print = &mailbox->prints[i];
        /* A core may have been stopped before it wrote its record. */
        if (print->format)
            host->print(program_string(program, print->format), print->arguments,
                        sizeof print->arguments, program_string, program);
        print->format = 0;
    }
    explain(job, &outcome, mailbox, message);
    return cycles + outcome.cycles;
}
