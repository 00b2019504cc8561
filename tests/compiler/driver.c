#include "driver.h"

#include "common/arithmetic.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void require(bool condition, const char *what)
{
    if (!condition) {
        perror(what);
        abort();
    }
}

static int file_holding(const void *data, size_t size)
{
    int file = memfd_create("test", MFD_CLOEXEC);
    require(file >= 0 && pwrite(file, data, size, 0) == (ssize_t)size, "memfd");
    return file;
}

static struct bytes ask_compiler(const struct compile_request *request)
{
    struct section_writer writer = {0};
    require(compile_request_encode(request, &writer), "encode");
    int input = file_holding(writer.data, writer.size);
    int output = file_holding("", 0);
    free(writer.data);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    char *command[] = {COMPILER_PROGRAM, "--serve", NULL};
    pid_t child;
    setenv("ACCEL_VERIFY", "1", false);
    require(posix_spawn(&child, command[0], &actions, NULL, command, environ) == 0, command[0]);
    waitpid(child, NULL, 0);
    posix_spawn_file_actions_destroy(&actions);

    off_t size = lseek(output, 0, SEEK_END);
    void *reply = malloc(size + 1);
    require(reply && pread(output, reply, size, 0) == size, "read");
    close(input);
    close(output);
    return (struct bytes){reply, size};
}

static bool fail_with(struct built *built, const char *log)
{
    built->reply.status = COMPILE_INTERNAL;
    built->reply.log = log;
    return false;
}

static bool load(struct built *built)
{
    char path[32];
    built->library_file = file_holding(built->reply.code.data, built->reply.code.size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", built->library_file);
    built->library = dlopen(path, RTLD_NOW);
    if (!built->library)
        return fail_with(built, dlerror());
    if (built->reply.variable_bytes) {
        built->variables = aligned_alloc(CPU_ALIGNMENT, built->reply.variable_bytes);
        memset(built->variables, 0, built->reply.variable_bytes);
        ((cpu_variables_initializer *)dlsym(built->library, CPU_VARIABLES_INITIALIZER))(
            built->variables);
    }
    return true;
}

bool built_compile(const struct compile_request *request, struct built *built)
{
    struct bytes encoded = ask_compiler(request);
    *built = (struct built){.encoded = (void *)encoded.data, .library_file = -1};
    if (!compile_reply_decode(encoded, &built->reply))
        return fail_with(built, "the compiler crashed");
    return built->reply.status == COMPILE_OK && (request->target.kind != TARGET_CPU || load(built));
}

void built_free(struct built *built)
{
    if (built->library)
        dlclose(built->library);
    if (built->library_file >= 0)
        close(built->library_file);
    compile_reply_free(&built->reply);
    free(built->variables);
    free(built->encoded);
}

const struct kernel_info *built_kernel(const struct built *built, const char *name)
{
    for (size_t i = 0; i < built->reply.kernel_count; i++)
        if (strcmp(built->reply.kernels[i].name, name) == 0)
            return &built->reply.kernels[i];
    return NULL;
}

const struct cpu_kernel *built_code(const struct built *built, const struct kernel_info *kernel)
{
    char symbol[256];
    snprintf(symbol, sizeof symbol, CPU_KERNEL_PREFIX "%s", kernel->symbol);
    return dlsym(built->library, symbol);
}

struct bytes text_bytes(const char *text)
{
    return (struct bytes){text, strlen(text)};
}

bool level_runs_here(enum cpu_level level)
{
#ifdef __x86_64__
    if (level == CPU_LEVEL_AVX512)
        return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl");
    return level != CPU_LEVEL_AVX2 ||
           (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
#else
    return level == CPU_LEVEL_HOST;
#endif
}

struct guarded guarded_create(size_t size, bool against_start)
{
    size_t page = sysconf(_SC_PAGESIZE);
    size_t usable = round_up(size, page);
    char *mapping = mmap(NULL, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(mapping != MAP_FAILED && mprotect(mapping + page, usable, PROT_READ | PROT_WRITE) == 0,
            "mmap");
    return (struct guarded){mapping + page + (against_start ? 0 : usable - size), mapping,
                            usable + 2 * page};
}

void guarded_free(struct guarded memory)
{
    munmap(memory.mapping, memory.mapping_bytes);
}

/* What a kernel must not rely on is not left zero. */
static struct guarded dirty_memory(size_t size)
{
    struct guarded memory = guarded_create(round_up(size, CPU_ALIGNMENT), false);
    memset(memory.data, 0xa5, size);
    return memory;
}

/* Returns the size of all local memory. */
static uint64_t pack_arguments(const struct kernel_info *kernel, const struct run *run, char *block)
{
    uint64_t local_bytes = kernel->local_bytes;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const struct parameter_info *parameter = &kernel->parameters[i];
        bool is_local = parameter->kind == PARAMETER_LOCAL;
        memcpy(block + parameter->offset, is_local ? &local_bytes : run->arguments[i],
               parameter->size);
        if (is_local)
            local_bytes += round_up(*(const uint64_t *)run->arguments[i], CPU_ALIGNMENT);
    }
    return local_bytes;
}

const char *built_run(const struct built *built, const struct kernel_info *kernel,
                      const struct run *run)
{
    static struct service_worker state;
    if (!state.worker.services)
        service_worker_init(&state);
    struct cpu_launch launch = {
        .dims = larger(run->dims, 1), .streaming = run->streaming, .variables = built->variables};
    uint64_t group_count = 1;
    for (int d = 0; d < 3; d++) {
        launch.global_size[d] = larger(run->items[d], 1);
        launch.global_offset[d] = run->offset[d];
        launch.group_size[d] = larger(run->group[d], 1);
        group_count *= launch.group_count[d] =
            divide_up(launch.global_size[d], launch.group_size[d]);
    }

    const struct cpu_kernel *code = built_code(built, kernel);
    const struct cpu_candidate *candidate = &code->candidates[run->candidate];
    struct guarded block = dirty_memory(kernel->argument_bytes);
    struct guarded local = dirty_memory(pack_arguments(kernel, run, block.data));
    struct guarded scratch = dirty_memory(candidate->scratch_bytes);
    state.faulted = false;
    state.worker.arguments = block.data;
    state.worker.local = local.data;
    state.worker.scratch = scratch.data;
    /* With one worker, each buffer is a private copy already. */
    state.worker.private_reductions =
        run->private_reductions ? (1U << code->reduction_count) - 1 : 0;
    uint64_t step = run->groups_per_call ? run->groups_per_call : group_count;
    for (uint64_t first = 0; first < group_count; first += step)
        candidate->entry(&launch, &state.worker, first, smaller(first + step, group_count));
    guarded_free(block);
    guarded_free(local);
    guarded_free(scratch);
    return state.faulted ? state.fault : NULL;
}
