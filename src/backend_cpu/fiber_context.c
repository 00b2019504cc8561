#include "backend_cpu/fiber_context.h"

#include <stdint.h>

/* GCC has the macros, and Clang the features. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define WITH_ASAN(...) __VA_ARGS__
#else
#define WITH_ASAN(...)
#endif
#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#define WITH_TSAN(...) __VA_ARGS__
#else
#define WITH_TSAN(...)
#endif

static void begin(struct fiber_context *context)
{
    WITH_ASAN(__sanitizer_finish_switch_fiber(NULL, &context->resumer->stack,
                                              &context->resumer->stack_bytes));
    context->start(context);
}

#ifdef __x86_64__

/* swapcontext() would spend most of its time in a system call, on the signal mask. A new fiber
 * returns into begin(), with `argument` in the register of its first parameter. */
__attribute__((visibility("hidden"))) void fiber_swap_stacks(void *argument, void **from, void *to);
__asm__(".pushsection .text\n"
        ".globl fiber_swap_stacks\n"
        ".hidden fiber_swap_stacks\n"
        ".type fiber_swap_stacks, @function\n"
        "fiber_swap_stacks:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rsi)\n"
        "    mov %rdx, %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".size fiber_swap_stacks, . - fiber_swap_stacks\n"
        ".popsection\n");

static void prepare_registers(struct fiber_context *context, char *stack, size_t stack_bytes)
{
    /* Six registers, where to return, and a null return address that ends a backtrace. */
    uintptr_t *frame = (uintptr_t *)((uintptr_t)(stack + stack_bytes) & ~(uintptr_t)15) - 8;
    for (int i = 0; i < 8; i++)
        frame[i] = i == 6 ? (uintptr_t)begin : 0;
    context->stack_pointer = frame;
}

static void swap_registers(struct fiber_context *from, struct fiber_context *to)
{
    fiber_swap_stacks(to, &from->stack_pointer, to->stack_pointer);
}

#else

static void prepare_registers(struct fiber_context *context, char *stack, size_t stack_bytes)
{
    getcontext(&context->registers);
    context->registers.uc_stack = (stack_t){.ss_sp = stack, .ss_size = stack_bytes};
    makecontext(&context->registers, (void (*)(void))begin, 1, context);
}

static void swap_registers(struct fiber_context *from, struct fiber_context *to)
{
    swapcontext(&from->registers, &to->registers);
}

#endif

void fiber_context_init(struct fiber_context *context, void *stack, size_t stack_bytes,
                        void (*start)(struct fiber_context *self))
{
    *context = (struct fiber_context){.start = start, .stack = stack, .stack_bytes = stack_bytes};
    WITH_TSAN(context->thread_sanitizer_fiber = __tsan_create_fiber(0));
    prepare_registers(context, stack, stack_bytes);
}

void fiber_context_switch(struct fiber_context *from, struct fiber_context *to)
{
    WITH_ASAN(void *fake_stack = NULL; to->resumer = from;
              __sanitizer_start_switch_fiber(&fake_stack, to->stack, to->stack_bytes));
    WITH_TSAN(from->thread_sanitizer_fiber = __tsan_get_current_fiber();
              __tsan_switch_to_fiber(to->thread_sanitizer_fiber, 0));
    swap_registers(from, to);
    WITH_ASAN(__sanitizer_finish_switch_fiber(fake_stack, &from->resumer->stack,
                                              &from->resumer->stack_bytes));
}

void fiber_context_destroy(struct fiber_context *context)
{
    (void)context;
    WITH_ASAN(__asan_unpoison_memory_region(context->stack, context->stack_bytes));
    WITH_TSAN(__tsan_destroy_fiber(context->thread_sanitizer_fiber));
}
