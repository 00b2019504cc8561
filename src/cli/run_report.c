#include "cli/run_report.h"

#include "cli/output.h"
#include "common/compare.h"
#include "common/json.h"
#include "common/number.h"

#include <math.h>

enum { SHOWN_AT_EACH_END = 4 };

static long double element(const struct run_report *report, const struct result *result,
                           size_t buffer, size_t index)
{
    accel_type type = report->arguments->each[buffer].array.type;
    return number_read(type, result->contents[buffer] + index * accel_type_size(type));
}

static struct differences differences_in(const struct run_report *report, size_t buffer)
{
    const struct argument *argument = &report->arguments->each[buffer];
    if (!report->second || !argument->is_buffer)
        return (struct differences){0};
    return compare_arrays(argument->array.type, report->first->contents[buffer],
                          report->second->contents[buffer], argument->array.count,
                          report->tolerance);
}

static void print_time(const struct result *result)
{
    printf("%s on %s: %s", result->kernel, result->device, amount_of_seconds(result->seconds).text);
    printf(result->launches > 1 ? " (the best of %u launches)\n" : "\n", result->launches);
}

static void print_ends(const struct run_report *report, size_t buffer)
{
    const struct argument *argument = &report->arguments->each[buffer];
    size_t count = argument->array.count;
    printf("  %s = [", argument->name);
    for (size_t i = 0; i < count; i++) {
        if (i == SHOWN_AT_EACH_END && count > 2 * SHOWN_AT_EACH_END) {
            fputs(", ...", stdout);
            i = count - SHOWN_AT_EACH_END;
        }
        printf("%s%.*Lg", i ? ", " : "", number_type_is_real(argument->array.type) ? 7 : 20,
               element(report, report->first, buffer, i));
    }
    printf("] (%zu x %s)\n", count, accel_type_name(argument->array.type));
}

static void print_index(const struct shape *shape, unsigned dims, size_t index)
{
    if (dims > 1)
        print_index(shape, dims - 1, index / shape->size[dims - 1]);
    printf("%s%zu", dims > 1 ? ", " : "", dims ? index % shape->size[dims - 1] : 0);
}

static void print_differences(const struct run_report *report, size_t buffer,
                              const struct differences *differences)
{
    const struct argument *argument = &report->arguments->each[buffer];
    const struct array *array = &argument->array;
    printf("'%s' differs in %zu of %zu elements", argument->name, differences->count, array->count);
    printf(isfinite(differences->largest) ? ", by at most %.3g relatively\n" : "\n",
           differences->largest);
    int digits = number_type_digits(array->type);
    for (size_t i = 0; i < differences->count && i < LISTED_DIFFERENCES; i++) {
        size_t index = differences->first[i];
        printf("  %s[", argument->name);
        print_index(&array->shape, array->shape.dims, index);
        printf("] is %.*Lg on %s and %.*Lg on %s\n", digits,
               element(report, report->first, buffer, index), report->first->device, digits,
               element(report, report->second, buffer, index), report->second->device);
    }
}

bool run_report_text(const struct run_report *report)
{
    print_time(report->first);
    for (size_t i = 0; i < report->arguments->count; i++)
        if (report->arguments->each[i].is_written)
            print_ends(report, i);
    if (!report->second)
        return true;
    print_time(report->second);
    bool agree = true;
    double largest = 0;
    for (size_t i = 0; i < report->arguments->count; i++) {
        const struct differences differences = differences_in(report, i);
        if (differences.count)
            print_differences(report, i, &differences);
        agree &= !differences.count;
        largest = differences.largest > largest ? differences.largest : largest;
    }
    if (agree)
        printf(largest > 0 ? "The results agree to %.3g, relatively.\n"
                           : "The results are the same.\n",
               largest);
    return agree;
}

static void write_result(struct json *json, const struct result *result)
{
    json_string(json, "device", result->device);
    json_real(json, "seconds", result->seconds);
}

static void write_differences(struct json *json, const struct run_report *report, size_t buffer,
                              const struct differences *differences)
{
    json_begin_object(json, NULL);
    json_string(json, "name", report->arguments->each[buffer].name);
    json_count(json, "elements", report->arguments->each[buffer].array.count);
    json_count(json, "differing", differences->count);
    json_real(json, "largest", differences->largest);
    json_begin_array(json, "first");
    for (size_t i = 0; i < differences->count && i < LISTED_DIFFERENCES; i++) {
        size_t index = differences->first[i];
        json_begin_object(json, NULL);
        json_count(json, "index", index);
        json_real(json, "value", (double)element(report, report->first, buffer, index));
        json_real(json, "other", (double)element(report, report->second, buffer, index));
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

bool run_report_json(const struct run_report *report)
{
    struct json json = {.file = stdout};
    bool agree = true;
    json_begin_object(&json, NULL);
    json_string(&json, "kernel", report->first->kernel);
    json_count(&json, "launches", report->first->launches);
    write_result(&json, report->first);
    if (report->second) {
        json_begin_object(&json, "compare");
        write_result(&json, report->second);
        json_begin_array(&json, "differences");
        for (size_t i = 0; i < report->arguments->count; i++) {
            const struct differences differences = differences_in(report, i);
            if (differences.count)
                write_differences(&json, report, i, &differences);
            agree &= !differences.count;
        }
        json_end_array(&json);
        json_end_object(&json);
    }
    json_end_object(&json);
    return agree;
}
