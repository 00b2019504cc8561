#include "ranks.h"

#include "harness/harness.h"
#include "profile.h"

#include <err.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

int ranks_self(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int ranks_count(void)
{
    int count;
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return count;
}

static double reduce(double value, MPI_Op operation)
{
    profile_begin_mpi();
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
    profile_end_mpi();
    return value;
}

double ranks_sum(double value)
{
    return reduce(value, MPI_SUM);
}

double ranks_most(double value)
{
    return reduce(value, MPI_MAX);
}

double ranks_time(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

void ranks_refuse_if(bool refused, int status, const char *format, ...)
{
    int first = (int)reduce(refused ? ranks_self() : INT_MAX, MPI_MIN);
    if (first == INT_MAX)
        return;
    if (first == ranks_self()) {
        va_list arguments;
        va_start(arguments, format);
        vwarnx(format, arguments);
        va_end(arguments);
    }
    MPI_Finalize();
    exit(status);
}

int64_t *ranks_number(int own_count)
{
    int64_t own = own_count, *firsts = allocate(ranks_count() + 1, sizeof *firsts);
    profile_begin_mpi();
    MPI_Allgather(&own, 1, MPI_INT64_T, firsts + 1, 1, MPI_INT64_T, MPI_COMM_WORLD);
    profile_end_mpi();
    for (int rank = 0; rank < ranks_count(); rank++)
        firsts[rank + 1] += firsts[rank];
    return firsts;
}

static int *starts_of(const int *counts)
{
    int *starts = allocate(ranks_count() + 1, sizeof *starts);
    for (int rank = 0; rank < ranks_count(); rank++) {
        if (__builtin_add_overflow(starts[rank], counts[rank], &starts[rank + 1]))
            errx(EXIT_FAILURE, "a rank would exchange more than %d items at once", INT_MAX);
    }
    return starts;
}

static struct parcel exchange(const void *items, int *counts, int *starts, size_t item_size)
{
    struct parcel arrived = {.counts = allocate(ranks_count(), sizeof(int))};
    MPI_Datatype item;
    profile_begin_mpi();
    MPI_Type_contiguous((int)item_size, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    MPI_Alltoall(counts, 1, MPI_INT, arrived.counts, 1, MPI_INT, MPI_COMM_WORLD);
    int *places = starts_of(arrived.counts);
    arrived.total = places[ranks_count()];
    arrived.items = allocate(arrived.total, item_size);
    MPI_Alltoallv(items, counts, starts, item, arrived.items, arrived.counts, places, item,
                  MPI_COMM_WORLD);
    MPI_Type_free(&item);
    profile_end_mpi();
    free(places);
    free(counts);
    free(starts);
    return arrived;
}

struct parcel ranks_deliver(struct parcel sent, size_t item_size)
{
    struct parcel arrived = exchange(sent.items, sent.counts, starts_of(sent.counts), item_size);
    free(sent.items);
    return arrived;
}

struct parcel ranks_share(const void *items, int count, size_t item_size, int receivers)
{
    int *counts = allocate(ranks_count(), sizeof *counts);
    for (int rank = 0; rank < receivers; rank++)
        counts[rank] = count;
    return exchange(items, counts, allocate(ranks_count(), sizeof(int)), item_size);
}

void parcel_free(struct parcel *parcel)
{
    free(parcel->items);
    free(parcel->counts);
}
