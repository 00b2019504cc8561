#include "specialize.h"

#include "common/util.h"
#include "specialize_thread.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_INTEGERS = 48,
    MOST_VARIANTS = 6, /* compiled, or found in the cache */
    MOST_COMPILES = 4,
    /* The first compile comes after this much device time, and each later one needs more. */
    HOT_MILLISECONDS = 10,
    HOT_GROWTH = 4,
    /* The cache is tried, and the device's time read, at each of a window's first launches. After
     * that only the time is, and only this often. */
    EARLY_LAUNCHES = 8,
};

/* What is watched of a launch: each is a bit in a mask, and a value. */
enum { TRAIT_NEEDS, TRAIT_GROUP, TRAIT_INTEGERS, MOST_TRAITS = TRAIT_INTEGERS + MOST_INTEGERS };
enum { GROUP_BITS = 21 };

struct traits {
    uint64_t values[MOST_TRAITS];
};

struct specialized {
    struct background_task task;
    struct specializer *specializer;
    uint64_t fixed; /* the traits that it assumes; TRAIT_NEEDS is always among them */
    struct traits traits;
    struct variant variant;
    atomic_bool ready, finished;
};

/* The launches that no variant has served since the last was ordered. */
struct window {
    uint64_t launches;
    uint64_t changed; /* the traits that have */
    uint64_t probed;  /* the traits that were fixed when the cache was last tried */
    double start_seconds;
    bool is_retry;
};

struct specializer {
    const struct general_kernel *kernel;
    bool immediate;
    unsigned trait_count;
    uint8_t parameter_of[MOST_TRAITS];
    atomic_uint count;
    struct specialized *variants[MOST_VARIANTS];
    atomic_bool closed; /* no more variants will be made */

    pthread_mutex_t lock; /* guards the rest, and the making of variants */
    unsigned compiles;
    struct window window;
    struct traits previous;
    uint64_t ever_changed;
    void *functions[4]; /* the general code that has been used, by TRAIT_NEEDS */
};

static bool is_integer(const accel_parameter_info *parameter)
{
    return parameter->kind == ACCEL_PARAMETER_NUMBER && parameter->type >= ACCEL_TYPE_BOOL &&
           parameter->type <= ACCEL_TYPE_U64;
}

struct specializer *specializer_create(const struct general_kernel *kernel)
{
    const accel_backend_kernel *described = &kernel->described;
    const char *mode = getenv("ACCEL_SPECIALIZE");
    bool immediate = mode && strcmp(mode, "now") == 0;
    bool can_gain = described->info.path != ACCEL_PATH_REFERENCE &&
                    kernel->module->destination->device->loader->seconds;
    if ((mode && strcmp(mode, "0") == 0) || !(immediate || can_gain))
        return NULL;
    struct specializer *specializer = malloc(sizeof *specializer);
    if (!specializer)
        return NULL;
    *specializer = (struct specializer){.kernel = kernel,
                                        .immediate = immediate,
                                        .trait_count = TRAIT_INTEGERS,
                                        .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < described->info.parameter_count; i++) {
        if (is_integer(&described->parameters[i]) && specializer->trait_count < MOST_TRAITS)
            specializer->parameter_of[specializer->trait_count++] = (uint8_t)i;
    }
    return specializer;
}

void specializer_hurry(struct specializer *specializer)
{
    specializer->immediate = true;
}

void specializer_destroy(struct specializer *specializer)
{
    for (unsigned i = 0; specializer && i < specializer->count; i++) {
        background_cancel(&specializer->variants[i]->task);
        variant_destroy(&specializer->variants[i]->variant);
        free(specializer->variants[i]);
    }
    free(specializer);
}

static uint64_t read_integer(const char *bytes, uint32_t size)
{
    uint64_t value = 0;
    if (size == sizeof(uint32_t))
        memcpy(&value, bytes, sizeof(uint32_t));
    else
        memcpy(&value, bytes, size);
    return value;
}

