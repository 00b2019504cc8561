#include "halo.h"

#include "harness/harness.h"
#include "profile.h"

#include <stdlib.h>

static struct neighbour *neighbours_of(const int *counts, int *found)
{
    struct neighbour *neighbours = allocate(ranks_count(), sizeof *neighbours);
    for (int rank = 0, start = 0; rank < ranks_count(); start += counts[rank++]) {
        if (counts[rank])
            neighbours[(*found)++] = (struct neighbour){rank, start, counts[rank]};
    }
    return resize(neighbours, *found, sizeof *neighbours);
}

struct halo halo_create(const struct numbering *numbering)
{
    struct halo halo = {.owned = numbering->owned, .ghost_count = numbering->ghost_count};
    int *wanted = allocate(halo.ghost_count, sizeof *wanted);
    int *counts = allocate(ranks_count(), sizeof *counts);
    for (int i = 0; i < halo.ghost_count; i++) {
        int owner = numbering_owner(numbering, numbering->ghosts[i]);
        wanted[i] = (int)(numbering->ghosts[i] - numbering->firsts[owner]);
        counts[owner]++;
    }
    halo.sources = neighbours_of(counts, &halo.source_count);

    struct parcel asked = ranks_deliver((struct parcel){wanted, counts, 0}, sizeof *wanted);
    halo.sent = asked.items;
    halo.sent_count = asked.total;
    halo.targets = neighbours_of(asked.counts, &halo.target_count);
    halo.requests = allocate(halo.source_count + halo.target_count, sizeof(MPI_Request));
    free(asked.counts);
    return halo;
}

void halo_free(struct halo *halo)
{
    free(halo->sent);
    free(halo->sources);
    free(halo->targets);
    free(halo->requests);
}

void halo_start(const struct halo *halo, const void *packed, void *ghosts, MPI_Datatype type)
{
    int size;
    MPI_Request *request = halo->requests;
    profile_begin_mpi();
    MPI_Type_size(type, &size);
    for (int i = 0; i < halo->source_count; i++) {
        struct neighbour from = halo->sources[i];
        MPI_Irecv((char *)ghosts + (size_t)from.start * size, from.count, type, from.rank, 0,
                  MPI_COMM_WORLD, request++);
    }
    for (int i = 0; i < halo->target_count; i++) {
        struct neighbour to = halo->targets[i];
        MPI_Isend((const char *)packed + (size_t)to.start * size, to.count, type, to.rank, 0,
                  MPI_COMM_WORLD, request++);
    }
    profile_end_mpi();
}

void halo_finish(const struct halo *halo)
{
    profile_begin_mpi();
    MPI_Waitall(halo->source_count + halo->target_count, halo->requests, MPI_STATUSES_IGNORE);
    profile_end_mpi();
}

void halo_update(const struct halo *halo, double *values)
{
    double *packed = allocate(halo->sent_count, sizeof *packed);
    for (int i = 0; i < halo->sent_count; i++)
        packed[i] = values[halo->sent[i]];
    halo_start(halo, packed, values + halo->owned, MPI_DOUBLE);
    halo_finish(halo);
    free(packed);
}
