/* A program that knows nothing of MPI, for test_jobs.py. It leaves a kernel that never ends and a
 * read on the default device, says "ready", and then does as its argument says:
 *   wait    waits for them
 *   leave   exits with them queued, and releases its device only in a later exit handler
 * With "idle", it queues nothing and sleeps; with "open", it exits at once. */
#include <accel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static accel_device *device;
static accel_buffer *buffer;

static void check(accel_status status)
{
    if (status == ACCEL_OK)
        return;
    fprintf(stderr, "%s\n", accel_last_error());
    exit(EXIT_FAILURE);
}

static void release_late(void)
{
    accel_buffer_release(buffer);
    accel_device_release(device);
}

static void queue_endless_work(void)
{
    static int result;
    accel_program *program;
    accel_kernel *kernel;
    accel_program_desc desc = {.source = "#include \"spin.cl\""};
    check(accel_program_build(device, &desc, &program));
    check(accel_kernel_create(program, "spin", &kernel));
    check(accel_kernel_launch(kernel, NULL, &(accel_range){.items = {1}}, ACCEL_ARGS(buffer)));
    check(accel_buffer_read_async(buffer, NULL, 0, sizeof result, &result));
    accel_kernel_release(kernel);
    accel_program_release(program);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    atexit(release_late);
    check(accel_device_open(NULL, &device));
    check(accel_buffer_create(device, &(accel_buffer_desc){.size = 4}, &buffer));
    if (strcmp(mode, "wait") == 0 || strcmp(mode, "leave") == 0)
        queue_endless_work();
    puts("ready");
    fflush(stdout);
    if (strcmp(mode, "idle") == 0)
        pause();
    if (strcmp(mode, "wait") == 0)
        check(accel_device_wait(device));
    return EXIT_SUCCESS;
}
