#include "driver.h"
#include "random.h"

#include "common/util.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEP_SECONDS = 120 }; /* after which a build or a run counts as hung */

/* In the order of the kernels' parameters. */
static const struct buffer_kind {
    const char *name;
    size_t bytes_per_item, fixed_bytes;
    bool holds_floats;
} buffer_kinds[] = {
    {"in", 4, 0, false},        {"wide", 16, 0, false},    {"bytes", 1, 0, false},
    {"reals", 16, 0, true},     {"table", 0, 1024, false}, {"words", 16, 0, false},
    {"twin", 16, 0, false},     {"floats", 16, 0, true},   {"chars", 4, 0, false},
    {"packed", 16, 0, false},   {"board", 4, 0, false},    {"sums", 0, 64, false},
    {"extremes", 0, 64, false}, {"single", 0, 16, false},
};
enum { WORDS = 5, TWIN = 6, BUFFER_COUNT = ARRAY_LEN(buffer_kinds) };

/* The integer parameters, which follow the buffers. */
enum { W, H, TOTAL, A, B, BIG, INTEGER_COUNT };

struct data {
    struct guarded buffers[BUFFER_COUNT];
    size_t sizes[BUFFER_COUNT];
};

/* One kernel in one build. */
struct check {
    const struct random_kernel *kernel;
    char name[32];
    const char *build;
    bool overlap_and_large;
    uint64_t integers[INTEGER_COUNT];
    uint64_t random;
    struct outcome *outcome;
};

static void PRINTF_LIKE(2) begin_step(struct outcome *outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->doing, sizeof outcome->doing, format, arguments);
    va_end(arguments);
    alarm(STEP_SECONDS);
}

static _Noreturn void PRINTF_LIKE(3)
    conclude(struct outcome *outcome, enum verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->detail, sizeof outcome->detail, format, arguments);
    va_end(arguments);
    outcome->verdict = verdict;
    _exit(EXIT_SUCCESS);
}

static uint32_t random_word(uint64_t *random, bool is_float)
{
    static const float odd_floats[] = {0.0F, -0.0F, 1.0F, INFINITY, NAN, 3e9F, -3e9F, 1e-40F};
    static const uint32_t odd_words[] = {0, 1, 2, 7, 0x80000000, 0xffffffff};
    uint32_t word = (uint32_t)random_next(random);
    if (!is_float)
        return word % 8 ? (uint32_t)random_next(random) : RANDOM_PICK(random, odd_words);
    float value = word % 64 ? (float)(int32_t)word * 0x1p-28F : RANDOM_PICK(random, odd_floats);
    memcpy(&word, &value, sizeof word);
    return word;
}

static struct data data_create(const struct check *check, bool against_start)
{
    struct data data;
    uint64_t random = check->kernel->seed;
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        const struct buffer_kind *kind = &buffer_kinds[i];
        size_t size = data.sizes[i] =
            kind->fixed_bytes + kind->bytes_per_item * check->integers[TOTAL];
        data.buffers[i] = guarded_create(size, against_start);
        for (size_t at = 0; at < size; at += 4) {
            uint32_t word = random_word(&random, kind->holds_floats);
            memcpy((char *)data.buffers[i].data + at, &word, size - at < 4 ? size - at : 4);
        }
    }
    return data;
}

static void data_free(struct data *data)
{
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        guarded_free(data->buffers[i]);
}

