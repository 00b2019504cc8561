/* When and on what a kernel is specialized. The compiler and the device's clock are stand-ins. */
#include "common/util.h"
#include "core/specialize.h"
#include "core/specialize_thread.h"

#include <poll.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { UNKNOWN = -1, MOST_BUILDS = 16 };

/* kernel(int step, float scale, long size) */
struct arguments {
    int32_t step;
    float scale;
    int64_t size;
};

static const accel_parameter_info parameters[] = {
    {.kind = ACCEL_PARAMETER_NUMBER, .type = ACCEL_TYPE_I32, .size = 4, .offset = 0},
    {.kind = ACCEL_PARAMETER_NUMBER, .type = ACCEL_TYPE_F32, .size = 4, .offset = 4},
    {.kind = ACCEL_PARAMETER_NUMBER, .type = ACCEL_TYPE_I64, .size = 8, .offset = 8},
};

/* It stands for a function, too. */
struct build {
    int64_t step, size, group;
    bool overlap;
};

static struct world {
    struct build general, builds[MOST_BUILDS];
    atomic_uint build_count;
    bool has_cached, builds_fail, builds_hang;
    struct build cached;
    double seconds;
    size_t group;
    bool overlap;
    struct specializer *specializer;
} world;

static double seconds_in(void *function)
{
    return function == &world.general ? world.seconds : 0;
}

static const accel_backend_loader loader = {.seconds = seconds_in};
static const struct compiled_device device = {.loader = &loader};
static const struct destination destination = {.device = &device};
static const struct compiled_module module = {.destination = &destination};
static const struct general_kernel watched = {
    .described = {.info = {.parameter_count = ARRAY_LEN(parameters),
                           .max_group_items = 1024,
                           .observes_groups = true,
                           .path = ACCEL_PATH_VECTOR},
                  .parameters = parameters},
    .module = &module,
};

static struct build build_of(const struct compile_facts *facts)
{
    struct build build = {UNKNOWN, UNKNOWN, facts->group_size[0], facts->overlap};
    for (size_t i = 0; i < facts->argument_count; i++)
        *(facts->arguments[i].index ? &build.size : &build.step) = facts->arguments[i].value;
    return build;
}

accel_status variant_build(const struct general_kernel *kernel, const struct compile_facts *facts,
                           int cancel, struct variant *out)
{
    struct build *build = &world.builds[world.build_count++];
    *build = build_of(facts);
    if (world.builds_hang)
        poll(&(struct pollfd){.fd = cancel, .events = POLLIN}, 1, -1);
    out->described = kernel->described;
    out->described.function = build;
    return world.builds_fail || world.builds_hang ? ACCEL_ERROR_INTERNAL : ACCEL_OK;
}

bool variant_is_cached(const struct general_kernel *kernel, const struct compile_facts *facts)
{
    (void)kernel;
    const struct build build = build_of(facts);
    return world.has_cached && build.step == world.cached.step && build.size == world.cached.size;
}

void variant_destroy(struct variant *variant)
{
    variant->described.function = NULL;
}

static sem_t drained;

static void post_drained(struct background_task *task, int cancel)
{
    (void)task;
    (void)cancel;
    sem_post(&drained);
}

static void drain_background(void)
{
    struct background_task last = {.run = post_drained};
    assert_true(background_submit(&last, false));
    sem_wait(&drained);
    background_cancel(&last);
}

/* Checks that whatever the chosen code assumes is true of the launch. */
static const struct build *launch(int step, int64_t size, double milliseconds)
{
    const struct arguments arguments = {step, (float)world.seconds, size};
    accel_backend_launch request = {.kernel = &watched.described,
                                    .function = &world.general,
                                    .group = {world.group, 1, 1},
                                    .overlap = world.overlap,
                                    .arguments = &arguments};
    assert_int_equal(specializer_choose(world.specializer, &request), ACCEL_OK);
    if (!world.builds_hang)
        drain_background();
    const struct build *chosen = request.function;
    if (chosen == &world.general) {
        world.seconds += milliseconds / 1000;
        return NULL;
    }
    assert_true(chosen->step == UNKNOWN || chosen->step == step);
    assert_true(chosen->size == UNKNOWN || chosen->size == size);
    assert_true(chosen->group == 0 || chosen->group == (int64_t)world.group);
    assert_int_equal(chosen->overlap, world.overlap);
    return chosen;
}

static const struct build *launch_many(int count, int step, int64_t size, double milliseconds)
{
    while (--count)
        launch(step, size, milliseconds);
    return launch(step, size, milliseconds);
}

