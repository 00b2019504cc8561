#ifndef ACCEL_MPI_LOCAL_H
#define ACCEL_MPI_LOCAL_H

#include <accel_mpi.h>

/* Holds this thread to its share of the cores that it has in common with other ranks of `node`,
 * over which this is collective. Returns how many it has, or 0 if memory ran out. */
unsigned cores_divide(MPI_Comm node);

/* Unasked, mpirun binds a rank to one core or socket. A server should have its node. */
void cores_undo_default_binding(void);

#endif