static struct data run_once(struct check *check, const struct built *built, struct run run,
                            const char *path)
{
    static const struct {
        uint32_t key;
        int16_t parts[4];
        float weight;
    } given = {0x9e3779b9, {-1, 2, -300, 4000}, 1.5F};
    const struct random_kernel *kernel = check->kernel;
    struct data data = data_create(check, random_below(&check->random, 4) == 0);
    const void *arguments[BUFFER_COUNT + INTEGER_COUNT + 3];
    size_t count = 0;
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        arguments[count++] = &data.buffers[i == TWIN && check->overlap_and_large ? WORDS : i].data;
    for (size_t i = 0; i < INTEGER_COUNT; i++)
        arguments[count++] = &check->integers[i];
    uint64_t local_bytes =
        sizeof(uint16_t) * kernel->group[0] * kernel->group[1] * kernel->group[2];
    arguments[count++] = &(const float){0.75F};
    arguments[count++] = &given;
    arguments[count++] = &local_bytes;

    run.arguments = arguments;
    run.dims = kernel->dims;
    for (int d = 0; d < 3; d++) {
        run.items[d] = kernel->items[d];
        run.offset[d] = kernel->offset[d];
    }
    /* So that the ids pass 2^31 or 2^32 within the range. */
    if (check->overlap_and_large && kernel->has_offset)
        run.offset[0] = (UINT64_C(1) << (31 + kernel->offset[0] % 2)) - kernel->items[0] / 2;
    begin_step(check->outcome,
               "%s, %s build, %s candidate %u, groups of %" PRIu64 ",%" PRIu64 ",%" PRIu64
               ", a=%d b=%#x%s%s",
               check->name, check->build, path, run.candidate, run.group[0], run.group[1],
               run.group[2], (int)check->integers[A], (unsigned)check->integers[B],
               run.streaming ? ", streaming" : "",
               run.private_reductions ? ", private reductions" : "");
    const char *fault = built_run(built, built_kernel(built, check->name), &run);
    if (fault)
        conclude(check->outcome, CRASHED, "%s", fault);
    check->outcome->runs++;
    return data;
}

static bool is_nan(uint32_t word)
{
    return (word & 0x7fffffff) > 0x7f800000;
}

static void require_equal(const struct check *check, const struct data *expected,
                          const struct data *actual)
{
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        for (size_t at = 0, size = expected->sizes[i]; at < size; at += 4) {
            uint32_t want = 0;
            uint32_t got = 0;
            memcpy(&want, (char *)expected->buffers[i].data + at, size - at < 4 ? size - at : 4);
            memcpy(&got, (char *)actual->buffers[i].data + at, size - at < 4 ? size - at : 4);
            if (want != got && !(buffer_kinds[i].holds_floats && is_nan(want) && is_nan(got)))
                conclude(check->outcome, DIFFERED,
                         "word %zu of '%s' is %#x, and %#x on the reference path", at / 4,
                         buffer_kinds[i].name, got, want);
        }
    }
}

/* Runs each candidate in the kernel's own groups and, where it cannot tell, in others too. */
static void check_candidates(struct check *check, const struct built *reference,
                             const struct built *built)
{
    const struct kernel_info *info = built_kernel(built, check->name);
    const struct cpu_kernel *code = built_code(built, info);
    const uint32_t *group = check->kernel->group;
    struct data expected = run_once(
        check, reference, (struct run){.group = {group[0], group[1], group[2]}}, "reference");
    for (unsigned i = 0; i < code->candidate_count; i++) {
        for (int shape = 0; shape < (info->observes_groups ? 1 : 3); shape++) {
            struct run run = {.candidate = i, .groups_per_call = random_below(&check->random, 4)};
            run.streaming = random_below(&check->random, 2);
            run.private_reductions = random_below(&check->random, 2);
            for (unsigned d = 0; d < 3; d++)
                run.group[d] = shape == 0 || d >= check->kernel->dims ? group[d]
                               : shape == 1                           ? code->candidates[i].tile[d]
                                            : 1 + random_below(&check->random, d ? 9 : 150);
            struct data actual = run_once(check, built, run, "vector");
            require_equal(check, &expected, &actual);
            data_free(&actual);
        }
    }
    data_free(&expected);
}

static struct check check_create(const struct random_kernel *kernel, struct outcome *outcome)
{
    static const uint32_t awkward[] = {0,          1,          3,          16,        1000,
                                       0x7ffffff8, 0xfffffff0, 0xffffffff, 0x12345679};
    struct check check = {
        .kernel = kernel, .build = "first", .random = ~kernel->seed, .outcome = outcome};
    snprintf(check.name, sizeof check.name, "k%" PRIu64, kernel->seed);
    check.integers[W] = kernel->size[0];
    check.integers[H] = kernel->size[1];
    check.integers[TOTAL] = (uint64_t)kernel->size[0] * kernel->size[1] * kernel->size[2];
    check.integers[A] = (uint64_t)random_below(&check.random, 12) - 3;
    check.integers[B] = RANDOM_PICK(&check.random, awkward);
    check.integers[BIG] = random_next(&check.random);
    return check;
}

