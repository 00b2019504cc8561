/* A server is an ordinary user of libaccel that takes its calls from messages. */
#ifndef ACCEL_MPI_SERVER_H
#define ACCEL_MPI_SERVER_H

#include "backend_mpi/wire.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#define HANDLE(number) ((void *)(uintptr_t)(number))

/* The caller frees the data. */
struct bytes server_list_devices(void);
/* Serves until that many clients have left, and closes the wire. */
void server_run(unsigned clients);
/* Whether the clients have closed every device. */
bool server_is_idle(void);
/* To come before this thread blocks: has another listen for commands at once. */
void server_hand_over(void);

struct fault {
    accel_status status;
    char *message;
};

/* An event or a gate. It is raised when the event has been recorded, or the gate opened. */
struct signal {
    uint64_t name;
    int rank;
    atomic_uint references;
    atomic_bool raised;
    accel_event *event;
    struct fault fault;
};

struct request {
    STAILQ_ENTRY(request) link;
    int rank;
    struct signal *signals[2]; /* those that `object` and `value` name */
    struct answer answer;      /* its extra bytes are freed with the request */
    struct command command[];
};

/* A stream, and the commands that wait their turn. One thread at a time runs them, and may block.
 */
struct lane {
    pthread_mutex_t lock; /* for these two */
    STAILQ_HEAD(, request) requests;
    bool running;

    accel_device *device;
    accel_stream *stream;
    struct fault fault; /* the first since the client's last wait */
    accel_pinned *staging;
};

/* Keeps this thread's error for the client's next wait. */
void lane_note(struct lane *lane, accel_status status);
void lane_drain(struct lane *lane);

struct memory {
    accel_buffer *buffer;
    pthread_mutex_t lock;
    accel_buffer *view; /* the latest that a launch used, since some drivers are slow to make one */
    size_t view_offset;
};

struct memory *memory_adopt(accel_buffer *buffer);
void memory_release(struct memory *memory);

/* Gives the request the signals that it names. Called in the order of arrival, by one thread. */
void signals_attach(struct request *request);
void signal_release(struct signal *signal);
void signal_raise(struct signal *signal);
void signal_await(struct signal *signal);

/* Runs the command, replies and frees the request. */
void request_execute(struct request *request);

typedef accel_status handler(struct lane *lane, struct request *request);
handler serve_wait, serve_copy, serve_transfer, serve_peer_transfer;
handler serve_build, serve_program_destroy, serve_kernel, serve_binary, serve_variable;

/* A folder that holds a program's included files, each under its path on the client. */
struct mirror;
accel_status mirror_create(struct bytes bundle, const char *directory, struct mirror **out);
accel_status mirror_add(const struct mirror *mirror, const char *path, const char *text);
void mirror_destroy(struct mirror *mirror);
void mirror_destroy_all(void);
/* Copies that the caller frees: with the folder for each MIRROR_MARK, or with no such folder. */
char *mirror_expand(const struct mirror *mirror, const char *text);
char *mirror_hide(const char *text);

#endif
