/* Seeded random operations on several streams must agree with plain C. Each buffer belongs to one
 * stream at a time and moves to another by an event, so the result is determined. */
#include "support.h"

#include <unistd.h>

enum { SLOTS = 6, STREAMS = 3, SIZE = 2 * BYTES, STEPS = 400, SEEDS = 4 };

struct slot {
    accel_buffer *buffer;
    size_t stream;
    uint32_t words[SIZE / 4];
};

/* Host memory that queued work reads or writes. */
struct parcel {
    char got[SIZE];
    char wanted[SIZE];
};

struct world {
    const struct fixture *f;
    uint64_t seed;
    accel_kernel *kernel;
    accel_stream *streams[STREAMS];
    struct slot slots[SLOTS];
    struct parcel parcels[STEPS];
    size_t parcel_count;
};

/* What one step works on. */
struct step {
    struct slot *slot;
    accel_stream *stream;
    size_t offset;
    size_t size;
    char *model; /* of those bytes */
    struct parcel *parcel;
};

static size_t pick(struct world *world, size_t count)
{
    return random_next(&world->seed) % count;
}

static void move_slot(struct world *world, struct slot *slot, size_t stream)
{
    accel_event *event;
    assert_ok(accel_event_record(world->streams[slot->stream], &event));
    assert_ok(accel_stream_wait_event(world->streams[stream], event));
    accel_event_release(event);
    slot->stream = stream;
}

static void do_replace(struct world *world, const struct step *step)
{
    struct slot *slot = step->slot;
    accel_buffer_release(slot->buffer);
    accel_buffer_desc desc = {.size = SIZE, .stream = pick(world, 2) ? step->stream : NULL};
    memset(slot->words, 0, SIZE);
    if (pick(world, 3) == 0) {
        fill_random(slot->words, SIZE, world->seed);
        desc.data = slot->words;
    }
    assert_ok(accel_buffer_create(world->f->device, &desc, &slot->buffer));
    slot->stream = pick(world, STREAMS);
}

static void do_write(struct world *world, const struct step *step)
{
    fill_random(step->model, step->size, world->seed);
    memcpy(step->parcel->got, step->model, step->size);
    memcpy(step->parcel->wanted, step->model, step->size);
    assert_ok((pick(world, 8) ? accel_buffer_write_async : accel_buffer_write)(
        step->slot->buffer, step->stream, step->offset, step->size, step->parcel->got));
}

static void do_read(struct world *world, const struct step *step)
{
    accel_buffer *view;
    memcpy(step->parcel->wanted, step->model, step->size);
    assert_ok(accel_buffer_view(step->slot->buffer, step->offset, step->size, &view));
    assert_ok((pick(world, 8) ? accel_buffer_read_async : accel_buffer_read)(
        view, step->stream, 0, step->size, step->parcel->got));
    accel_buffer_release(view);
}

static void do_fill(struct world *world, const struct step *step)
{
    char byte = (char)pick(world, 256);
    memset(step->model, byte, step->size);
    assert_ok(
        accel_buffer_fill(step->slot->buffer, step->stream, step->offset, step->size, &byte, 1));
}

static void do_copy(struct world *world, const struct step *step)
{
    struct slot *from = &world->slots[pick(world, SLOTS)];
    if (from == step->slot)
        return;
    move_slot(world, from, step->slot->stream);
    size_t offset = pick(world, SIZE - step->size + 1);
    memcpy(step->model, (char *)from->words + offset, step->size);
    assert_ok(accel_buffer_copy(step->slot->buffer, step->stream, step->offset, step->size,
                                from->buffer, offset));
}

static void do_launch(struct world *world, const struct step *step)
{
    uint32_t n = (uint32_t)random_next(&world->seed);
    for (size_t i = 0; i < WORDS; i++)
        step->slot->words[i] = 3 * step->slot->words[i] + n;
    assert_ok(accel_kernel_launch(world->kernel, step->stream, ITEMS(WORDS),
                                  ACCEL_ARGS(step->slot->buffer, n)));
}