static void check_variant(struct check *check, struct compile_request request,
                          const struct built *reference)
{
    struct built variant;
    begin_step(check->outcome, "%s, %s build, compiling", check->name, check->build);
    if (!built_compile(&request, &variant))
        conclude(check->outcome, BUILD_FAILED, "%s", variant.reply.log);
    check_candidates(check, reference, &variant);
    built_free(&variant);
}

static void check_variants(struct check *check, struct compile_target target,
                           const struct built *reference, const struct built *first)
{
    struct known_argument known[INTEGER_COUNT];
    struct compile_request request = {.ir = first->reply.ir, .target = target};
    request.facts =
        (struct compile_facts){.kernel = check->name, .explore = true, .arguments = known};
    for (size_t i = 0; i < INTEGER_COUNT; i++)
        if (random_below(&check->random, 4))
            known[request.facts.argument_count++] =
                (struct known_argument){BUFFER_COUNT + i, check->integers[i]};
    if (built_kernel(first, check->name)->observes_groups)
        memcpy(request.facts.group_size, check->kernel->group, sizeof request.facts.group_size);
    check->build = "specialized";
    check_variant(check, request, reference);

    if (!check->kernel->has_offset && !strstr(check->kernel->source, "twin"))
        return;
    request.facts = (struct compile_facts){.kernel = check->name, .overlap = true, .large = true};
    check->build = "overlap and large";
    check->overlap_and_large = true;
    check_variant(check, request, reference);
}

static _Noreturn void compare_in_child(const struct random_kernel *kernels, size_t count,
                                       struct trial trial, struct outcome *outcome)
{
    char *source;
    size_t size;
    FILE *out = open_memstream(&source, &size);
    fputs(random_prelude, out);
    for (size_t i = 0; i < count; i++)
        fputs(kernels[i].source, out);
    fclose(out);

    /* The oracle assumes nothing and is not optimized. */
    struct built reference, first;
    struct compile_request request = {
        .source = {source, size},
        .options = "-w -cl-opt-disable",
        .target = {.cpu_level = trial.level, .reference = true},
        .facts = {.overlap = true, .large = true},
    };
    begin_step(outcome, "compiling for the reference path");
    if (!built_compile(&request, &reference))
        conclude(outcome, reference.reply.status == COMPILE_ERROR ? INVALID_SOURCE : BUILD_FAILED,
                 "%s", reference.reply.log);
    request = (struct compile_request){
        .source = {source, size}, .options = "-w", .target.cpu_level = trial.level};
    begin_step(outcome, "first build, compiling");
    if (!built_compile(&request, &first))
        conclude(outcome, BUILD_FAILED, "%s", first.reply.log);

    for (size_t i = 0; i < count; i++) {
        struct check check = check_create(&kernels[i], outcome);
        const struct kernel_info *info = built_kernel(&first, check.name);
        size_t used = strlen(outcome->detail);
        if (info->path == PATH_VECTOR)
            outcome->vector_kernels++;
        else
            snprintf(outcome->detail + used, sizeof outcome->detail - used, "%s: %s\n", check.name,
                     info->path_reason);
        check_candidates(&check, &reference, &first);
        if (kernels[i].seed % trial.variant_period == 0)
            check_variants(&check, request.target, &reference, &first);
    }
    outcome->verdict = AGREED;
    _exit(EXIT_SUCCESS);
}

struct outcome compare_paths(const struct random_kernel *kernels, size_t count, struct trial trial)
{
    struct outcome *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return (struct outcome){.verdict = CRASHED, .detail = "out of memory"};
    shared->verdict = CRASHED;
    pid_t child = fork();
    if (child == 0) {
        setpgid(0, 0);
        compare_in_child(kernels, count, trial, shared);
    }
    int status = 0;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status)) {
        kill(-child, SIGKILL); /* a compiler that hangs */
        snprintf(shared->detail, sizeof shared->detail, "%s", strsignal(WTERMSIG(status)));
    }
    struct outcome outcome = *shared;
    munmap(shared, sizeof *shared);
    return outcome;
}
