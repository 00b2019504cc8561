/* What can be learned from OpenCL C without compiling it. Every doubt goes to the safe side. */
#ifndef ACCEL_OPENCL_SCAN_H
#define ACCEL_OPENCL_SCAN_H

#include <accel_backend.h>

struct token {
    const char *text;
    size_t length; /* 0 at the end */
    bool in_directive;
};

/* Starts as `{text}`. Comments are skipped; a string is one token. */
struct lexer {
    const char *next;
    bool in_directive;
};

struct token lexer_next(struct lexer *lexer);
bool token_is(struct token token, const char *text);
bool token_starts_kernel(struct token token);
/* How many times the text has the token. */
size_t lexer_count(const char *text, struct token wanted);

/* Everything that a build may read. */
struct closure {
    char *text; /* the source, the options and each file that they may include; lines are spliced */
    size_t size;
    size_t file_count;
    bool complete; /* false if a macro names an included file */
};

/* False if memory ran out. The caller frees `text`. */
bool closure_gather(const accel_backend_source *source, struct closure *closure);

/* For each kernel: whether it could tell that its range was regrouped, or cut into several. */
void closure_find_observers(const struct closure *closure, const char *const *names, size_t count,
                            bool *observes);

#endif
