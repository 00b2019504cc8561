/* What a runtime costs when the kernel costs nothing. Prints `name,value,unit` for each figure.
 * With the argument `first-result` it computes one result and exits, to be timed from outside. */
#include "runtime.h"

#include "common/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 21, BATCH = 200, QUEUED_LAUNCHES = 10000, BUFFER_BYTES = 1 << 20, TRANSFERS = 5 };

const char overhead_source[] = "kernel void empty(global int *x, int n) {}\n"
                               "kernel void twice(global int *x, int n) {\n"
                               "    int i = get_global_id(0);\n"
                               "    if (i < n)\n"
                               "        x[i] *= 2;\n"
                               "}\n";

void overhead_report(const char *name, double value, const char *unit)
{
    printf("%s,%.4g,%s\n", name, value, unit);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double overhead_microseconds(void (*step)(void), int batch)
{
    double times[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
        uint64_t start = clock_now();
        for (int j = 0; j < batch; j++)
            step();
        times[i] = (double)(clock_now() - start) / MICROSECOND / batch;
    }
    qsort(times, BATCHES, sizeof *times, ascending);
    return times[BATCHES / 2];
}

static void launch_and_wait(void)
{
    runtime_launch();
    runtime_wait();
}

static void queue_many_and_wait(void)
{
    for (int i = 0; i < QUEUED_LAUNCHES; i++)
        runtime_launch();
    runtime_wait();
}

static void touch_buffer(void)
{
    runtime_cycle_buffer(BUFFER_BYTES, sizeof(int));
}

static void fill_buffer(void)
{
    runtime_cycle_buffer(BUFFER_BYTES, BUFFER_BYTES);
}

static void make_buffer(void)
{
    runtime_cycle_buffer(BUFFER_BYTES, 0);
}

static double gigabytes_per_second(void (*transfer)(void *host), void *host)
{
    double rates[TRANSFERS];
    for (int i = 0; i < TRANSFERS; i++) {
        uint64_t start = clock_now();
        transfer(host);
        rates[i] = OVERHEAD_TRANSFER_BYTES / (double)(clock_now() - start);
    }
    qsort(rates, TRANSFERS, sizeof *rates, ascending);
    return rates[TRANSFERS / 2];
}

void overhead_report_gpu_memory(void (*upload)(void *host), void (*download)(void *host))
{
    overhead_report("1 MB buffer made and released", overhead_microseconds(make_buffer, BATCH / 4),
                    "us");
    void *host = malloc(OVERHEAD_TRANSFER_BYTES);
    if (!host)
        exit(EXIT_FAILURE);
    memset(host, 1, OVERHEAD_TRANSFER_BYTES);
    overhead_report("1 GB pageable upload", gigabytes_per_second(upload, host), "GB/s");
    overhead_report("1 GB pageable download", gigabytes_per_second(download, host), "GB/s");
    free(host);
}

static double process_milliseconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / MILLISECOND;
}

/* Over one second that starts half a second after the last launch. */
static double idle_milliseconds(void)
{
    launch_and_wait();
    nanosleep(&(struct timespec){.tv_nsec = SECOND / 2}, NULL);
    double start = process_milliseconds();
    nanosleep(&(struct timespec){.tv_sec = 1}, NULL);
    return process_milliseconds() - start;
}

static int compute_first_result(int *values)
{
    runtime_open("twice", values);
    runtime_launch();
    runtime_read(values);
    runtime_close();
    for (int i = 0; i < OVERHEAD_ITEMS; i++) {
        if (values[i] != 2 * i) {
            fprintf(stderr, "x[%d] is %d, not %d\n", i, values[i], 2 * i);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    int values[OVERHEAD_ITEMS];
    for (int i = 0; i < OVERHEAD_ITEMS; i++)
        values[i] = i;
    if (argc == 2 && strcmp(argv[1], "first-result") == 0)
        return compute_first_result(values);
    if (argc != 1) {
        fprintf(stderr, "usage: %s [first-result]\n", argv[0]);
        return EXIT_FAILURE;
    }

    runtime_open("empty", values);
    overhead_report("empty launch and wait", overhead_microseconds(launch_and_wait, BATCH), "us");
    overhead_report("queued launch",
                    overhead_microseconds(queue_many_and_wait, 1) / QUEUED_LAUNCHES, "us");
    overhead_report("1 MB buffer touched", overhead_microseconds(touch_buffer, BATCH / 4), "us");
    overhead_report("1 MB buffer filled", overhead_microseconds(fill_buffer, BATCH / 4), "us");
    overhead_report("idle CPU time in 1 s", idle_milliseconds(), "ms");
    runtime_report_more();
    runtime_close();
    return EXIT_SUCCESS;
}
