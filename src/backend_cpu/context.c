#include "context.h"

#include "common/arithmetic.h"
#include "common/cpu_abi.h"

#include <pthread.h>
#include <stdlib.h>

/* A larger workspace than this is given back as soon as a launch needs much less. */
enum { KEPT_WORKSPACE_BYTES = 8 << 20, SMALLEST_WORKSPACE_BYTES = 4096 };

static _Thread_local struct {
    uintptr_t stack_bottom, stack_top;
    struct workspace *workspace;
} context;

bool stack_is_ample(void)
{
    pthread_attr_t attributes;
    if (!context.stack_top && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *bottom;
        size_t size;
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
        context.stack_bottom = (uintptr_t)bottom;
        context.stack_top = context.stack_bottom + size;
    }
    /* A coroutine runs outside its thread's stack, on one of unknown size. */
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here < context.stack_top && here >= context.stack_bottom + KERNEL_STACK_BYTES;
}

#if defined(__x86_64__)
/* Kernels never use the x87 unit, whose state is what makes fegetenv() cost more than a launch. */
arithmetic_mode arithmetic_mode_reset(void)
{
    enum { DEFAULT_MXCSR = 0x1f80, EXCEPTION_FLAGS = 0x3f };
    unsigned mode = __builtin_ia32_stmxcsr();
    if ((mode & ~(unsigned)EXCEPTION_FLAGS) != DEFAULT_MXCSR)
        __builtin_ia32_ldmxcsr(DEFAULT_MXCSR);
    return mode;
}

void arithmetic_mode_restore(arithmetic_mode mode)
{
    if (__builtin_ia32_stmxcsr() != mode)
        __builtin_ia32_ldmxcsr(mode);
}
#else
arithmetic_mode arithmetic_mode_reset(void)
{
    fenv_t mode;
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);
    return mode;
}

void arithmetic_mode_restore(arithmetic_mode mode)
{
    fesetenv(&mode);
}
#endif

static pthread_key_t workspace_key;

static void workspace_destroy(void *value)
{
    struct workspace *workspace = value;
    service_worker_destroy(&workspace->services);
    free(workspace->memory);
    free(workspace);
    context.workspace = NULL;
}

static void create_workspace_key(void)
{
    pthread_key_create(&workspace_key, workspace_destroy);
}

static struct workspace *workspace_create(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_workspace_key);
    struct workspace *workspace = calloc(1, sizeof *workspace);
    if (workspace) {
        service_worker_init(&workspace->services);
        pthread_setspecific(workspace_key, workspace);
    }
    return workspace;
}

struct workspace *workspace_get(size_t size)
{
    if (!context.workspace && !(context.workspace = workspace_create()))
        return NULL;
    struct workspace *workspace = context.workspace;
    size = round_up(larger(size, 1), SMALLEST_WORKSPACE_BYTES);
    if (size > workspace->size || workspace->size > larger(4 * size, KEPT_WORKSPACE_BYTES)) {
        free(workspace->memory);
        workspace->memory = aligned_alloc(CPU_ALIGNMENT, size);
        workspace->size = workspace->memory ? size : 0;
    }
    return workspace->memory ? workspace : NULL;
}
