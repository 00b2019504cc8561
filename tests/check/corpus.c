/* Runs the kernels under corpus/, whose prelude.inc says how they are written. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 128, GROUP = 64, FEWEST_BUGS = 40, TEXT_BYTES = 1024 };

/* What a kernel's marks ask for. */
struct marks {
    unsigned line, other_line; /* 0 if there is no such mark */
    char words[TEXT_BYTES];
};

static struct marks read_marks(const char *path, const char *kernel)
{
    struct marks marks = {0};
    char text[TEXT_BYTES], by_macro[TEXT_BYTES], by_hand[TEXT_BYTES];
    snprintf(by_macro, sizeof by_macro, "KERNEL(%s)", kernel);
    snprintf(by_hand, sizeof by_hand, "kernel void %s(", kernel);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    bool inside = false;
    for (unsigned line = 1; fgets(text, sizeof text, file); line++) {
        if (strstr(text, "KERNEL(") || strstr(text, "kernel void "))
            inside = strstr(text, by_macro) || strstr(text, by_hand);
        const char *bug = strstr(text, "// bug: ");
        if (inside && bug) {
            marks.line = line;
            snprintf(marks.words, sizeof marks.words, "%s", bug + strlen("// bug: "));
        }
        if (inside && strstr(text, "// other"))
            marks.other_line = line;
    }
    fclose(file);
    return marks;
}

/* Returns the wait's message, which is empty if nothing was found. */
static char *run(const struct fixture *f, accel_program *program, const char *name)
{
    int counting[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        counting[i] = i;
    accel_kernel *kernel;
    accel_buffer *out = make_buffer(f, sizeof counting, NULL), *raw;
    accel_buffer *in = make_buffer(f, sizeof counting, counting);
    assert_ok(accel_buffer_create(
        f->device, &(accel_buffer_desc){.size = sizeof counting, .uninitialized = true}, &raw));
    assert_ok(accel_kernel_create(program, name, &kernel));
    accel_range range = {.items = {ITEMS}, .group = {GROUP}, .shared_bytes = GROUP * sizeof(int)};
    assert_ok(
        accel_kernel_get_info(kernel)->parameter_count == 5
            ? accel_kernel_launch(kernel, f->stream, &range, ACCEL_ARGS(out, in, raw, NULL, ITEMS))
            : accel_kernel_launch(
                  kernel, f->stream, &range,
                  ACCEL_ARGS(out, in, raw, NULL, ITEMS, accel_arg_local(GROUP * sizeof(int)))));
    accel_status status = accel_stream_wait(f->stream);
    assert_true(status == ACCEL_OK || status == ACCEL_ERROR_CHECK);
    char *message = strdup(status == ACCEL_OK ? "" : accel_last_error());
    assert_non_null(message);
    assert_buffer_equal(f, in, counting);
    accel_kernel_release(kernel);
    accel_buffer_release(out);
    accel_buffer_release(in);
    accel_buffer_release(raw);
    return message;
}

static bool names_line(const char *text, const char *file, unsigned line, const char *followers)
{
    char place[TEXT_BYTES];
    int length = snprintf(place, sizeof place, "/%s:%u", file, line);
    for (const char *at = text; (at = strstr(at, place)); at++)
        if (strchr(followers, at[length]))
            return true;
    return false;
}

/* The marked lines must be those of the first finding. */
static bool matches(const char *message, const char *file, const char *kernel, struct marks marks)
{
    const char *first = strchr(message, '\n');
    if (!first || !strstr(message, kernel))
        return false;
    char finding[TEXT_BYTES];
    snprintf(finding, sizeof finding, "%.*s", (int)strcspn(first + 1, "\n"), first + 1);
    bool found = names_line(finding, file, marks.line, ":") &&
                 (!marks.other_line || names_line(finding, file, marks.other_line, " "));
    for (char *rest = marks.words; rest;)
        found &= strstr(message, strsep(&rest, "|\n")) != NULL;
    return found;
}

/* Returns how many bugs the file has, and counts the kernels that were misjudged. */
static unsigned run_file(const struct fixture *f, const char *file, accel_language language,
                         unsigned *failures)
{
    char path[TEXT_BYTES];
    snprintf(path, sizeof path, "%s/%s", CORPUS, file);
    accel_program *planted, *fixed;
    accel_program_desc desc = {.path = path, .language = language};
    assert_ok(accel_program_build(f->device, &desc, &planted));
    desc.options = "-DFIXED";
    assert_ok(accel_program_build(f->device, &desc, &fixed));
    unsigned bugs = 0;
    const char *name;
    for (size_t i = 0; (name = accel_program_kernel_name(planted, i)); i++) {
        struct marks marks = read_marks(path, name);
        char *found = run(f, planted, name), *twin = run(f, fixed, name);
        bugs += marks.line != 0;
        if (*twin || (marks.line ? !matches(found, file, name, marks) : *found != 0)) {
            fprintf(stderr, "%s: wanted line %u, %sgot: %s\nfixed: %s\n\n", name, marks.line,
                    marks.words, found, twin);
            ++*failures;
        }
        free(found);
        free(twin);
    }
    accel_program_release(planted);
    accel_program_release(fixed);
    return bugs;
}

static void run_language(const struct fixture *f, accel_language language, const char *own_file)
{
    const char *files[] = {"bounds.inc", "races.inc", "barriers.inc", "uninitialized.inc",
                           own_file};
    unsigned bugs = 0, failures = 0;
    for (size_t i = 0; i < ARRAY_LEN(files); i++)
        bugs += run_file(f, files[i], language, &failures);
    print_message("%u bugs\n", bugs);
    assert_int_equal(failures, 0);
    assert_true(bugs >= FEWEST_BUGS);
}

static void opencl_bugs_are_found_and_their_twins_are_clean(void **state)
{
    run_language(*state, ACCEL_LANGUAGE_OPENCL_C, "opencl.cl");
}

static void cuda_bugs_are_found_and_their_twins_are_clean(void **state)
{
    run_language(*state, ACCEL_LANGUAGE_CUDA, "cuda.cu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opencl_bugs_are_found_and_their_twins_are_clean),
        cmocka_unit_test(cuda_bugs_are_found_and_their_twins_are_clean),
    };
    return run_on_backends("check", tests, ARRAY_LEN(tests));
}
