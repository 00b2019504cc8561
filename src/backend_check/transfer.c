#include "transfer.h"

#include "backend_cpu/backend.h"
#include "backend_cpu/transfer.h"
#include "block.h"

struct side {
    struct block *block; /* NULL for host memory */
    uint64_t offset;     /* in the block, or the host's address; 0 with no block is no side */
    size_t row_pitch, slice_pitch;
};

struct transfer {
    struct step step;
    struct side to, from;
    size_t size[3];
    const char *name;
};

static uint64_t row_offset(const struct transfer *transfer, const struct side *side, size_t row)
{
    return side->offset + row / transfer->size[1] * side->slice_pitch +
           row % transfer->size[1] * side->row_pitch;
}

static bool leave_footprint(const struct transfer *transfer, const struct side *side,
                            enum touch touch, struct findings *findings)
{
    static struct trail host_trail;
    if (!side->block && !side->offset)
        return true;
    size_t rows = transfer->size[1] * transfer->size[2], width = transfer->size[0];
    struct footprint footprint = {side->offset, row_offset(transfer, side, rows - 1) + width,
                                  .origin = side->offset / 8 * 8};
    if (rows > 1 && !(footprint.bits = bits_create(footprint.end - footprint.origin)))
        return false;
    for (size_t row = 0; footprint.bits && row < rows; row++)
        footprint_mark(&footprint, row_offset(transfer, side, row),
                       row_offset(transfer, side, row) + width);
    bool added = trail_add(side->block ? &side->block->trail : &host_trail, &transfer->step,
                           &(struct toucher){touch, .name = transfer->name}, &footprint, findings);
    free(footprint.bits);
    return added;
}

static void run(struct step *step)
{
    const struct transfer *transfer = (struct transfer *)step;
    const struct side *to = &transfer->to, *from = &transfer->from;
    struct findings findings = {0};
    bool enough = leave_footprint(transfer, from, TOUCH_READ, &findings) &&
                  leave_footprint(transfer, to, TOUCH_WRITE, &findings);
    for (size_t row = 0; to->block && row < transfer->size[1] * transfer->size[2]; row++)
        enough &= contents_copy(&to->block->contents, row_offset(transfer, to, row),
                                from->block ? &from->block->contents : NULL,
                                row_offset(transfer, from, row), transfer->size[0]);
    findings_report(&findings, step->stream->queue, NULL);
    if (!enough)
        queue_fail(step->stream->queue, ACCEL_ERROR_OUT_OF_MEMORY, "no room to check %s",
                   transfer->name);
}

static struct side side_of(const accel_backend_place *place)
{
    struct side side = {NULL, (uintptr_t)place->host, place->row_pitch, place->slice_pitch};
    if (place->memory) {
        side.block = place->memory->handle;
        side.offset = place->memory->address + place->offset - (uintptr_t)side.block->contents.base;
    }
    return side;
}

static accel_status submit(struct stream *stream, struct transfer *transfer)
{
    struct transfer *queued = step_prepare(stream, run, sizeof *queued);
    if (!queued)
        return cpu_no_memory();
    transfer->step = queued->step;
    *queued = *transfer;
    step_submit(&queued->step, true);
    return ACCEL_OK;
}

accel_status checked_copy(void *handle, const accel_backend_copy *copy)
{
    struct stream *stream = handle;
    struct transfer transfer = {.to = side_of(&copy->to),
                                .from = side_of(&copy->from),
                                .size = {copy->size[0], copy->size[1], copy->size[2]},
                                .name = "a copy"};
    order_begin(stream);
    accel_status status = submit(stream, &transfer);
    if (status == ACCEL_OK)
        status = copy_submit(stream->queue, copy);
    order_end();
    return status;
}

accel_status checked_fill(void *handle, const accel_backend_fill *fill)
{
    struct stream *stream = handle;
    struct transfer transfer = {
        .to = side_of(&(accel_backend_place){.memory = fill->memory, .offset = fill->offset}),
        .size = {fill->size, 1, 1},
        .name = "a fill"};
    order_begin(stream);
    accel_status status = submit(stream, &transfer);
    if (status == ACCEL_OK)
        status = fill_submit(stream->queue, fill);
    order_end();
    return status;
}
