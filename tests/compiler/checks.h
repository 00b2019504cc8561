/* The driver's steps, as cmocka assertions. */
#ifndef ACCEL_TESTS_COMPILER_CHECKS_H
#define ACCEL_TESTS_COMPILER_CHECKS_H

#include "common/util.h"
#include "driver.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* For struct run: the address of each value, and a buffer's. */
#define ARGUMENTS(...) ((const void *const[]){__VA_ARGS__})
#define BUFFER(pointer) (&(const void *){pointer})

#define FOR_EACH_PATH(reference) for (uint32_t reference = 0; (reference) < 2; (reference)++)

static inline void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("expected \"%s\" in: %s", part, text ? text : "(null)");
}

static inline struct built build(struct compile_request request)
{
    struct built built;
    if (!built_compile(&request, &built))
        fail_msg("%s", built.reply.log);
    return built;
}

/* A file in kernels/, in the language of its extension. */
static inline struct built build_file(const char *name, uint32_t reference, const char *options)
{
    char source[64];
    snprintf(source, sizeof source, "#include \"%s\"", name);
    return build((struct compile_request){
        .source = text_bytes(source),
        .name = KERNEL_DIRECTORY "/main",
        .language = strstr(name, ".cu") ? LANGUAGE_CUDA : LANGUAGE_OPENCL,
        .options = options,
        .target.reference = reference,
    });
}

/* Runs tests that share one file's build for each path. */
static inline int run_with_programs(const char *name, struct built programs[2],
                                    const struct CMUnitTest *tests, size_t count)
{
    FOR_EACH_PATH (reference)
        programs[reference] = build_file(name, reference, NULL);
    int failed = _cmocka_run_group_tests(name, tests, count, NULL, NULL);
    FOR_EACH_PATH (reference)
        built_free(&programs[reference]);
    return failed;
}

static inline void assert_refused(struct compile_request request, enum compile_status status,
                                  const char *message)
{
    struct built built;
    assert_false(built_compile(&request, &built));
    assert_contains(built.reply.log, message);
    assert_int_equal(built.reply.status, status);
    built_free(&built);
}

static inline const struct kernel_info *kernel_named(const struct built *built, const char *name)
{
    const struct kernel_info *kernel = built_kernel(built, name);
    if (!kernel || *kernel->refusal)
        fail_msg("no kernel '%s' %s", name, kernel ? kernel->refusal : "");
    return kernel;
}

static inline void launch(const struct built *built, const char *name, struct run run)
{
    const char *fault = built_run(built, kernel_named(built, name), &run);
    if (fault)
        fail_msg("%s", fault);
}

#endif