static void read_traits(const struct specializer *specializer, const accel_backend_launch *launch,
                        struct traits *out)
{
    const accel_backend_kernel *kernel = launch->kernel;
    const size_t *group = launch->group;
    out->values[TRAIT_NEEDS] = launch->overlap + 2u * launch->large;
    /* A back end may regroup a kernel that cannot tell. */
    out->values[TRAIT_GROUP] = kernel->info.observes_groups
                                   ? group[0] | (group[1] | group[2] << GROUP_BITS) << GROUP_BITS
                                   : 0;
    for (unsigned i = TRAIT_INTEGERS; i < specializer->trait_count; i++) {
        const accel_parameter_info *parameter = &kernel->parameters[specializer->parameter_of[i]];
        out->values[i] =
            read_integer((const char *)launch->arguments + parameter->offset, parameter->size);
    }
}

static uint64_t differences(const struct specializer *specializer, const struct traits *a,
                            const struct traits *b)
{
    uint64_t mask = 0;
    for (unsigned i = 0; i < specializer->trait_count; i++)
        mask |= (uint64_t)(a->values[i] != b->values[i]) << i;
    return mask;
}

/* The result points into `arguments`. */
static struct compile_facts facts_of(const struct specializer *specializer, uint64_t fixed,
                                     const struct traits *traits,
                                     struct known_argument arguments[MOST_INTEGERS])
{
    struct compile_facts facts = {.overlap = traits->values[TRAIT_NEEDS] & 1,
                                  .large = traits->values[TRAIT_NEEDS] >> 1,
                                  .explore = true,
                                  .arguments = arguments};
    for (unsigned d = 0; d < 3 && fixed >> TRAIT_GROUP & 1; d++)
        facts.group_size[d] =
            traits->values[TRAIT_GROUP] >> d * GROUP_BITS & ((1 << GROUP_BITS) - 1);
    for (unsigned i = TRAIT_INTEGERS; i < specializer->trait_count; i++) {
        if (fixed >> i & 1)
            arguments[facts.argument_count++] =
                (struct known_argument){specializer->parameter_of[i], traits->values[i]};
    }
    return facts;
}

static accel_status build(struct specialized *specialized, int cancel)
{
    const struct general_kernel *kernel = specialized->specializer->kernel;
    struct known_argument arguments[MOST_INTEGERS];
    const struct compile_facts facts =
        facts_of(specialized->specializer, specialized->fixed, &specialized->traits, arguments);
    accel_status status = variant_build(kernel, &facts, cancel, &specialized->variant);
    specialized->ready = status == ACCEL_OK &&
                         specialized->variant.described.info.path == kernel->described.info.path;
    specialized->finished = true;
    return status;
}

/* If this fails, the general code goes on serving. */
static void build_in_background(struct background_task *task, int cancel)
{
    build((struct specialized *)task, cancel);
}

static struct specialized *add_variant(struct specializer *specializer, uint64_t fixed,
                                       const struct traits *traits)
{
    struct specialized *specialized = malloc(sizeof *specialized);
    if (!specialized)
        return NULL;
    *specialized = (struct specialized){.task.run = build_in_background,
                                        .specializer = specializer,
                                        .fixed = fixed | 1 << TRAIT_NEEDS,
                                        .traits = *traits};
    specializer->variants[specializer->count] = specialized;
    specializer->closed = ++specializer->count == MOST_VARIANTS;
    return specialized;
}

/* The newest variant whose assumptions hold, whether or not it is ready. */
static const struct specialized *find_variant(const struct specializer *specializer,
                                              const struct traits *traits)
{
    for (unsigned i = specializer->count; i-- > 0;) {
        const struct specialized *specialized = specializer->variants[i];
        if (!(differences(specializer, &specialized->traits, traits) & specialized->fixed))
            return specialized;
    }
    return NULL;
}

static double general_seconds(const struct specializer *specializer)
{
    const accel_backend_loader *loader = specializer->kernel->module->destination->device->loader;
    double seconds = 0;
    for (size_t i = 0; i < ARRAY_LEN(specializer->functions); i++)
        seconds += specializer->functions[i] ? loader->seconds(specializer->functions[i]) : 0;
    return seconds;
}

