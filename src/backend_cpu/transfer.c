#include "transfer.h"

#include "backend.h"
#include "common/arithmetic.h"
#include "queue.h"

#include <string.h>

enum {
    STEP_BYTES = 4096, /* a multiple of every pattern's size */
    GRAIN_BYTES = 64 << 10,
    /* Up to here a transfer takes a few microseconds, too few to share or to wake a thread for. */
    BRIEF_BYTES = 256 << 10,
};

struct side {
    char *start;
    size_t row_pitch, slice_pitch;
};

struct transfer {
    struct command command;
    /* Moves some of the bytes, counted row after row. */
    void (*move)(const struct transfer *transfer, size_t first, size_t end);
    size_t bytes, row_bytes, rows;
    struct side to, from;
    char pattern[ACCEL_MAX_PATTERN_BYTES]; /* repeated to the array's end */
};

static char *row_start(const struct side *side, size_t row, size_t rows)
{
    return side->start + row / rows * side->slice_pitch + row % rows * side->row_pitch;
}

static void move_copy(const struct transfer *transfer, size_t first, size_t end)
{
    size_t row = first / transfer->row_bytes, column = first % transfer->row_bytes;
    for (; first < end; row++, column = 0) {
        size_t count = smaller(transfer->row_bytes - column, end - first);
        memcpy(row_start(&transfer->to, row, transfer->rows) + column,
               row_start(&transfer->from, row, transfer->rows) + column, count);
        first += count;
    }
}

static void move_byte(const struct transfer *transfer, size_t first, size_t end)
{
    memset(transfer->to.start + first, transfer->pattern[0], end - first);
}

static void move_pattern(const struct transfer *transfer, size_t first, size_t end)
{
    char pattern[ACCEL_MAX_PATTERN_BYTES], *to = transfer->to.start;
    memcpy(pattern, transfer->pattern, sizeof pattern);
    for (; end - first >= sizeof pattern; first += sizeof pattern)
        memcpy(to + first, pattern, sizeof pattern);
    memcpy(to + first, pattern, end - first);
}

static void work(const struct job *job, struct share *share)
{
    const struct transfer *transfer = job->data;
    for (uint64_t first, end; share_next(share, &first, &end);)
        transfer->move(transfer, first * STEP_BYTES, smaller(end * STEP_BYTES, transfer->bytes));
}

static void run(struct command *command, struct queue *queue)
{
    struct transfer *transfer = (struct transfer *)command;
    if (transfer->bytes <= BRIEF_BYTES) {
        transfer->move(transfer, 0, transfer->bytes);
        return;
    }
    queue_run_job(queue, &(struct job){.work = work,
                                       .data = transfer,
                                       .end = divide_up(transfer->bytes, STEP_BYTES),
                                       .grain = GRAIN_BYTES / STEP_BYTES});
}

static accel_status submit(struct queue *queue, struct transfer *transfer)
{
    struct transfer *queued = queue_prepare(queue, run, sizeof *queued);
    if (!queued)
        return cpu_no_memory();
    transfer->command = queued->command;
    *queued = *transfer;
    queue_submit(queue, &queued->command, transfer->bytes <= BRIEF_BYTES);
    return ACCEL_OK;
}

static struct side side_of(const accel_backend_place *place)
{
    char *start = place->memory ? (char *)place->memory->address + place->offset : place->host;
    return (struct side){start, place->row_pitch, place->slice_pitch};
}

accel_status copy_submit(void *stream, const accel_backend_copy *copy)
{
    return submit(stream, &(struct transfer){.move = move_copy,
                                             .bytes = copy->size[0] * copy->size[1] * copy->size[2],
                                             .row_bytes = copy->size[0],
                                             .rows = copy->size[1],
                                             .to = side_of(&copy->to),
                                             .from = side_of(&copy->from)});
}

accel_status fill_submit(void *stream, const accel_backend_fill *fill)
{
    bool one_byte = memcmp(fill->pattern, fill->pattern + 1, fill->pattern_size - 1) == 0;
    struct transfer transfer = {.move = one_byte ? move_byte : move_pattern,
                                .bytes = fill->size,
                                .to.start = (char *)fill->memory->address + fill->offset};
    for (size_t i = 0; i < sizeof transfer.pattern; i++)
        transfer.pattern[i] = (char)fill->pattern[i & (fill->pattern_size - 1)];
    return submit(stream, &transfer);
}
