#include "settings.h"

#include "harness/options.h"
#include "ranks.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: [mpirun -n RANKS] amg [OPTIONS]\n"
    "Solves A x = 1 by conjugate gradients, preconditioned by algebraic multigrid.\n"
    "\n"
    "Options:\n"
    "  -P PX PY PZ       ranks along each side of the grid (default: near a cube)\n"
    "  -n NX NY NZ       points along each side, for each rank (default 50 50 50)\n"
    "  --points N        the Laplacian's stencil: 27 or 7 (default 27)\n"
    "  --matrix FILE     a symmetric positive definite Matrix Market file instead\n"
    "  --device NAME     each rank's device (default $ACCEL_DEVICE, or the node's fastest)\n"
    "  --host            solve in plain C, with no device\n"
    "  --double          keep the preconditioner in double precision\n"
    "  --repeat N        timed solves, of which the best counts (default 3)\n"
    "  --output FILE     write x as a Matrix Market file\n"
    "  --json            print JSON\n";

#define MISTAKE_IF(condition, ...) ranks_refuse_if(condition, EXIT_USAGE, __VA_ARGS__)

/* These take the option's values from the words after it, and leave `*word` at the last. */
static const char *take_text(char ***word)
{
    MISTAKE_IF(!(*word)[1], "%s needs a value", **word);
    return *++*word;
}

static void take_counts(char ***word, int wanted, int *counts)
{
    const char *option = **word;
    for (int i = 0; i < wanted; i++) {
        const char *text = (*word)[1] ? *++*word : "";
        size_t count;
        const char *end = options_read_count(text, INT_MAX, &count);
        MISTAKE_IF(!end || *end, "%s takes %s from 1 to %d, not '%s'", option,
                   wanted == 1 ? "a whole number" : "three whole numbers", INT_MAX, text);
        counts[i] = (int)count;
    }
}

static void take_option(struct settings *settings, char ***word)
{
    const char *name = **word;
    if (!strcmp(name, "-P"))
        take_counts(word, 3, settings->grid);
    else if (!strcmp(name, "-n"))
        take_counts(word, 3, settings->size);
    else if (!strcmp(name, "--points"))
        take_counts(word, 1, &settings->points);
    else if (!strcmp(name, "--repeat"))
        take_counts(word, 1, &settings->repeat);
    else if (!strcmp(name, "--matrix"))
        settings->matrix = take_text(word);
    else if (!strcmp(name, "--device"))
        settings->device = take_text(word);
    else if (!strcmp(name, "--output"))
        settings->output = take_text(word);
    else if (!strcmp(name, "--host"))
        settings->host = true;
    else if (!strcmp(name, "--double"))
        settings->all_double = true;
    else if (!strcmp(name, "--json"))
        settings->json = true;
    else
        MISTAKE_IF(true, "unexpected argument '%s'; try --help", name);
}

static double volume(const int *sides)
{
    return (double)sides[0] * sides[1] * sides[2];
}

static void complete_grid(struct settings *settings)
{
    if (!settings->grid[0])
        MPI_Dims_create(ranks_count(), 3, settings->grid);
    if (!settings->size[0])
        settings->size[0] = settings->size[1] = settings->size[2] = 50;
    if (!settings->points)
        settings->points = 27;
    MISTAKE_IF(settings->points != 27 && settings->points != 7, "--points takes 27 or 7, not %d",
               settings->points);
    MISTAKE_IF(volume(settings->grid) != ranks_count(), "-P asks for %.0f ranks, but %d started",
               volume(settings->grid), ranks_count());
    MISTAKE_IF(volume(settings->size) * settings->points > INT_MAX,
               "-n gives a rank more than %d entries; use more ranks", INT_MAX);
}

struct settings settings_parse(int argc, char **argv)
{
    struct settings settings = {.repeat = 3};
    for (char **word = argv + 1; word < argv + argc; word++) {
        if (!strcmp(*word, "--help") || !strcmp(*word, "-h")) {
            if (ranks_self() == 0)
                fputs(usage, stdout);
            MPI_Finalize();
            exit(EXIT_SUCCESS);
        }
        take_option(&settings, &word);
    }
    MISTAKE_IF(settings.host && settings.device, "give either --host or --device");
    MISTAKE_IF(settings.matrix && (settings.grid[0] || settings.size[0] || settings.points),
               "-P, -n and --points describe a grid, and do not go with --matrix");
    if (!settings.matrix)
        complete_grid(&settings);
    return settings;
}
