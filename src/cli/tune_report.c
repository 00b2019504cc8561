#include "cli/tune_report.h"

#include "cli/output.h"
#include "common/json.h"

#include <stdlib.h>
#include <string.h>

static const char *const outcomes[] = {[ACCEL_TUNE_PASSED] = "passed",
                                       [ACCEL_TUNE_DIFFERS] = "differs",
                                       [ACCEL_TUNE_FAILED] = "failed"};

struct group_text {
    char text[64];
};

/* A trial that did not build has no sizes. */
static struct group_text group_of(const accel_tune_trial *trial, const char *const *groups)
{
    struct group_text group;
    snprintf(group.text, sizeof group.text, "%s", groups[trial->group_index]);
    char *at = group.text;
    for (int d = 0; d < 3 && trial->group[d]; d++)
        at += sprintf(at, "%s%zu", d ? "x" : "", trial->group[d]);
    return group;
}

/* As the options that `accel run` takes. */
static void print_setting(FILE *file, const accel_tune_trial *trial, const char *const *groups)
{
    for (size_t i = 0; i < trial->definition_count; i++)
        fprintf(file, "-D %s ", trial->definitions[i]);
    fprintf(file, "--group %s", group_of(trial, groups).text);
}

/* Of a compiler's log, the line with the first error. */
static const char *reason_line(const accel_tune_trial *trial)
{
    const char *line = strstr(trial->reason, "error");
    line = line ? line : trial->reason;
    while (line > trial->reason && line[-1] != '\n')
        line--;
    return line;
}

void tune_report_progress(const accel_tune_trial *trial, const char *const *groups)
{
    fprintf(stderr, "[%zu/%zu] ", trial->index + 1, trial->total);
    print_setting(stderr, trial, groups);
    fprintf(stderr, ": %s\n",
            trial->outcome == ACCEL_TUNE_PASSED ? amount_of_seconds(trial->seconds).text
                                                : outcomes[trial->outcome]);
}

void tune_report_text(const struct tune_report *report)
{
    const accel_tune_trial *trial, *best = accel_tuning_trial(report->tuning, 0);
    size_t rank = 0;
    for (;
         (trial = accel_tuning_trial(report->tuning, rank)) && trial->outcome == ACCEL_TUNE_PASSED;
         rank++) {
        if (rank == 0)
            printf("rank       time  / best  setting on %s\n", report->device);
        printf("%4zu %10s %7.2f  ", rank + 1, amount_of_seconds(trial->seconds).text,
               best->seconds > 0 ? trial->seconds / best->seconds : 1);
        print_setting(stdout, trial, report->groups);
        puts(trial->is_reference ? "  (the reference)" : "");
    }
    if (trial)
        puts(rank ? "\nDropped:" : "Dropped:");
    for (; (trial = accel_tuning_trial(report->tuning, rank)); rank++) {
        fputs("  ", stdout);
        print_setting(stdout, trial, report->groups);
        printf(": %.*s\n", (int)strcspn(reason_line(trial), "\n"), reason_line(trial));
    }
}

void tune_report_json(const struct tune_report *report)
{
    struct json json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_string(&json, "device", report->device);
    json_begin_array(&json, "trials");
    const accel_tune_trial *trial;
    for (size_t rank = 0; (trial = accel_tuning_trial(report->tuning, rank)); rank++) {
        json_begin_object(&json, NULL);
        json_begin_array(&json, "definitions");
        for (size_t i = 0; i < trial->definition_count; i++)
            json_string(&json, NULL, trial->definitions[i]);
        json_end_array(&json);
        json_string(&json, "group", group_of(trial, report->groups).text);
        json_string(&json, "outcome", outcomes[trial->outcome]);
        json_bool(&json, "is_reference", trial->is_reference);
        if (trial->outcome == ACCEL_TUNE_PASSED)
            json_real(&json, "seconds", trial->seconds);
        else
            json_string(&json, "reason", trial->reason);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

/* Writes a comma and a field. A spreadsheet would run one that starts like a formula. */
static void write_field(FILE *file, const char *text, size_t length)
{
    char *end;
    strtod(text, &end);
    bool formula = length && strchr("=+-@\t\r", *text) && end != text + length;
    bool quoted = strcspn(text, ",\"\r\n") < length;
    fprintf(file, ",%s%s", quoted ? "\"" : "", formula ? "'" : "");
    for (size_t i = 0; i < length; i++)
        fprintf(file, text[i] == '"' ? "\"%c" : "%c", text[i]);
    fputs(quoted ? "\"" : "", file);
}

void tune_report_csv(const struct tune_report *report, FILE *file)
{
    const accel_tune_trial *trial = accel_tuning_trial(report->tuning, 0);
    fputs("rank,seconds,group", file);
    for (size_t i = 0; i < trial->definition_count; i++)
        write_field(file, trial->definitions[i], strcspn(trial->definitions[i], "="));
    fputs(",outcome,reason\n", file);
    for (size_t rank = 0; (trial = accel_tuning_trial(report->tuning, rank)); rank++) {
        fprintf(file, trial->outcome == ACCEL_TUNE_PASSED ? "%zu,%.9g" : ",", rank + 1,
                trial->seconds);
        const struct group_text group = group_of(trial, report->groups);
        write_field(file, group.text, strlen(group.text));
        for (size_t i = 0; i < trial->definition_count; i++) {
            const char *value = strchr(trial->definitions[i], '=') + 1;
            write_field(file, value, strlen(value));
        }
        fprintf(file, ",%s", outcomes[trial->outcome]);
        write_field(file, reason_line(trial), strcspn(reason_line(trial), "\n"));
        fputc('\n', file);
    }
}
