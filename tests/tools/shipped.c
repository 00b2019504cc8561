/* Runs the kernels of shipped.cl from a bundle: the file that is named, or with EMBEDDED an array.
 * It prints their results. The test builds it against a library that has no compiler. */
#include <accel.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 64 };

extern const unsigned char shipped[];
extern const size_t shipped_size;

static accel_device *device;

static void check(accel_status status)
{
    if (status == ACCEL_OK)
        return;
    fprintf(stderr, "%s: %s\n", accel_status_name(status), accel_last_error());
    exit(EXIT_FAILURE);
}

static accel_buffer *make_buffer(size_t size, const void *data)
{
    accel_buffer *buffer;
    check(accel_buffer_create(device, &(accel_buffer_desc){.size = size, .data = data}, &buffer));
    return buffer;
}

static void run_chain(accel_program *program)
{
    accel_kernel *chain;
    check(accel_kernel_create(program, "chain", &chain));
    int64_t last;
    accel_buffer *a = make_buffer(COUNT * sizeof last, NULL),
                 *b = make_buffer(COUNT * sizeof last, NULL);
    accel_buffer *out = make_buffer(COUNT * sizeof last, NULL);
    for (size_t variant = 0; variant < 4; variant++) {
        const accel_range range = {.items = {COUNT}, .offset = {variant / 2 << 32}};
        check(accel_kernel_launch(chain, NULL, &range, ACCEL_ARGS(a, variant % 2 ? a : b, out)));
        check(accel_buffer_read(out, NULL, (COUNT - 1) * sizeof last, sizeof last, &last));
        printf("%" PRId64 "\n", last);
    }
}

static void run_others(accel_program *program)
{
    accel_kernel *sum, *greet;
    int values[COUNT], result;
    for (int i = 0; i < COUNT; i++)
        values[i] = i;
    accel_buffer *input = make_buffer(sizeof values, values),
                 *total = make_buffer(sizeof result, NULL);
    check(accel_kernel_create(program, "sum", &sum));
    check(accel_kernel_launch(sum, NULL, &(accel_range){.items = {COUNT}, .group = {16}},
                              ACCEL_ARGS(input, total, accel_arg_local(16 * sizeof(int)), 3)));
    check(accel_buffer_read(total, NULL, 0, sizeof result, &result));
    printf("%d\n", result);
    fflush(stdout);
    check(accel_kernel_create(program, "greet", &greet));
    check(accel_kernel_launch(greet, NULL, &(accel_range){.items = {1}}, ACCEL_ARGS(2.5)));
    check(accel_device_wait(device));
}

int main(int argc, char **argv)
{
    accel_program_desc desc = {.path = argv[argc - 1]};
#ifdef EMBEDDED
    desc = (accel_program_desc){.binary = shipped, .size = shipped_size};
#endif
    accel_program *loaded, *reloaded;
    check(accel_device_open(NULL, &device));
    check(accel_program_build(device, &desc, &loaded));
    run_others(loaded);
    /* The binary of such a program must hold all of its variants too. */
    desc.path = NULL;
    check(accel_program_binary(loaded, &desc.binary, &desc.size));
    check(accel_program_build(device, &desc, &reloaded));
    accel_program_release(loaded);
    run_chain(reloaded);
    return EXIT_SUCCESS;
}
