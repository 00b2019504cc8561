#include "random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *next_line(const char *line)
{
    return strchr(line, '\n') + 1;
}

/* A statement is one line, or runs to the next line that is no deeper and opens nothing. */
static const char *end_of_statement(const char *line)
{
    size_t depth = strspn(line, " ");
    int open = 0;
    do {
        for (; *line != '\n'; line++)
            open += (*line == '{') - (*line == '}');
        line++;
    } while (open > 0 && strspn(line, " ") >= depth);
    return open == 0 ? line : NULL;
}

/* Each statement is race-free whatever else is there, so any may go. One that another needs, such
 * as a declaration, makes invalid source and so stays. */
void reduce_kernel(struct random_kernel *kernel, struct trial trial, struct outcome *outcome)
{
    for (bool shrank = true; shrank;) {
        shrank = false;
        for (size_t at = 0; kernel->source[at];) {
            const char *line = kernel->source + at;
            const char *text = line + strspn(line, " ");
            const char *end = text > line && *text != '}' ? end_of_statement(line) : NULL;
            struct random_kernel smaller = *kernel;
            struct outcome result = {.verdict = AGREED};
            if (!end || asprintf(&smaller.source, "%.*s%s", (int)at, kernel->source, end) < 0)
                smaller.source = NULL;
            else
                result = compare_paths(&smaller, 1, trial);
            if (result.verdict == outcome->verdict) {
                free(kernel->source);
                *kernel = smaller;
                *outcome = result;
                shrank = true;
            } else {
                free(smaller.source);
                at = (size_t)(next_line(line) - kernel->source);
            }
        }
    }
}
