/* A program that uses MPI itself, for test_jobs.py. Its argument names the case. */
#include "harness.h"

#include <accel_mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, ranks;

static void assert_device_computes(accel_device *device)
{
    struct fixture f = {device, accel_device_stream(device), accel_device_get_info(device)};
    accel_kernel *put =
        build_kernel(&f, "kernel void put(global int *x, int n) { *x = n; }", "put");
    accel_buffer *buffer = make_buffer(&f, sizeof rank, NULL);
    for (int i = 0; i < 100; i++) {
        int wanted = 1000 * rank + i;
        assert_ok(accel_kernel_launch(put, NULL, &(accel_range){.items = {1}},
                                      ACCEL_ARGS(buffer, wanted)));
        assert_buffer_equal(&f, buffer, &wanted);
    }
    accel_buffer_release(buffer);
    accel_kernel_release(put);
    accel_device_release(device);
}

static void assert_ranks_still_talk(void)
{
    int sum;
    MPI_Allreduce(&(int){1}, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    assert_int_equal(sum, ranks);
}

/* Of four ranks, the first stays out. The last serves the other two, as their rank 0. */
static void hand_over(void)
{
    MPI_Comm team;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, -rank, &team);
    accel_device *device;
    if (rank == 0) {
        assert_null(accel_device_at(ACCEL_SCOPE_REMOTE, 0));
    } else if (rank == 3) {
        assert_ok(accel_mpi_serve(team));
    } else {
        MPI_Request own;
        int word, matched;
        MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, team, &own);
        assert_ok(accel_mpi_connect(team));
        assert_ok(accel_device_open("rank0/cpu", &device));
        assert_device_computes(device);
        assert_fails(accel_mpi_connect(team), ACCEL_ERROR_INVALID_ARGUMENT, "once");
        accel_mpi_disconnect();
        assert_fails(accel_device_open("rank0/cpu", &device), ACCEL_ERROR_DEVICE, "dismissed");
        MPI_Test(&own, &matched, MPI_STATUS_IGNORE);
        assert_false(matched);
        MPI_Cancel(&own);
        MPI_Wait(&own, MPI_STATUS_IGNORE);
    }
    assert_ranks_still_talk();
}

/* Beside `accel serve`, which MPI_Finalize dismisses. */
static void connect_world(void)
{
    accel_device *device;
    assert_ok(accel_mpi_connect(MPI_COMM_WORLD));
    assert_ok(accel_device_open("rank1/cpu", &device));
    assert_device_computes(device);
}

static void connect_late(void)
{
    assert_null(accel_device_at(ACCEL_SCOPE_REMOTE, 0));
    assert_fails(accel_mpi_connect(MPI_COMM_WORLD), ACCEL_ERROR_INVALID_ARGUMENT, "before");
}

static void open_local(void)
{
    cpu_set_t before, after;
    accel_device *device;
    assert_fails(accel_mpi_connect(MPI_COMM_WORLD), ACCEL_ERROR_UNSUPPORTED, "MPI_THREAD_MULTIPLE");
    assert_fails(accel_mpi_open_local(MPI_COMM_NULL, "cpu", &device), ACCEL_ERROR_INVALID_ARGUMENT,
                 "MPI_COMM_NULL");
    sched_getaffinity(0, sizeof before, &before);
    assert_ok(accel_mpi_open_local(MPI_COMM_WORLD, "cpu", &device));
    sched_getaffinity(0, sizeof after, &after);
    assert_in_range(accel_device_get_info(device)->compute_units, 1, CPU_COUNT(&after));
    int users[CPU_SETSIZE], cores = CPU_COUNT(&before);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        users[cpu] = CPU_ISSET(cpu, &after) != 0;
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        assert_in_range(users[cpu], 0, CPU_ISSET(cpu, &before) ? (ranks + cores - 1) / cores : 0);
    assert_device_computes(device);
    assert_ranks_still_talk();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
        int level;
    } cases[] = {
        {"hand-over", hand_over, MPI_THREAD_MULTIPLE},
        {"connect", connect_world, MPI_THREAD_MULTIPLE},
        {"connect-late", connect_late, MPI_THREAD_MULTIPLE},
        {"open-local", open_local, MPI_THREAD_SINGLE},
    };
    setenv("CMOCKA_TEST_ABORT", "1", true);
    assert_fails(accel_mpi_connect(MPI_COMM_WORLD), ACCEL_ERROR_INVALID_ARGUMENT,
                 "not initialized");
    for (size_t i = 0; argc == 2 && i < ARRAY_LEN(cases); i++)
        if (strcmp(argv[1], cases[i].name) == 0) {
            int provided;
            MPI_Init_thread(&argc, &argv, cases[i].level, &provided);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            MPI_Comm_size(MPI_COMM_WORLD, &ranks);
            cases[i].run();
            MPI_Finalize();
            return EXIT_SUCCESS;
        }
    return EXIT_FAILURE;
}
