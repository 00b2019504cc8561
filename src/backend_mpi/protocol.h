/* What ranks say to each other.
 *
 * A command goes to a server under COMMAND_TAG, and whatever belongs to it (a reply, a program, a
 * transfer's bytes) under a tag of its own. A handle is a server's pointer. Events and gates are
 * named by their client instead, so that making one needs no reply. */
#ifndef ACCEL_MPI_PROTOCOL_H
#define ACCEL_MPI_PROTOCOL_H

#include <accel.h>

enum { PROTOCOL_VERSION = 1, COMMAND_TAG = 0 };

enum operation {
    /* These have no lane, and run in any order. */
    OP_LEAVE,
    OP_LANE_CREATE,
    OP_ALLOCATE,
    OP_FREE,
    OP_BUILD,
    OP_PROGRAM_DESTROY,
    OP_KERNEL,
    OP_BINARY,
    OP_VARIABLE,
    OP_GRAPH_DESTROY,
    OP_GATE_OPEN,
    OP_EVENT_DESTROY,
    OP_EVENT_QUERY,
    OP_EVENT_WAIT,
    OP_EVENT_ELAPSED,
    /* These run in the order of their lane, which is a stream or a device's own. */
    OP_LANE_DESTROY,
    OP_LAUNCH,
    OP_COPY,
    OP_FILL,
    OP_TRANSFER,
    OP_PEER_TRANSFER,
    OP_WAIT,
    OP_PROBE, /* a wait that leaves any failure for the next */
    OP_GATE_CLOSE,
    OP_RECORD,
    OP_JOIN,
    OP_GRAPH_BEGIN,
    OP_GRAPH_END,
    OP_GRAPH_LAUNCH,
    OP_COUNT,
};

struct command {
    uint32_t operation;
    int32_t tag; /* zero if no reply is wanted */
    uint64_t lane;
    uint64_t object;
    uint64_t value;
};

/* `extra_bytes` follow in a message of their own: a failure's text, or a longer result. */
struct reply {
    uint64_t status;
    uint64_t value;
    uint64_t extra_bytes;
};

struct binding {
    uint64_t memory;
    uint64_t offset;
    uint64_t size;
};

/* One binding for each parameter follows, and then the packed arguments. */
struct launch_command {
    struct command header;
    accel_range range;
    struct binding bindings[];
};

enum {
    MAX_COMMAND_BYTES = sizeof(struct launch_command) +
                        ACCEL_MAX_PARAMETERS * sizeof(struct binding) + ACCEL_MAX_ARGUMENT_BYTES
};

struct fill_command {
    struct command header;
    struct binding range;
    unsigned char pattern[ACCEL_MAX_PATTERN_BYTES];
};

struct region {
    uint64_t memory; /* zero in a client's own memory */
    uint64_t offset;
    uint64_t row_pitch;
    uint64_t slice_pitch;
};

/* `own` is on the device of the command's lane. The header's object is the lane of the other's. */
struct copy_command {
    struct command header;
    struct region own, other;
    size_t size[3];
    size_t piece_bytes; /* both ends cut a transfer in the same way */
    int other_rank;
    bool outward; /* from `own` to `other` */
    bool blocking;
};

/* The sections of device lists, programs and kernels. */
enum part {
    PART_INFO,
    PART_TEXT,
    PART_BINARY,
    PART_NAME,
    PART_OPTIONS,
    PART_INCLUDE_PATH,
    PART_DIRECTORY,
    PART_FILE_PATH,
    PART_FILE,
};

/* Stands, in all of a program's texts, for the folder where the server will keep its files. */
#define MIRROR_MARK "/\x01mirror\x01"

#endif
