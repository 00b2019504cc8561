/* backend_mpi.so. Every process loads it to ask its rank, so it links no MPI, and brings in
 * libaccel_mpi only where there can be servers. */
#include "core/environment.h"
#include "session.h"

#include <dlfcn.h>

#define LIBRARY "libaccel_mpi.so.0"

static const accel_backend_host *core;
static accel_backend table;

static accel_status load(void **library)
{
    if (environment_number("OMPI_NUM_APP_CTX", 0) < 2)
        return core->fail(ACCEL_ERROR_NOT_FOUND,
                          "the program was not started as: mpirun -n 1 PROGRAM : -n 1 accel serve");
    if (dlopen("libmpi.so.40", RTLD_LAZY | RTLD_NOLOAD))
        return core->fail(ACCEL_ERROR_NOT_FOUND,
                          "a program that uses MPI itself must call accel_mpi_connect()");
    *library = dlopen(LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    return *library ? ACCEL_OK : core->fail(ACCEL_ERROR_NOT_FOUND, "%s", dlerror());
}

static accel_status start(const accel_backend_device **devices, size_t *count)
{
    void *linked = dlopen(LIBRARY, RTLD_NOW | RTLD_NOLOAD), *library = linked;
    accel_status status = linked ? ACCEL_OK : load(&library);
    if (status != ACCEL_OK)
        return status;
    session_attach *attach = dlsym(library, "accel_mpi_attach_");
    status = attach(!linked, &table);
    return status == ACCEL_OK ? table.start(devices, count) : status;
}

static int best_rank(void)
{
    return ACCEL_RANK_NEVER;
}

const accel_backend *accel_backend_entry(const accel_backend_host *host)
{
    core = host;
    table = (accel_backend){.abi = ACCEL_BACKEND_ABI, .best_rank = best_rank, .start = start};
    return &table;
}
