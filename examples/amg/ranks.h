/* What the ranks of MPI_COMM_WORLD do together. All but the first two calls are collective. */
#ifndef AMG_RANKS_H
#define AMG_RANKS_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int ranks_self(void);
int ranks_count(void);

double ranks_sum(double value);
double ranks_most(double value);
/* The time, once every rank has come this far. */
double ranks_time(void);

/* If any rank is refused, the first of them says why, and all exit with `status`. */
__attribute__((format(printf, 3, 4))) void ranks_refuse_if(bool refused, int status,
                                                           const char *format, ...);

/* Numbers the ranks' items in turn: rank r has those from [r] up to [r + 1]. The caller frees it.
 */
int64_t *ranks_number(int own_count);

/* Items of one size, in order of the rank that they go to or came from. */
struct parcel {
    void *items;
    int *counts; /* for each rank */
    int total;   /* set on arrival */
};

/* Sends each rank its part, frees what was sent, and returns what arrived. */
struct parcel ranks_deliver(struct parcel sent, size_t item_size);
/* The same, where this rank has items for the first `receivers` ranks, the same for each. */
struct parcel ranks_share(const void *items, int count, size_t item_size, int receivers);
void parcel_free(struct parcel *parcel);

#endif
