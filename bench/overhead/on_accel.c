/* The overhead benchmark on libaccel's default device, or on $ACCEL_DEVICE. */
#include "runtime.h"

#include <accel.h>
#include <stdio.h>
#include <stdlib.h>

static accel_device *device;
static accel_kernel *kernel;
static accel_buffer *buffer, *large;
static accel_graph *graph;

static void check(accel_status status)
{
    if (status != ACCEL_OK) {
        fprintf(stderr, "%s\n", accel_last_error());
        exit(EXIT_FAILURE);
    }
}

void runtime_open(const char *name, const int *values)
{
    accel_program *program;
    check(accel_device_open(NULL, &device));
    check(accel_program_build(device, &(accel_program_desc){.source = overhead_source}, &program));
    check(accel_kernel_create(program, name, &kernel));
    accel_program_release(program);
    const accel_buffer_desc contents = {.size = OVERHEAD_ITEMS * sizeof *values, .data = values};
    check(accel_buffer_create(device, &contents, &buffer));
}

void runtime_close(void)
{
    accel_buffer_release(buffer);
    accel_kernel_release(kernel);
    accel_device_release(device);
}

void runtime_launch(void)
{
    const accel_range range = {.items = {OVERHEAD_ITEMS}, .group = {OVERHEAD_ITEMS}};
    check(accel_kernel_launch(kernel, NULL, &range, ACCEL_ARGS(buffer, OVERHEAD_ITEMS)));
}

void runtime_wait(void)
{
    check(accel_stream_wait(accel_device_stream(device)));
}

void runtime_read(int *values)
{
    check(accel_buffer_read(buffer, NULL, 0, OVERHEAD_ITEMS * sizeof *values, values));
}

void runtime_cycle_buffer(size_t bytes, size_t touched)
{
    const int pattern = 1;
    accel_buffer *made;
    check(accel_buffer_create(device, &(accel_buffer_desc){.size = bytes, .uninitialized = true},
                              &made));
    if (touched) {
        check(accel_buffer_fill(made, NULL, 0, touched, &pattern, sizeof pattern));
        runtime_wait();
    }
    accel_buffer_release(made);
}

static void replay_and_wait(void)
{
    check(accel_graph_launch(graph, NULL));
    runtime_wait();
}

static void upload(void *host)
{
    check(accel_buffer_write(large, NULL, 0, OVERHEAD_TRANSFER_BYTES, host));
}

static void download(void *host)
{
    check(accel_buffer_read(large, NULL, 0, OVERHEAD_TRANSFER_BYTES, host));
}

void runtime_report_more(void)
{
    accel_stream *stream = accel_device_stream(device);
    check(accel_graph_begin(stream));
    for (int i = 0; i < OVERHEAD_GRAPH_NODES; i++)
        runtime_launch();
    check(accel_graph_end(stream, &graph));
    overhead_report("graph node", overhead_microseconds(replay_and_wait, 1) / OVERHEAD_GRAPH_NODES,
                    "us");
    accel_graph_release(graph);

    if (accel_device_get_info(device)->kind == ACCEL_DEVICE_GPU) {
        check(accel_buffer_create(device, &(accel_buffer_desc){.size = OVERHEAD_TRANSFER_BYTES},
                                  &large));
        overhead_report_gpu_memory(upload, download);
        accel_buffer_release(large);
    }
}
