/* Usage: traced LAUNCHES [abort | child]
 * A program with known work, for the tests of tracing. It prints its peak memory in KiB. */
#include <accel.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 1 << 18, LAUNCHES_PER_WAIT = 1000 };

static const char source[] = "kernel void add_one(global int *x) { x[get_global_id(0)] += 1; }"
                             "kernel void tiny(global int *x) {}";
static accel_device *device;
static accel_kernel *add_one, *tiny;
static accel_buffer *buffer;
static int host[COUNT];

static void check(accel_status status)
{
    if (status == ACCEL_OK)
        return;
    fprintf(stderr, "%s\n", accel_last_error());
    exit(EXIT_FAILURE);
}

/* Runs add_one twice from a graph, on a stream of its own. */
static void *run_graph(void *unused)
{
    accel_stream *stream;
    accel_graph *graph;
    check(accel_stream_create(device, &stream));
    check(accel_graph_begin(stream));
    check(
        accel_kernel_launch(add_one, stream, &(accel_range){.items = {COUNT}}, ACCEL_ARGS(buffer)));
    check(accel_graph_end(stream, &graph));
    for (int i = 0; i < 2; i++)
        check(accel_graph_launch(graph, stream));
    check(accel_stream_wait(stream));
    accel_graph_release(graph);
    accel_stream_release(stream);
    return unused;
}

static void work(void)
{
    accel_region_begin("outer \"\xc3\xa9\" \\");
    accel_region_begin("inner");
    check(accel_buffer_write(buffer, NULL, 0, sizeof host, host));
    accel_region_end();
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_graph, NULL) != 0 || pthread_join(thread, NULL) != 0)
        abort();
    check(accel_kernel_launch(add_one, NULL, &(accel_range){.items = {COUNT}}, ACCEL_ARGS(buffer)));
    check(accel_buffer_read(buffer, NULL, 0, sizeof host, host));
    accel_region_end();
    accel_region_end(); /* one too many is harmless */
    if (host[COUNT - 1] != 3)
        abort();
}

/* The last wait is for an event, and nothing is released: the launches must still be traced. */
static void launch_many(long count)
{
    for (long i = 1; i <= count; i++) {
        check(accel_kernel_launch(tiny, NULL, &(accel_range){.items = {1}}, ACCEL_ARGS(buffer)));
        if (i % LAUNCHES_PER_WAIT == 0)
            check(accel_device_wait(device));
    }
    static accel_event *event;
    check(accel_event_record(accel_device_stream(device), &event));
    check(accel_event_wait(event));
}

int main(int argc, char **argv)
{
    static accel_program *program;
    check(accel_device_open(NULL, &device));
    check(accel_program_build(device, &(accel_program_desc){.source = source, .name = "known.cl"},
                              &program));
    check(accel_kernel_create(program, "add_one", &add_one));
    check(accel_kernel_create(program, "tiny", &tiny));
    check(accel_buffer_create(
        device, &(accel_buffer_desc){.size = sizeof host, .uninitialized = true}, &buffer));
    work();
    launch_many(strtol(argv[1], NULL, 10));
    if (argc > 2 && strcmp(argv[2], "abort") == 0)
        abort();
    pid_t child;
    if (argc > 2 &&
        posix_spawn(&child, argv[0], NULL, NULL, (char *[]){argv[0], "1", NULL}, environ) == 0)
        waitpid(child, NULL, 0);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
    return EXIT_SUCCESS;
}
