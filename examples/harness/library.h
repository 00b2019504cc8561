/* A module that solves the examples' problems with another library, for --library to load. */
#ifndef EXAMPLES_HARNESS_LIBRARY_H
#define EXAMPLES_HARNESS_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

enum { PROBLEM_SIZES = 3, PROBLEM_ARRAYS = 8 };

struct library_call {
    size_t sizes[PROBLEM_SIZES];
    void *arrays[PROBLEM_ARRAYS]; /* the inputs and outputs, in the order the example makes them */
    void *stream;                 /* native, if the device has such streams */
    bool is_first;                /* for this problem: not timed, so the place to prepare */
};

struct library_routine {
    const char *problem;
    const char *name;
    void (*run)(const struct library_call *call);
};

/* A module exports one, named `library`. */
struct library {
    const char *backend;
    const struct library_routine *routines; /* ends with {0} */
};

#endif
