/* Brings a rank the values at its ghosts, with one message from each neighbour. */
#ifndef AMG_HALO_H
#define AMG_HALO_H

#include "numbering.h"
#include "ranks.h"

struct neighbour {
    int rank, start, count;
};

struct halo {
    int owned, ghost_count, sent_count;
    int *sent; /* the owned points that other ranks want, neighbour by neighbour */
    int source_count, target_count;
    struct neighbour *sources, *targets;
    MPI_Request *requests;
};

/* The ghosts must be in rising order. Collective. */
struct halo halo_create(const struct numbering *numbering);
void halo_free(struct halo *halo);

/* `packed` has the values at halo->sent. Leave both arrays alone until halo_finish(). */
void halo_start(const struct halo *halo, const void *packed, void *ghosts, MPI_Datatype type);
void halo_finish(const struct halo *halo);

/* Fills in the ghosts' values, which follow the owned ones. */
void halo_update(const struct halo *halo, double *values);

#endif
