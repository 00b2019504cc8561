/* backend_mpi.so. Every process loads it to ask its rank, so it links no MPI, and brings in
 * libaccel_mpi only where there can be servers. */
#include "core/environment.h"
#include "session.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#define LIBRARY "libaccel_mpi.so.0"

static const accel_backend_host *core;
static accel_backend table;

/* MPI starts once for a rank, whose parents and children have the same environment. The mark is
 * left in a folder of mpirun's, which goes when the job does. */
static bool rank_is_taken(void)
{
    const char *folder = secure_getenv("PMIX_SERVER_TMPDIR"), *rank = secure_getenv("PMIX_ID");
    if (!folder || !rank)
        return false;
    char mark[PATH_MAX];
    snprintf(mark, sizeof mark, "%s/accel-%s", folder, rank);
    return mknod(mark, S_IFREG | S_IRUSR, 0) != 0 && errno == EEXIST;
}

static accel_status load(void **library)
{
    if (environment_number("OMPI_NUM_APP_CTX", 0) < 2)
        return core->fail(ACCEL_ERROR_NOT_FOUND,
                          "the program was not started as: mpirun -n 1 PROGRAM : -n 1 accel serve");
    if (dlopen("libmpi.so.40", RTLD_LAZY | RTLD_NOLOAD))
        return core->fail(ACCEL_ERROR_NOT_FOUND,
                          "a program that uses MPI itself must call accel_mpi_connect()");
    if (rank_is_taken())
        return core->fail(
            ACCEL_ERROR_NOT_FOUND,
            "another process of this rank has met the servers, which is possible once");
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
