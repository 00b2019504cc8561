/* What the check device and the code that the compiler instruments for it agree on. */
#ifndef ACCEL_CHECK_ABI_H
#define ACCEL_CHECK_ABI_H

#include "common/cpu_services.h"

enum check_flag {
    /* Of an access. */
    CHECK_READS = 1 << 0,
    CHECK_WRITES = 1 << 1,
    CHECK_ATOMIC = 1 << 2,
    CHECK_VOLATILE = 1 << 3,
    CHECK_UPDATES = 1 << 4, /* an atomic or volatile write that depends on the old value */
    CHECK_ASSIGNS = 1 << 5, /* the source stores a number here; it is no part of a struct's copy */
    /* Of an object. */
    CHECK_PRIVATE = 1 << 6,
    CHECK_LOCAL = 1 << 7,
    CHECK_CONSTANT = 1 << 8,
    CHECK_PARAMETER = 1 << 9,
    CHECK_DYNAMIC = 1 << 10, /* extern __shared__ */
    /* Of a use. */
    CHECK_BRANCH = 1 << 11,
    CHECK_ADDRESS = 1 << 12,
    /* Of a fence. */
    CHECK_WITHIN_GROUP = 1 << 13,
    /* Of any site. */
    CHECK_CUDA = 1 << 14,
};

/* A constant that describes one instruction, or one object. */
struct check_site {
    const char *file;
    const char *name; /* of an object or a variable */
    /* For a CUDA kernel's barrier or warp operation, a bit for each block that comes after it and
     * cannot lead back. Otherwise NULL. */
    const uint8_t *later;
    uint64_t size;
    uint32_t line;
    uint32_t flags;
    uint32_t unit;     /* an access's alignment; the size of an object's elements */
    uint32_t position; /* a kernel's blocks count from 1, a helper's are 0; a parameter's index */
};

/* The back end's record of a buffer, array or variable. NULL where the compiler lost track. */
struct check_object;

/* Where an uninitialized value came from; 0 for none. The compiler makes one from the address of a
 * variable's site, and the back end makes the others. */
typedef uint64_t check_origin;

/* Each hook comes before the operation that it describes, and does not return if that is bad. A
 * value's shadow has its size, and a bit set for each that is uninitialized. */
struct check_services {
    struct cpu_services cpu;

    struct check_object *(*declare)(struct cpu_worker *worker, const struct check_site *site,
                                    void *base);
    /* The array's lifetime begins. */
    void (*begin)(struct cpu_worker *worker, struct check_object *object);
    /* A pointer goes where the compiler cannot follow it, and one comes from there. */
    void (*remember)(struct cpu_worker *worker, const void *pointer, struct check_object *object);
    struct check_object *(*recall)(struct cpu_worker *worker, const void *pointer);

    /* `exchange` holds a shadow, which counts only with an origin, and then the value to store. An
     * atomic has none. */
    check_origin (*access)(struct cpu_worker *worker, const struct check_site *site,
                           struct check_object *object, const char *address, uint8_t *exchange,
                           check_origin stored);
    /* The read's site follows `sites`, which is the write's. */
    void (*copy)(struct cpu_worker *worker, const struct check_site *sites,
                 struct check_object *to_object, const char *to, struct check_object *from_object,
                 const char *from, uint64_t size);
    void (*fill)(struct cpu_worker *worker, const struct check_site *site,
                 struct check_object *object, const char *address, uint32_t byte, uint64_t size);
    void (*use)(struct cpu_worker *worker, const struct check_site *site, check_origin origin);

    void (*fence)(struct cpu_worker *worker, const struct check_site *site);
    /* This one takes the barrier's place. */
    void (*barrier)(struct cpu_worker *worker, const struct check_site *site);
    /* Returns the origin of what a shuffle is about to give. */
    check_origin (*warp)(struct cpu_worker *worker, const struct check_site *site,
                         uint32_t operation, uint32_t mask, check_origin origin, uint32_t lane,
                         uint32_t clamp);
};

#endif
