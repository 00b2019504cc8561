/* Two galaxies collide. Times the forces, checks that energy is kept, and shows the motion. */
#include "galaxy/galaxy.h"
#include "galaxy/window.h"
#include "harness/picture.h"
#include "harness/problem.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define TEXT_OF(macro) TEXT(macro)
#define TEXT(words) #words

enum { FLOPS_PER_PAIR = 20, STEPS_PER_FRAME = 3, FRAMES_SAVED = 300 };

static const double time_step = 0.005;
static size_t count = 8192, steps = 20, frames;
static const char *folder;
static bool no_window;

static const struct example_option options[] = {
    {"size", "bodies", .count = &count, .limit = 1 << 22, .small = 100},
    {"steps", "over which leapfrog is timed", .count = &steps, .limit = 1 << 24, .small = 4},
    {"no-window", "open no window", .flag = &no_window},
    {"output", "a folder to save each frame in, as 00000.png and so on", .text = &folder},
    {"frames", "to draw (default until the window is closed; with none, 300)", .count = &frames,
     .limit = 100000},
    {0},
};

static struct float4 *host_bodies;
static size_t steps_taken;
static struct problem problem;
static accel_buffer *bodies, *velocities, *accelerations, *energies;

static void launch(const char *name, accel_range range, size_t arg_count, const accel_arg *args)
{
    accel_kernel *kernel = problem_kernel(&problem, "nbody.cl", name);
    check(accel_kernel_launch(kernel, NULL, &range, arg_count, args));
}

static void find_forces(void)
{
    accel_range range = example_grouped_range(count, 128);
    accel_arg tile = accel_arg_local(range.group[0] * sizeof(struct float4));
    launch("tiled", range, ACCEL_ARGS(accelerations, bodies, count, tile));
}

/* Leapfrog: half a kick, a drift, and half a kick from the new forces. */
static void take_steps(size_t step_count)
{
    const accel_range each = {.items = {count}};
    for (size_t i = 0; i < step_count; i++, steps_taken++) {
        launch("advance", each,
               ACCEL_ARGS(bodies, velocities, accelerations, time_step / 2, time_step));
        find_forces();
        launch("advance", each, ACCEL_ARGS(bodies, velocities, accelerations, time_step / 2, 0));
    }
}

static double total_energy(void)
{
    launch("energy", (accel_range){.items = {count}},
           ACCEL_ARGS(energies, bodies, velocities, count));
    float *each = allocate(count, sizeof *each);
    check(accel_buffer_read(energies, NULL, 0, count * sizeof *each, each));
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += each[i];
    free(each);
    return sum;
}

static void save_frame(size_t frame, const uint8_t *pixels)
{
    char *path;
    if ((mkdir(folder, 0777) != 0 && errno != EEXIST) ||
        asprintf(&path, "%s/%05zu.png", folder, frame) < 0)
        err(EXIT_FAILURE, "cannot make the folder %s", folder);
    picture_save(path, pixels, PICTURE_WIDTH, PICTURE_HEIGHT);
    free(path);
}

static void animate(const char *device_name)
{
    char title[128];
    snprintf(title, sizeof title, "%zu bodies on %s", count, device_name);
    bool shown = !no_window && window_open(title, PICTURE_WIDTH, PICTURE_HEIGHT);
    size_t last = frames ? frames : shown ? SIZE_MAX : FRAMES_SAVED;
    for (size_t frame = 0; (shown || folder) && frame < last; frame++) {
        check(accel_buffer_read(bodies, NULL, 0, count * sizeof *host_bodies, host_bodies));
        take_steps(STEPS_PER_FRAME); /* the device works on while the host paints */
        const uint8_t *pixels = galaxies_paint(count, host_bodies);
        if (folder)
            save_frame(frame, pixels);
        if (shown && !window_show(pixels))
            break;
    }
    if (shown)
        window_close();
}

static void simulate(accel_device *device)
{
    const double first_energy = total_energy();
    steps_taken = 0;
    find_forces();
    take_steps(1); /* to warm up */
    accel_event *start = example_start_timer(device);
    take_steps(steps);
    double seconds = example_stop_timer(device, start) / (double)steps;
    animate(accel_device_get_info(device)->name);

    double drift = fabs(total_energy() / first_energy - 1);
    double most_drift = 1e-3 + 1e-6 * (double)steps_taken; /* each close encounter adds a little */
    static double worst_drift;
    worst_drift = fmax(worst_drift, drift);
    example_figure("energy_drift", worst_drift);
    example_report(device, &(struct example_result){"leapfrog", seconds, problem.flops,
                                                    .correct = drift <= most_drift});
}

static bool forces_are_right(const void *values, const void *context)
{
    return galaxies_check(count, context, values);
}

static void run(accel_device *device)
{
    struct float4 *host_velocities = allocate(count, sizeof *host_velocities);
    host_bodies = allocate(count, sizeof *host_bodies);
    galaxies_create(count, host_bodies, host_velocities);

    problem = (struct problem){"nbody", device, .sizes = {count},
                               .flops = FLOPS_PER_PAIR * (double)(count * count),
                               .kernel_options = "-DSOFTENING=" TEXT_OF(SOFTENING)};
    bodies = problem_input(&problem, ACCEL_TYPE_F32, 4 * count, host_bodies);
    velocities = problem_input(&problem, ACCEL_TYPE_F32, 4 * count, host_velocities);
    energies = problem_scratch(&problem, ACCEL_TYPE_F32, count);
    accelerations = problem_output(&problem, &(struct problem_output){ACCEL_TYPE_F32, 4 * count,
                                                                      .is_right = forces_are_right,
                                                                      .context = host_bodies});

    while (problem_trial(&problem, "naive"))
        launch("naive", example_range(1, &count), ACCEL_ARGS(accelerations, bodies, count));
    while (problem_trial(&problem, "tiled"))
        find_forces();
    if (problem_wants("leapfrog"))
        simulate(device);

    problem_finish(&problem);
    free(host_bodies);
    free(host_velocities);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "nbody",
        .summary = "Simulate two galaxies under gravity, in a window if there is a display.",
        .options = options,
        .run = run,
    };
    return problem_main(&example, "naive,tiled,leapfrog", argc, argv);
}