static void a_kernel_is_left_alone_until_it_has_run_long_enough(void **state)
{
    (void)state;
    assert_null(launch_many(90, 1, 500, 0.1));
    assert_int_equal(world.build_count, 0);
    const struct build *chosen = launch_many(30, 1, 500, 0.1);
    assert_true(chosen && chosen->step == 1 && chosen->size == 500 && chosen->group == 64);
    assert_int_equal(world.build_count, 1);
}

static void other_launches_get_the_general_code(void **state)
{
    (void)state;
    assert_non_null(launch_many(3, 1, 500, 20));
    assert_null(launch(2, 500, 0));
    assert_null(launch(1, 500 + ((int64_t)1 << 32), 0));
    world.group = 32;
    assert_null(launch(1, 500, 0));
    world.group = 64;
    world.overlap = true;
    assert_null(launch(1, 500, 0));
    world.overlap = false;
    assert_non_null(launch(1, 500, 0));
}

static void an_argument_that_always_changes_costs_one_compile(void **state)
{
    (void)state;
    for (int step = 0; step < 100; step++)
        launch(step, 500, 50);
    const struct build *chosen = launch(100, 500, 50);
    assert_true(chosen && chosen->step == UNKNOWN && chosen->size == 500);
    assert_int_equal(world.build_count, 1);
}

static void a_warm_up_of_another_size_is_forgotten(void **state)
{
    (void)state;
    launch(1, 10, 0.01);
    const struct build *chosen = launch_many(10, 1, 500, 10);
    assert_true(chosen && chosen->size == 500);
}

static void slow_changes_end_with_a_variant_that_goes_on_matching(void **state)
{
    (void)state;
    for (int step = 0; step < 30; step++)
        launch_many(5, step, 500, 1000);
    const struct build *chosen = launch(30, 500, 1000);
    assert_true(chosen && chosen->step == UNKNOWN && chosen->size == 500);
    assert_in_range(world.build_count, 1, 4);
}

static void a_failed_build_is_not_tried_again(void **state)
{
    (void)state;
    world.builds_fail = true;
    assert_null(launch_many(50, 1, 500, 1000));
    assert_int_equal(world.build_count, 1);
}

static void a_cached_variant_is_taken_up_at_once(void **state)
{
    (void)state;
    world.has_cached = true;
    world.cached = (struct build){.step = UNKNOWN, .size = 500};
    launch(0, 500, 0);
    launch(1, 500, 0);
    assert_non_null(launch(2, 500, 0));
}

static void start_endless_build(void)
{
    world.builds_hang = true;
    launch_many(50, 1, 500, 1000);
    while (world.build_count == 0)
        usleep(100);
}

/* Tearing down destroys the specializer, which must cancel the build. */
static void an_endless_build_holds_up_neither_launches_nor_a_forked_child(void **state)
{
    (void)state;
    start_endless_build();
    assert_null(launch(1, 500, 1000));
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        exit(3);
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_true(WIFEXITED(ending));
}

static void the_environment_can_force_or_forbid_it(void **state)
{
    (void)state;
    specializer_destroy(world.specializer);
    setenv("ACCEL_SPECIALIZE", "0", 1);
    assert_null(specializer_create(&watched));
    setenv("ACCEL_SPECIALIZE", "now", 1);
    world.specializer = specializer_create(&watched);
    assert_non_null(launch(1, 500, 0));
    assert_non_null(launch(2, 500, 0));
    assert_int_equal(world.build_count, 2);
}

static int set_up(void **state)
{
    (void)state;
    unsetenv("ACCEL_SPECIALIZE");
    world = (struct world){.group = 64, .specializer = specializer_create(&watched)};
    return !world.specializer;
}

static int tear_down(void **state)
{
    (void)state;
    specializer_destroy(world.specializer);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_kernel_is_left_alone_until_it_has_run_long_enough),
        TEST(other_launches_get_the_general_code),
        TEST(an_argument_that_always_changes_costs_one_compile),
        TEST(a_warm_up_of_another_size_is_forgotten),
        TEST(slow_changes_end_with_a_variant_that_goes_on_matching),
        TEST(a_failed_build_is_not_tried_again),
        TEST(a_cached_variant_is_taken_up_at_once),
        TEST(an_endless_build_holds_up_neither_launches_nor_a_forked_child),
        TEST(the_environment_can_force_or_forbid_it),
    };
    sem_init(&drained, 0, 0);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    /* The program's own exit is the last test: it would hang if it waited for this build. */
    set_up(NULL);
    start_endless_build();
    return failures;
}
