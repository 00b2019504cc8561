/**
 * libaccel for programs that use MPI themselves. Link libaccel_mpi: `pkg-config accel-mpi`.
 *
 * A program that does not use MPI needs none of this to reach the devices of `accel serve`.
 * Each call here comes after MPI_Init and before MPI_Finalize.
 */
#ifndef ACCEL_MPI_H
#define ACCEL_MPI_H

#include <accel.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Opens a device of this node for each rank. Collective over `communicator`; any thread level.
 *
 * `name` is as for accel_device_open(). Without an index, as in "cuda" or NULL, the node's ranks
 * take that kind's devices in turn. Ranks that open a CPU and may run on the same cores divide
 * them: the calling thread, and threads that it starts later, are held to its share. So this must
 * come before any other call that lists or opens devices.
 */
ACCEL_API accel_status accel_mpi_open_local(MPI_Comm communicator, const char *name,
                                            accel_device **out);

/**
 * Makes the devices of the ranks that serve appear as "rankN/NAME", where N is a rank in
 * `communicator`. Collective: each rank calls this or accel_mpi_serve(), or is `accel serve` in
 * MPI_COMM_WORLD. Needs MPI_THREAD_MULTIPLE. Once in a process, before devices are first listed.
 */
ACCEL_API accel_status accel_mpi_connect(MPI_Comm communicator);
/** Lends this rank's devices to the ranks that connect, until all of them have disconnected. */
ACCEL_API accel_status accel_mpi_serve(MPI_Comm communicator);
/** Dismisses the servers, as MPI_Finalize also does. Wait for remote work first. */
ACCEL_API void accel_mpi_disconnect(void);

#ifdef __cplusplus
}
#endif

#endif
