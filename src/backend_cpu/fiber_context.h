/* Switches between stacks on one thread, and tells the sanitizers. */
#ifndef ACCEL_CPU_FIBER_CONTEXT_H
#define ACCEL_CPU_FIBER_CONTEXT_H

#include <stddef.h>
#include <ucontext.h>

/* Zeroed, it stands for whatever stack the first switch away from it is made on. */
struct fiber_context {
#ifdef __x86_64__
    void *stack_pointer;
#else
    ucontext_t registers;
#endif
    void (*start)(struct fiber_context *self);
    struct fiber_context *resumer;
    const void *stack;
    size_t stack_bytes;
    void *thread_sanitizer_fiber;
};

/* The first switch to it calls `start`, which must never return. */
void fiber_context_init(struct fiber_context *context, void *stack, size_t stack_bytes,
                        void (*start)(struct fiber_context *self));
void fiber_context_switch(struct fiber_context *from, struct fiber_context *to);
void fiber_context_destroy(struct fiber_context *context);

#endif
