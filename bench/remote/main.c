/* Times a remote device beside plain MPI between the same two ranks, and prints CSV rows.
 * Usage: mpirun -n 2 remote_device DEVICE */
#include "common/clock.h"
#include "common/util.h"

#include <accel_mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SAMPLES = 4000, BATCH = 100, MOST_BYTES = 256 << 20 };

static const size_t sizes[] = {64 << 10, 1 << 20, 16 << 20, MOST_BYTES};

static struct {
    int rank;
    char *host;
    size_t size;
    accel_kernel *kernel;
    accel_buffer *buffer;
    accel_stream *stream;
} bench;

static void check(accel_status status)
{
    if (status == ACCEL_OK)
        return;
    fprintf(stderr, "%s\n", accel_last_error());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* The count follows from the size alone, so that two ranks take the same steps. */
static double median_microseconds(void (*step)(void))
{
    static double times[SAMPLES];
    size_t count = 9 + (SAMPLES - 9) / (1 + bench.size / (128 << 10));
    for (size_t i = 0; i < count; i++) {
        uint64_t start = clock_now();
        step();
        times[i] = (double)(clock_now() - start) / MICROSECOND;
    }
    qsort(times, count, sizeof *times, compare);
    return times[count / 2];
}

static void message(int sender, size_t size)
{
    if (bench.rank == sender)
        MPI_Send(bench.host, (int)size, MPI_BYTE, !sender, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(bench.host, (int)size, MPI_BYTE, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void plain_write(void)
{
    message(0, bench.size);
    message(1, 0);
}

static void plain_read(void)
{
    message(0, 0);
    message(1, bench.size);
}

static void device_write(void)
{
    check(accel_buffer_write(bench.buffer, NULL, 0, bench.size, bench.host));
}

static void device_read(void)
{
    check(accel_buffer_read(bench.buffer, NULL, 0, bench.size, bench.host));
}

static void launch(void)
{
    check(accel_kernel_launch(bench.kernel, NULL, &(accel_range){.items = {1}},
                              ACCEL_ARGS(bench.buffer)));
}

static void launch_and_wait(void)
{
    launch();
    check(accel_stream_wait(bench.stream));
}

static void launch_batch(void)
{
    for (int i = 1; i < BATCH; i++)
        launch();
    launch_and_wait();
}

static void time_transfers(const char *way, void (*write)(void), void (*read)(void))
{
    for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
        bench.size = sizes[i];
        double written = median_microseconds(write), got = median_microseconds(read);
        if (bench.rank == 0)
            printf("write %zu KiB,GB/s,%s,%g\nread %zu KiB,GB/s,%s,%g\n", bench.size >> 10, way,
                   (double)bench.size / written / 1e3, bench.size >> 10, way,
                   (double)bench.size / got / 1e3);
    }
}

static void time_device(const char *name, bool remote)
{
    const char *way = remote ? "remote" : "local";
    accel_device *device;
    accel_program *program;
    check(accel_device_open(name, &device));
    accel_program_desc source = {.source = "kernel void touch(global int *x) { *x = 1; }"};
    check(accel_program_build(device, &source, &program));
    check(accel_kernel_create(program, "touch", &bench.kernel));
    check(accel_buffer_create(device, &(accel_buffer_desc){.size = MOST_BYTES}, &bench.buffer));
    bench.stream = accel_device_stream(device);
    bench.size = 0;
    printf("launch and wait,us,%s,%g\n", way, median_microseconds(launch_and_wait));
    bench.size = 4 << 20;
    printf("queued launch,us,%s,%g\n", way, median_microseconds(launch_batch) / BATCH);
    if (remote)
        time_transfers(way, device_write, device_read);
    fflush(stdout);
    accel_buffer_release(bench.buffer);
    accel_kernel_release(bench.kernel);
    accel_program_release(program);
    accel_device_release(device);
}

int main(int argc, char **argv)
{
    int level, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &bench.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    char *name;
    if (argc != 2 || ranks != 2 || asprintf(&name, "rank1/%s", argv[1]) < 0) {
        fputs("Usage: mpirun -n 2 remote_device DEVICE\n", stderr);
        return EXIT_FAILURE;
    }
    /* In huge pages where they are to be had, like a buffer on cpu: MPI is faster with them. */
    bench.host = aligned_alloc(2 << 20, MOST_BYTES);
    if (!bench.host)
        return EXIT_FAILURE;
    madvise(bench.host, MOST_BYTES, MADV_HUGEPAGE);
    memset(bench.host, 1, MOST_BYTES);
    double round_trip = median_microseconds(plain_write);
    if (bench.rank == 0)
        printf("round trip,us,plain MPI,%g\n", round_trip);
    time_transfers("plain MPI", plain_write, plain_read);
    fflush(stdout);
    if (bench.rank == 1) {
        time_device(argv[1], false);
        check(accel_mpi_serve(MPI_COMM_WORLD));
    } else {
        check(accel_mpi_connect(MPI_COMM_WORLD));
        time_device(name, true);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