static void do_graph(struct world *world, const struct step *step)
{
    accel_graph *graph;
    assert_ok(accel_graph_begin(step->stream));
    do_fill(world, step);
    do_launch(world, step);
    assert_ok(accel_graph_end(step->stream, &graph));
    assert_ok(accel_graph_launch(graph, step->stream));
    accel_graph_release(graph);
}

static void do_map(struct world *world, const struct step *step)
{
    void *mapped;
    assert_ok(accel_buffer_map(step->slot->buffer, step->stream, step->offset, step->size,
                               ACCEL_MAP_READ_WRITE, &mapped));
    assert_memory_equal(mapped, step->model, step->size);
    fill_random(step->model, step->size, world->seed);
    memcpy(mapped, step->model, step->size);
    assert_ok(accel_buffer_unmap(step->slot->buffer, step->stream, mapped));
}

static void pause_briefly(accel_status status, void *data)
{
    (void)status, (void)data;
    usleep(300);
}

/* Lets the host run ahead of the stream. */
static void do_pause(struct world *world, const struct step *step)
{
    assert_ok(accel_stream_callback(step->stream, pause_briefly, NULL));
    move_slot(world, step->slot, pick(world, STREAMS));
}

static void do_replace_stream(struct world *world, const struct step *step)
{
    accel_event *event;
    accel_stream *next = world->streams[step->slot->stream] = make_stream(world->f);
    assert_ok(accel_event_record(step->stream, &event));
    accel_stream_release(step->stream);
    assert_ok(accel_stream_wait_event(next, event));
    accel_event_release(event);
}

static void take_step(struct world *world)
{
    static void (*const operations[])(struct world *, const struct step *) = {
        do_replace, do_replace, do_write,  do_write, do_read, do_read,  do_read,
        do_fill,    do_copy,    do_launch, do_graph, do_map,  do_pause, do_replace_stream,
    };
    struct step step = {.slot = &world->slots[pick(world, SLOTS)]};
    step.stream = world->streams[step.slot->stream];
    step.offset = pick(world, SIZE);
    step.size = 1 + pick(world, SIZE - step.offset);
    step.model = (char *)step.slot->words + step.offset;
    step.parcel = &world->parcels[world->parcel_count++];
    operations[pick(world, ARRAY_LEN(operations))](world, &step);
}

static void run_world(struct world *world)
{
    for (size_t i = 0; i < STREAMS; i++)
        world->streams[i] = make_stream(world->f);
    for (size_t i = 0; i < SLOTS; i++)
        world->slots[i].buffer = make_buffer(world->f, SIZE, NULL);
    for (size_t i = 0; i < STEPS; i++)
        take_step(world);
    for (size_t i = 0; i < STREAMS; i++)
        accel_stream_release(world->streams[i]);
    assert_ok(accel_device_wait(world->f->device));
    for (size_t i = 0; i < STEPS; i++)
        assert_memory_equal(world->parcels[i].got, world->parcels[i].wanted, SIZE);
    for (size_t i = 0; i < SLOTS; i++) {
        assert_buffer_equal(world->f, world->slots[i].buffer, world->slots[i].words);
        accel_buffer_release(world->slots[i].buffer);
    }
}

static void random_operations_agree_with_the_host(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *kernel = advance_kernel(f);
    static struct world world;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        world = (struct world){.f = f, .seed = seed, .kernel = kernel};
        run_world(&world);
    }
    assert_ok(accel_device_wait(f->device));
    accel_pool_usage usage = accel_device_pool_usage(f->device);
    assert_int_equal(usage.used + usage.pending, 0);
    accel_kernel_release(kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_operations_agree_with_the_host),
    };
    mock_enable();
    return run_on_every_device(tests, ARRAY_LEN(tests));
}
