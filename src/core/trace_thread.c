/* Traces what a host thread does: its calls, its builds and the regions that the program names. */
#include "core/trace.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_REGION = 64 };

struct region {
    struct region *outer;
    uint64_t start;
    char name[];
};

struct traced_thread {
    uint64_t id;
    unsigned call_depth;
    unsigned region_depth;
    size_t regions_left_out; /* that are open inside `region` */
    struct region *region;
};

static _Thread_local struct traced_thread this_thread;

static void add_until_now(struct traced_thread *thread, struct trace_slice *slice)
{
    slice->end = clock_now();
    if (!thread->id) {
        char name[16] = "";
        pthread_getname_np(pthread_self(), name, sizeof name);
        thread->id = (uint64_t)gettid();
        trace_file_name_track(thread->id, name);
    }
    slice->track = thread->id;
    trace_file_add(slice);
}

struct trace_call trace_call_begin(const char *function)
{
    return (struct trace_call){function, this_thread.call_depth++ ? 0 : clock_now()};
}

void trace_call_finish(const struct trace_call *call)
{
    static const char twin[] = "_sized";
    struct traced_thread *thread = &this_thread;
    if (--thread->call_depth)
        return;
    size_t length = strlen(call->function);
    if (strcmp(call->function + length - strlen(twin), twin) == 0)
        length -= strlen(twin);
    add_until_now(thread,
                  &(struct trace_slice){"call", call->function, length, .start = call->start});
}

void trace_build(const accel_device_info *device, const char *name, uint64_t start)
{
    if (tracing)
        add_until_now(&this_thread, &(struct trace_slice){"build", name, strlen(name),
                                                          .start = start, .device = device->name});
}

void accel_region_begin(const char *name)
{
    if (!tracing)
        return;
    struct traced_thread *thread = &this_thread;
    name = name ? name : "";
    bool has_room = !thread->regions_left_out && thread->region_depth < DEEPEST_REGION;
    struct region *region = has_room ? malloc(sizeof *region + strlen(name) + 1) : NULL;
    if (!region) {
        thread->regions_left_out++;
        return;
    }
    memcpy(region->name, name, strlen(name) + 1);
    region->outer = thread->region;
    thread->region = region;
    thread->region_depth++;
    region->start = clock_now();
}

void accel_region_end(void)
{
    if (!tracing)
        return;
    struct traced_thread *thread = &this_thread;
    struct region *region = thread->region;
    if (thread->regions_left_out) {
        thread->regions_left_out--;
    } else if (region) {
        add_until_now(thread, &(struct trace_slice){"region", region->name, strlen(region->name),
                                                    .start = region->start});
        thread->region = region->outer;
        thread->region_depth--;
        free(region);
    }
}
