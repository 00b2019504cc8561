/* What the module and the server's program call in libaccel_mpi. No part of its interface. */
#ifndef ACCEL_MPI_SESSION_H
#define ACCEL_MPI_SESSION_H

#include <accel_backend.h>

/* Fills in the back end's table. With `take_mpi`, first starts MPI and meets the whole job. */
typedef accel_status session_attach(bool take_mpi, accel_backend *table);
ACCEL_API session_attach accel_mpi_attach_;

/* Is `accel serve`, from MPI_Init on. Returns the status to exit with, or exits. */
ACCEL_API int accel_mpi_serve_job_(void);

#endif
