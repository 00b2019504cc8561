/* Gives each rank a device of its own node, and its share of the cores. */
#include "local.h"

#include "backend_cpu/host.h"
#include "common/arithmetic.h"
#include "common/util.h"
#include "library.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

unsigned cores_divide(MPI_Comm node)
{
    int rank, size;
    MPI_Comm_rank(node, &rank);
    MPI_Comm_size(node, &size);
    cpu_set_t own = {0}, share = {0}, *masks = calloc((size_t)size, sizeof own);
    if (!masks)
        return 0;
    sched_getaffinity(0, sizeof own, &own);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, masks, sizeof own, MPI_BYTE, node);
    unsigned sharers = 1, place = 0, allowed = (unsigned)CPU_COUNT(&own);
    for (int other = 0; other < size; other++) {
        bool shares = other != rank && CPU_EQUAL(&masks[other], &own);
        sharers += shares;
        place += shares && other < rank;
    }
    free(masks);

    struct host host;
    host_describe("", &host);
    if (sharers == 1 || !allowed)
        return host.cores;
    /* A control group's quota may pay for fewer cores than the mask holds. */
    unsigned first = allowed * place / sharers;
    unsigned count = larger(host.cores * (place + 1) / sharers - host.cores * place / sharers, 1);
    for (unsigned cpu = 0, seen = 0; seen < first + count && cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &own) && seen++ >= first)
            CPU_SET(cpu, &share);
    sched_setaffinity(0, sizeof share, &share);
    return count;
}

void cores_undo_default_binding(void)
{
    static const char *const choices[] = {
        "OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
        "OMPI_MCA_hwloc_base_cpu_set", "OMPI_MCA_rmaps_base_mapping_policy",
        "OMPI_MCA_orte_rankfile"};
    for (size_t i = 0; i < ARRAY_LEN(choices); i++)
        if (getenv(choices[i]))
            return;
    cpu_set_t launcher;
    if (getenv("OMPI_MCA_orte_bound_at_launch") &&
        sched_getaffinity(getppid(), sizeof launcher, &launcher) == 0)
        sched_setaffinity(0, sizeof launcher, &launcher);
}

/* The device of `first`'s back end and kind whose turn it is. */
static const char *sibling_name(const accel_device_info *first, size_t turn)
{
    for (size_t i = 0;; i++) {
        const accel_device_info *info = accel_device_at(ACCEL_SCOPE_LOCAL, i);
        if (!info)
            i = (size_t)-1;
        else if (!strcmp(info->backend, first->backend) && info->kind == first->kind && !turn--)
            return info->name;
    }
}

static accel_status open_in_turn(const char *name, size_t turn, accel_device **out)
{
    name = name && *name ? name : getenv("ACCEL_DEVICE");
    accel_status status = accel_device_open(name, out);
    const accel_device_info *first = accel_device_get_info(*out);
    if (status != ACCEL_OK || first->remote || !strchr(first->name, ':') ||
        (name && strchr(name, ':')))
        return status;
    accel_device *opened = *out;
    status = accel_device_open(sibling_name(first, turn), out);
    accel_device_release(opened);
    return status;
}

accel_status accel_mpi_open_local(MPI_Comm communicator, const char *name, accel_device **out)
{
    if (!out)
        return fail(ACCEL_ERROR_INVALID_ARGUMENT, "out is NULL");
    *out = NULL;
    accel_status status = communicator_check(communicator, MPI_THREAD_SINGLE);
    if (status != ACCEL_OK)
        return status;
    MPI_Comm node;
    int turn;
    cpu_set_t before = {0};
    sched_getaffinity(0, sizeof before, &before);
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &turn);
    unsigned cores = cores_divide(node);
    MPI_Comm_free(&node);

    status = cores ? open_in_turn(name, (size_t)turn, out) : no_memory();
    const accel_device_info *info = accel_device_get_info(*out);
    if (info && !strcmp(info->backend, "cpu") && info->compute_units > cores) {
        status = fail(ACCEL_ERROR_INVALID_ARGUMENT,
                      "cpu was started with %u cores, but this rank's share is %u: call "
                      "accel_mpi_open_local() before listing or opening devices",
                      info->compute_units, cores);
        accel_device_release(*out);
        *out = NULL;
    }
    if (!*out || info->kind != ACCEL_DEVICE_CPU)
        sched_setaffinity(0, sizeof before, &before);
    return status;
}
