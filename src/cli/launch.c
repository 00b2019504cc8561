#include "cli/launch.h"

#include "cli/cli.h"
#include "cli/sizes.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double parse_tolerance(const char *text)
{
    char *end;
    double tolerance = strtod(text, &end);
    if (end == text || *end || !isfinite(tolerance) || tolerance < 0)
        cli_refuse("--tolerance: '%s' is not a number like 1e-6", text);
    return tolerance;
}

bool launch_take_option(struct launch *launch, int option, const char *value)
{
    switch (option) {
    case 'k': launch->kernel = value; return true;
    case 'i': launch->items = value; return true;
    case 'g': launch->group = value; return true;
    case 'G': launch->groups = value; return true;
    case 'b': launch->shared_bytes = value; return true;
    case 'r': launch->repeat = sizes_parse_count(value, 1, INT_MAX, "--repeat"); return true;
    case 't': launch->tolerance = parse_tolerance(value); return true;
    case 'S': launch->seed = sizes_parse_count(value, 0, UINT32_MAX, "--seed"); return true;
    case 'j': launch->json = true; return true;
    default: return source_take_option(&launch->source, option, value);
    }
}

void launch_take_words(struct launch *launch, char **words)
{
    if (!*words)
        cli_refuse("expected a FILE");
    if (!launch->items == !launch->groups)
        cli_refuse("expected either --items or --groups");
    launch->path = words[0];
    launch->words = words + 1;
}

accel_range launch_range(const struct launch *launch, const char *group,
                         const char *const *definitions)
{
    accel_range range = {0};
    range.dims = launch->items
                     ? sizes_parse_range(launch->items, definitions, "--items", range.items)
                     : sizes_parse_range(launch->groups, definitions, "--groups", range.groups);
    if (group && strcmp(group, "auto") != 0) {
        /* As with CUDA's dim3, a size that is left out is 1. */
        unsigned dims = sizes_parse_range(group, definitions, "--group", range.group);
        for (; dims < range.dims; dims++)
            range.group[dims] = 1;
        for (; range.dims < dims; range.dims++)
            (launch->items ? range.items : range.groups)[range.dims] = 1;
    } else if (launch->groups) {
        cli_refuse("--groups needs --group");
    }
    if (launch->shared_bytes) {
        const struct shape shape = sizes_parse(launch->shared_bytes, definitions, "--shared-bytes");
        if (!shape_product(&shape, 1, &range.shared_bytes))
            range.shared_bytes = SIZE_MAX;
    }
    return range;
}
