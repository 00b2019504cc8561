/* What every part of libaccel_mpi uses. */
#ifndef ACCEL_MPI_LIBRARY_H
#define ACCEL_MPI_LIBRARY_H

#include <accel_backend.h>
#include <accel_mpi.h>

#define fail(...) accel_backend_get_host()->fail(__VA_ARGS__)

static inline accel_status no_memory(void)
{
    return fail(ACCEL_ERROR_OUT_OF_MEMORY, "the host is out of memory");
}

/* Refuses a communicator that cannot be used, or not at this level of threading. */
static inline accel_status communicator_check(MPI_Comm communicator, int level)
{
    int started, ended, provided;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return fail(ACCEL_ERROR_INVALID_ARGUMENT, "MPI is %s",
                    ended ? "finalized" : "not initialized");
    if (communicator == MPI_COMM_NULL)
        return fail(ACCEL_ERROR_INVALID_ARGUMENT, "the communicator is MPI_COMM_NULL");
    MPI_Query_thread(&provided);
    if (provided < level)
        return fail(ACCEL_ERROR_UNSUPPORTED,
                    "remote devices need MPI_Init_thread() with MPI_THREAD_MULTIPLE");
    return ACCEL_OK;
}

#endif
