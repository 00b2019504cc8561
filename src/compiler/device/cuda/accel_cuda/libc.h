/* The part of the C library that device code may call. */
#pragma once

extern "C" {
__device__ int printf(const char *, ...);
__device__ int vprintf(const char *, const char *);
__device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t);
__host__ int printf(const char *__restrict, ...);

/* What the C library's assert() expands to. */
__ACCEL_DEVICE void __assert_fail(const char *__text, const char *__file, unsigned __line,
                                  const char *__function)
{
    __assertfail(__text, __file, __line, __function, sizeof(char));
}

#ifdef __ACCEL_CPU__
__ACCEL_DEVICE void *malloc(size_t)
{
    void *__block;
    __accel_refuse_malloc(&__block);
    return __block;
}

/* Nothing was allocated, but every virtual destructor mentions this. */
__ACCEL_DEVICE void free(void *)
{
}
#else
__device__ void *malloc(size_t) __attribute__((nothrow, malloc));
__device__ void free(void *) __attribute__((nothrow));
#endif
}

__ACCEL_DEVICE void *memcpy(void *__to, const void *__from, size_t __size)
{
    return __builtin_memcpy(__to, __from, __size);
}

__ACCEL_DEVICE void *memset(void *__to, int __byte, size_t __size)
{
    return __builtin_memset(__to, __byte, __size);
}

__ACCEL_DEVICE long long clock64()
{
    return __nvvm_read_ptx_sreg_clock64();
}

__ACCEL_DEVICE long clock()
{
    return clock64();
}

__ACCEL_DEVICE void __trap()
{
    __builtin_trap();
}

__ACCEL_DEVICE void __brkpt()
{
    __builtin_trap();
}