static bool is_hot(const struct specializer *specializer, const accel_backend_launch *launch)
{
    const struct window *window = &specializer->window;
    size_t hot_size = specializer->kernel->module->destination->wanted.hot_launch_size;
    size_t items = launch->items[0] * launch->items[1] * launch->items[2];
    if (hot_size && specializer->count == 0 && items + launch->buffer_bytes >= hot_size)
        return true;
    if (window->launches < 2 ||
        (window->launches > EARLY_LAUNCHES && window->launches % EARLY_LAUNCHES))
        return false;
    double needed = HOT_MILLISECONDS * 1e-3;
    for (unsigned i = 0; i < specializer->compiles; i++)
        needed *= HOT_GROWTH;
    return general_seconds(specializer) - window->start_seconds >= needed;
}

static bool is_cached(struct specializer *specializer, uint64_t fixed, const struct traits *traits)
{
    struct window *window = &specializer->window;
    if (window->launches > EARLY_LAUNCHES || window->probed == fixed)
        return false;
    window->probed = fixed;
    struct known_argument arguments[MOST_INTEGERS];
    const struct compile_facts facts = facts_of(specializer, fixed, traits, arguments);
    return variant_is_cached(specializer->kernel, &facts);
}

static void order(struct specializer *specializer, uint64_t fixed, const struct traits *traits,
                  bool cached)
{
    struct specialized *specialized = add_variant(specializer, fixed, traits);
    if (!specialized || !background_submit(&specialized->task, cached) ||
        (!cached && ++specializer->compiles == MOST_COMPILES))
        specializer->closed = true;
    specializer->window = (struct window){0};
}

static void note_launch(struct specializer *specializer, const accel_backend_launch *launch,
                        const struct traits *traits)
{
    struct window *window = &specializer->window;
    uint64_t changed = differences(specializer, &specializer->previous, traits);
    if (window->launches || window->is_retry || specializer->count)
        specializer->ever_changed |= changed;
    specializer->functions[traits->values[TRAIT_NEEDS]] = launch->function;
    if (window->launches++)
        window->changed |= changed;
    else
        window->start_seconds = general_seconds(specializer);
    if (changed)
        memcpy(&specializer->previous, traits, specializer->trait_count * sizeof *traits->values);
}

static void watch(struct specializer *specializer, const accel_backend_launch *launch,
                  const struct traits *traits)
{
    struct window *window = &specializer->window;
    note_launch(specializer, launch, traits);
    if (specializer->count && !specializer->variants[specializer->count - 1]->finished)
        return;
    /* The last variant is one that will go on matching. */
    bool last =
        specializer->compiles == MOST_COMPILES - 1 || specializer->count == MOST_VARIANTS - 1;
    uint64_t fixed = ~(last ? specializer->ever_changed : window->changed);
    if (is_cached(specializer, fixed, traits)) {
        order(specializer, fixed, traits, true);
    } else if (is_hot(specializer, launch)) {
        /* What changed may only have settled, as after a warm-up. A second window tells. */
        if (window->changed && !window->is_retry)
            *window = (struct window){.is_retry = true};
        else
            order(specializer, fixed, traits, false);
    }
}

static accel_status specialize_now(struct specializer *specializer, const struct traits *traits)
{
    pthread_mutex_lock(&specializer->lock);
    struct specialized *specialized = specializer->closed || find_variant(specializer, traits)
                                          ? NULL
                                          : add_variant(specializer, UINT64_MAX, traits);
    accel_status status = specialized ? build(specialized, NO_CANCEL) : ACCEL_OK;
    pthread_mutex_unlock(&specializer->lock);
    return status;
}

accel_status specializer_choose(struct specializer *specializer, accel_backend_launch *launch)
{
    struct traits traits;
    read_traits(specializer, launch, &traits);
    accel_status status = specializer->immediate ? specialize_now(specializer, &traits) : ACCEL_OK;
    const struct specialized *found = find_variant(specializer, &traits);
    if (found && found->ready &&
        launch_group_items(launch) <= found->variant.described.info.max_group_items)
        launch->function = found->variant.described.function;
    /* A launch that finds another thread watching is simply not seen. */
    if (!found && !specializer->immediate && !specializer->closed &&
        pthread_mutex_trylock(&specializer->lock) == 0) {
        if (!specializer->closed && !find_variant(specializer, &traits))
            watch(specializer, launch, &traits);
        pthread_mutex_unlock(&specializer->lock);
    }
    return status;
}
