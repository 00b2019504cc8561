#include "report.h"

#include "common/json.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 1024, MAX_NOTES = 16 };

static struct row {
    char device[64];
    char model[128];
    struct example_result result;
} rows[MAX_ROWS];
static size_t row_count;

static struct note {
    const char *name, *text; /* no text for a figure */
    double value;
} notes[MAX_NOTES];
static size_t note_count;

void report_add(const char *device, const char *model, const struct example_result *result)
{
    if (row_count == MAX_ROWS)
        errx(EXIT_FAILURE, "more than %d results", MAX_ROWS);
    struct row *row = &rows[row_count++];
    snprintf(row->device, sizeof row->device, "%s", device);
    snprintf(row->model, sizeof row->model, "%s", model);
    row->result = *result;
}

static void set_note(struct note note)
{
    size_t i = 0;
    while (i < note_count && strcmp(notes[i].name, note.name) != 0)
        i++;
    if (i == MAX_NOTES)
        errx(EXIT_FAILURE, "more than %d notes", MAX_NOTES);
    note_count += i == note_count;
    notes[i] = note;
}

void example_note(const char *name, const char *text)
{
    set_note((struct note){name, .text = text});
}

void example_figure(const char *name, double value)
{
    set_note((struct note){name, .value = value});
}

static void print_cell(double value, int decimals)
{
    if (value > 0)
        printf(" %10.*f", value < 0.1 ? 5 : decimals, value); /* a simulated device is slow */
    else
        printf(" %10s", "-");
}

static void print_table(void)
{
    printf("%-14s %-12s %10s %10s %10s  %-7s %s\n", "device", "variant", "ms", "GFLOP/s", "GB/s",
           "result", "model");
    for (const struct row *row = rows; row < rows + row_count; row++) {
        const struct example_result *result = &row->result;
        printf("%-14s %-12s", row->device, result->variant);
        print_cell(result->seconds * 1e3, 3);
        print_cell(result->flops / result->seconds / 1e9, 1);
        print_cell(result->bytes / result->seconds / 1e9, 1);
        printf("  %-7s %s\n", result->correct ? "right" : "WRONG", row->model);
    }
    for (size_t i = 0; i < note_count; i++) {
        if (notes[i].text)
            printf("%s: %s\n", notes[i].name, notes[i].text);
        else
            printf("%s: %.17g\n", notes[i].name, notes[i].value);
    }
}

static void print_json(const char *example)
{
    struct json json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_string(&json, "example", example);
    json_begin_array(&json, "results");
    for (const struct row *row = rows; row < rows + row_count; row++) {
        json_begin_object(&json, NULL);
        json_string(&json, "device", row->device);
        json_string(&json, "model", row->model);
        json_string(&json, "variant", row->result.variant);
        json_real(&json, "seconds", row->result.seconds);
        json_real(&json, "flops", row->result.flops);
        json_real(&json, "bytes", row->result.bytes);
        json_bool(&json, "correct", row->result.correct);
        json_end_object(&json);
    }
    json_end_array(&json);
    for (size_t i = 0; i < note_count; i++) {
        if (notes[i].text)
            json_string(&json, notes[i].name, notes[i].text);
        else
            json_real(&json, notes[i].name, notes[i].value);
    }
    json_end_object(&json);
}

bool report_finish(const char *example, bool as_json)
{
    if (as_json)
        print_json(example);
    else
        print_table();
    if (fflush(stdout) != 0)
        err(EXIT_FAILURE, "cannot write the report");
    for (size_t i = 0; i < row_count; i++) {
        if (!rows[i].result.correct)
            return false;
    }
    return true;
}
