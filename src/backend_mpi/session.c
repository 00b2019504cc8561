/* How clients and servers meet, and how they part. */
#include "session.h"

#include "client/client.h"
#include "common/clock.h"
#include "local.h"
#include "server/server.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MEETING_SECONDS = 60 };

struct member {
    int version;
    int serves;
    int list_bytes;
};

static struct member *members;
static int member_count;
static atomic_bool has_met, is_client, has_listed;
static pid_t mpi_owner;

static void divide_cores_among_servers(MPI_Comm communicator, bool serves)
{
    MPI_Comm node;
    MPI_Comm_split_type(communicator, serves ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, 0,
                        MPI_INFO_NULL, &node);
    if (!serves)
        return;
    if (!cores_divide(node))
        wire_abort("its host is out of memory");
    MPI_Comm_free(&node);
}

/* Every rank learns who serves, and the clients which devices. */
static void introduce(MPI_Comm communicator, bool serves)
{
    MPI_Comm_set_errhandler(communicator, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_size(communicator, &member_count);
    wire_open(communicator);
    divide_cores_among_servers(communicator, serves);
    struct bytes list = serves ? server_list_devices() : (struct bytes){0};
    struct member own = {PROTOCOL_VERSION, serves, (int)list.size};
    members = wire_allocate((size_t)member_count * sizeof own);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, members, sizeof own, MPI_BYTE, communicator);
    for (int rank = 0; rank < member_count; rank++) {
        if (members[rank].version != PROTOCOL_VERSION)
            wire_abort("another rank has a different version of libaccel");
        size_t size = (size_t)members[rank].list_bytes;
        if (serves && !members[rank].serves && list.size)
            wire_send(rank, COMMAND_TAG, list.data, list.size);
        if (!serves && size) {
            void *theirs = wire_allocate(size);
            wire_receive(rank, COMMAND_TAG, theirs, size);
            client_add_devices(rank, (struct bytes){theirs, size});
        }
    }
    free((void *)list.data);
}

/* The library's messages go over a copy, where they cannot match the program's. */
static accel_status meet(MPI_Comm communicator, bool serves, uint64_t deadline)
{
    accel_status status = communicator_check(communicator, MPI_THREAD_MULTIPLE);
    if (status != ACCEL_OK)
        return status;
    if (atomic_exchange(&has_met, true))
        return fail(ACCEL_ERROR_INVALID_ARGUMENT, "a process can connect or serve only once");
    MPI_Comm copy;
    MPI_Request request;
    MPI_Comm_idup(communicator, &copy, &request);
    struct patience patience = {0};
    for (int done = 0; !done; patience_pause(&patience)) {
        if (clock_now() > deadline)
            wire_abort("no program has connected; one that calls MPI_Init itself must also call "
                       "accel_mpi_connect()");
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
    introduce(copy, serves);
    return ACCEL_OK;
}

void accel_mpi_disconnect(void)
{
    if (!atomic_exchange(&is_client, false))
        return;
    for (int rank = 0; rank < member_count; rank++)
        if (members[rank].serves)
            wire_post(rank, &(struct command){.operation = OP_LEAVE}, sizeof(struct command));
    wire_close();
}

static int disconnect_at_finalize(MPI_Comm self, int key, void *value, void *state)
{
    (void)self, (void)key, (void)value, (void)state;
    accel_mpi_disconnect();
    return MPI_SUCCESS;
}

accel_status accel_mpi_connect(MPI_Comm communicator)
{
    accel_status status = meet(communicator, false, UINT64_MAX);
    if (status != ACCEL_OK)
        return status;
    is_client = true;
    if (has_listed) {
        accel_mpi_disconnect();
        return fail(ACCEL_ERROR_INVALID_ARGUMENT,
                    "accel_mpi_connect() must come before the devices are first listed");
    }
    /* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while MPI still works. */
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, disconnect_at_finalize, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
    return ACCEL_OK;
}

static accel_status serve(MPI_Comm communicator, uint64_t deadline)
{
    accel_status status = meet(communicator, true, deadline);
    if (status != ACCEL_OK)
        return status;
    unsigned clients = 0;
    for (int rank = 0; rank < member_count; rank++)
        clients += !members[rank].serves;
    server_run(clients);
    return clients ? ACCEL_OK
                   : fail(ACCEL_ERROR_NOT_FOUND, "there is no program to serve; start one beside "
                                                 "it: mpirun -n 1 PROGRAM : -n 1 accel serve");
}

accel_status accel_mpi_serve(MPI_Comm communicator)
{
    return serve(communicator, UINT64_MAX);
}

static void start_mpi(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    mpi_owner = getpid();
}

static void finalize_mpi(void)
{
    if (getpid() == mpi_owner)
        MPI_Finalize();
}

int accel_mpi_serve_job_(void)
{
    cores_undo_default_binding();
    start_mpi();
    accel_status status = serve(MPI_COMM_WORLD, clock_now() + (uint64_t)MEETING_SECONDS * SECOND);
    if (status != ACCEL_OK)
        fprintf(stderr, "accel serve: %s\n", accel_last_error());
    fflush(NULL);
    finalize_mpi();
    /* A driver's exit handlers must not run under the work that a client left behind. */
    if (!server_is_idle())
        _exit(EXIT_SUCCESS);
    return status == ACCEL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static accel_status connect_to_job(void)
{
    /* Open MPI would take over the program's signals. */
    setenv("OMPI_MCA_opal_signal", "", false);
    start_mpi();
    atexit(finalize_mpi);
    return accel_mpi_connect(MPI_COMM_WORLD);
}

accel_status accel_mpi_attach_(bool take_mpi, accel_backend *table)
{
    accel_status status = take_mpi ? connect_to_job() : ACCEL_OK;
    has_listed = true;
    if (status == ACCEL_OK && !is_client)
        return fail(ACCEL_ERROR_NOT_FOUND, "accel_mpi_connect() has not been called");
    client_fill_table(table);
    return status;
}
