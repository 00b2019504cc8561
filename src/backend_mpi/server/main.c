/* accel-serve, which `accel serve` becomes, so that the command itself links no MPI. */
#include "backend_mpi/session.h"

int main(void)
{
    return accel_mpi_serve_job_();
}
