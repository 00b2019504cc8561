/* The search of accel_tune(): it lists the combinations, tries each, and ranks them. */
#include "core/handle.h"
#include "core/tune_trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct accel_tuning {
    size_t count;
    accel_tune_trial trials[]; /* each owns its definitions, their text, and its reason */
};

static size_t value_count(const char *define)
{
    size_t count = 1;
    for (const char *at = define; (at = strchr(at, ',')); at++)
        count++;
    return count;
}

static accel_status count_trials(const accel_tune_desc *desc, size_t *count)
{
    *count = desc->group_count ? desc->group_count : 1;
    for (const char *const *define = desc->defines; *define; define++) {
        size_t length = strcspn(*define, "=, \t");
        if (length == 0 || (*define)[length] != '=')
            return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "'%s' is not like NAME=1,2,4", *define);
        if (*count <= ACCEL_MAX_TRIALS)
            *count *= value_count(*define);
    }
    if (*count > ACCEL_MAX_TRIALS)
        return error_set(ACCEL_ERROR_OUT_OF_RANGE, "there are more than %d combinations to try",
                         ACCEL_MAX_TRIALS);
    return ACCEL_OK;
}

/* The last macro varies fastest. `definitions` has room for one of each. */
static bool choose_definitions(const char *const *defines, size_t count, size_t number,
                               char **definitions)
{
    for (size_t i = count; i-- > 0;) {
        size_t values = value_count(defines[i]);
        const char *first = strchr(defines[i], '=') + 1, *value = first;
        for (size_t skip = number % values; skip; skip--)
            value = strchr(value, ',') + 1;
        number /= values;
        if (asprintf(&definitions[i], "%.*s%.*s", (int)(first - defines[i]), defines[i],
                     (int)strcspn(value, ","), value) < 0) {
            definitions[i] = NULL;
            return false;
        }
    }
    return true;
}

static bool trial_prepare(accel_tune_trial *trial, size_t index, size_t total,
                          const struct search *search)
{
    const accel_tune_desc *desc = &search->desc;
    size_t groups = desc->group_count ? desc->group_count : 1, count = 0;
    while (desc->defines[count])
        count++;
    char **definitions = calloc(count + 1, sizeof *definitions);
    *trial = (accel_tune_trial){.index = index,
                                .total = total,
                                .definitions = (const char *const *)definitions,
                                .definition_count = definitions ? count : 0,
                                .group_index = index % groups};
    memcpy(trial->group, desc->group_count ? desc->groups[index % groups] : search->range.group,
           sizeof trial->group);
    return definitions && choose_definitions(desc->defines, count, index / groups, definitions);
}

static int best_first(const void *left, const void *right)
{
    const accel_tune_trial *a = left, *b = right;
    if (a->outcome != b->outcome)
        return a->outcome < b->outcome ? -1 : 1;
    if (a->outcome == ACCEL_TUNE_PASSED && a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static accel_status search_run(struct search *search, accel_tuning *tuning, size_t total)
{
    accel_status status = ACCEL_OK;
    while (tuning->count < total && status == ACCEL_OK) {
        size_t index = tuning->count++;
        accel_tune_trial *trial = &tuning->trials[index];
        status = trial_prepare(trial, index, total, search) ? trial_run(search, trial)
                                                            : error_no_memory();
        if (status == ACCEL_OK && search->desc.after)
            search->desc.after(trial, search->desc.data);
    }
    status = search_finish(search, status);
    qsort(tuning->trials, tuning->count, sizeof *tuning->trials, best_first);
    return status;
}

static accel_status desc_check(accel_tune_desc *desc)
{
    static const char *const none[] = {NULL};
    desc->defines = desc->defines ? desc->defines : none;
    if (desc->arg_count > ACCEL_MAX_PARAMETERS)
        return error_set(ACCEL_ERROR_OUT_OF_RANGE, "%zu arguments are over the limit of %d",
                         desc->arg_count, ACCEL_MAX_PARAMETERS);
    if (!(desc->tolerance >= 0))
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "a tolerance of %g is not 0 or more",
                         desc->tolerance);
    if (desc->arg_count && !desc->args)
        return require(NULL, "args");
    return desc->group_count ? require(desc->groups, "groups") : ACCEL_OK;
}

accel_status accel_tune_sized(accel_device *device, const accel_program_desc *program,
                              size_t program_size, const accel_range *range, size_t range_size,
                              const accel_tune_desc *desc, size_t desc_size, accel_tuning **out)
{
    struct search search = {.device = device};
    size_t total;
    accel_status status = require_out(device, "device", out);
    if (status == ACCEL_OK)
        status = descriptor_read(&search.program, sizeof search.program, program, program_size);
    if (status == ACCEL_OK)
        status = descriptor_read(&search.range, sizeof search.range, range, range_size);
    if (status == ACCEL_OK)
        status = descriptor_read(&search.desc, sizeof search.desc, desc, desc_size);
    if (status == ACCEL_OK)
        status = desc_check(&search.desc);
    if (status == ACCEL_OK)
        status = count_trials(&search.desc, &total);
    if (status != ACCEL_OK)
        return status;
    accel_tuning *tuning = calloc(1, sizeof *tuning + total * sizeof *tuning->trials);
    status = tuning ? search_run(&search, tuning, total) : error_no_memory();
    if (status == ACCEL_OK)
        *out = tuning;
    else
        accel_tuning_release(tuning);
    return status;
}

const accel_tune_trial *accel_tuning_trial(const accel_tuning *tuning, size_t rank)
{
    return tuning && rank < tuning->count ? &tuning->trials[rank] : NULL;
}

void accel_tuning_release(accel_tuning *tuning)
{
    for (size_t i = 0; tuning && i < tuning->count; i++) {
        const accel_tune_trial *trial = &tuning->trials[i];
        for (size_t j = 0; j < trial->definition_count; j++)
            free((void *)trial->definitions[j]);
        free((void *)trial->definitions);
        free((void *)trial->reason);
    }
    free(tuning);
}
