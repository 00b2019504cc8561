#include "options.h"

#include <ctype.h>
#include <err.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_OPTIONS = 32 };

static const struct example_option *all[MAX_OPTIONS];
static size_t full_defaults[MAX_OPTIONS]; /* of those with a small one that were not given */

const char *options_read_count(const char *text, size_t limit, size_t *count)
{
    char *end;
    *count = strtoull(text, &end, 10);
    return isdigit((unsigned char)text[0]) && *count >= 1 && *count <= limit ? end : NULL;
}

static void set_option(const struct example_option *option, const char *text)
{
    if (option->count) {
        const char *end = options_read_count(text, option->limit, option->count);
        if (!end || *end)
            errx(EXIT_USAGE, "--%s takes a whole number from 1 to %zu, not '%s'", option->name,
                 option->limit, text);
    } else if (option->real) {
        char *end;
        *option->real = strtod(text, &end);
        if (end == text || *end || !isfinite(*option->real))
            errx(EXIT_USAGE, "--%s takes a number, not '%s'", option->name, text);
    } else if (option->text) {
        *option->text = text;
    } else {
        *option->flag = true;
    }
}

static void describe_option(FILE *file, const struct example_option *option)
{
    const char *value = option->count ? " N" : option->real ? " X" : option->text ? " TEXT" : "";
    int width = fprintf(file, "  --%s%s", option->name, value);
    fprintf(file, "%*s%s", 20 - width, "", option->help);
    if (option->count && *option->count)
        fprintf(file, " (default %zu)", *option->count);
    else if (option->real)
        fprintf(file, " (default %g)", *option->real);
    else if (option->text && *option->text)
        fprintf(file, " (default %s)", *option->text);
    fputc('\n', file);
}

void options_parse(const struct example *example, const struct example_option *shared, int argc,
                   char **argv)
{
    const struct example_option *lists[] = {example->options, shared};
    struct option table[MAX_OPTIONS + 2] = {0};
    int count = 0;
    for (int list = 0; list < 2; list++) {
        for (const struct example_option *option = lists[list]; option->name; option++) {
            if (count == MAX_OPTIONS)
                errx(EXIT_FAILURE, "more than %d options", MAX_OPTIONS);
            table[count] = (struct option){option->name, !option->flag, NULL, count};
            full_defaults[count] = option->small ? *option->count : 0;
            all[count++] = option;
        }
    }
    table[count] = (struct option){"help", no_argument, NULL, 'h'};

    for (int found; (found = getopt_long(argc, argv, "h", table, NULL)) != -1;) {
        if (found == 'h') {
            printf("Usage: %s [OPTIONS]\n%s\n\nOptions:\n", example->name, example->summary);
            for (int i = 0; i < count; i++)
                describe_option(stdout, all[i]);
            exit(EXIT_SUCCESS);
        }
        if (found >= count)
            errx(EXIT_USAGE, "try --help");
        set_option(all[found], optarg);
        full_defaults[found] = 0;
    }
    if (optind < argc)
        errx(EXIT_USAGE, "unexpected argument '%s'; try --help", argv[optind]);
}

void options_use_small_defaults(bool small)
{
    for (int i = 0; i < MAX_OPTIONS; i++) {
        if (full_defaults[i])
            *all[i]->count = small ? all[i]->small : full_defaults[i];
    }
}
