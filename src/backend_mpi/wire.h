/* Every message of the library. MPI's own waits spin, so these poll, and soon sleep in between.
 * Once the wire is closed, nothing here touches MPI and each call is false or fails. */
#ifndef ACCEL_MPI_WIRE_H
#define ACCEL_MPI_WIRE_H

#include "common/sections.h"
#include "library.h"
#include "protocol.h"

/* Takes over the communicator. */
void wire_open(MPI_Comm communicator);
/* Interrupts other threads' waits, and returns when none of them is in MPI. */
void wire_close(void);
bool wire_is_open(void);
int wire_rank(void);

/* Ends the whole job, for what no rank can recover from. */
_Noreturn void wire_abort(const char *reason);
/* Zeroed. A rank with no room for a message cannot keep in step, so that ends the job. */
void *wire_allocate(size_t size);

/* Starts zeroed, for each wait. */
struct patience {
    unsigned polls;
    uint64_t began;
};
/* Lets time pass between two polls: none at first, then a small part of the time so far. */
void patience_pause(struct patience *patience);

/* A tag that neither this rank nor `rank` is using with the other. */
int wire_tag(int rank);
bool wire_send(int rank, int tag, const void *data, size_t size);
bool wire_receive(int rank, int tag, void *data, size_t size);
bool wire_has_arrived(int rank, int tag);

/* One end of a transfer's piece, of under 2 GiB. */
struct rectangle {
    char *start;
    size_t size[3];
    size_t row_pitch;
    size_t slice_pitch;
};
/* Does not sleep, because most transports move only while both ends poll. */
bool wire_move(int rank, int tag, bool send, const struct rectangle *rectangle);

/* The next command from any rank, or NULL. Valid until the next call; for one thread at a time. */
const struct command *wire_poll_command(int *rank, size_t *size);
/* Sends a command that has no reply. */
accel_status wire_post(int rank, const struct command *command, size_t size);

/* If a call asks for `extra` and succeeds, it frees the data, which ends in a NUL. */
struct answer {
    uint64_t value;
    struct bytes extra;
};
/* A failure's text becomes this thread's error, after the rank's number. `out` may be NULL. */
accel_status wire_await_reply(int rank, int tag, struct answer *out);
accel_status wire_call(int rank, struct command *command, size_t size, struct answer *out);
void wire_reply(int rank, int tag, accel_status status, const struct answer *answer);

accel_status wire_refuse_closed(void);

#endif
