/* A CPU driver keeps a whole group's private arrays on a worker's stack, reports no size for them,
 * and crashes when they do not fit. Its workers take the process's default stack size, so that is
 * raised while the driver starts them. Untouched stack costs no memory. */
#ifndef ACCEL_OPENCL_STACKS_H
#define ACCEL_OPENCL_STACKS_H

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DRIVER_STACK_BYTES = 512 << 20 };

static inline size_t default_stack_bytes(void)
{
    pthread_attr_t attributes;
    size_t size;
    pthread_getattr_default_np(&attributes);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return size;
}

static inline void default_stack_set(size_t size)
{
    pthread_attr_t attributes;
    pthread_getattr_default_np(&attributes);
    pthread_attr_setstacksize(&attributes, size);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

/* Returns the size to put back. Stays well inside any limit on address space. */
static inline size_t default_stack_raise(void)
{
    size_t before = default_stack_bytes();
    for (size_t size = DRIVER_STACK_BYTES; size > before; size /= 2) {
        size_t total = 4 * size * (size_t)sysconf(_SC_NPROCESSORS_ONLN);
        void *probe = mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (probe != MAP_FAILED) {
            munmap(probe, total);
            default_stack_set(size);
            break;
        }
    }
    return before;
}

#endif
