/* How build options are split into words. */
#ifndef ACCEL_COMMON_WORDS_H
#define ACCEL_COMMON_WORDS_H

#include <ctype.h>
#include <string.h>

/* Copies the word at `text` to `out`, and returns its end. Quotes keep white space and are dropped,
 * and a backslash keeps a quote, a space or a backslash. `*quote` is one left open, or else 0. */
static inline const char *word_read(const char *text, char *out, char *quote)
{
    for (*quote = 0; *text && (*quote || !isspace((unsigned char)*text)); text++) {
        if (*text == '\\' && *quote != '\'' && text[1] && strchr("\"'\\ ", text[1]))
            *out++ = *++text;
        else if (*text == *quote || (!*quote && (*text == '"' || *text == '\'')))
            *quote = *quote ? 0 : *text;
        else
            *out++ = *text;
    }
    *out = '\0';
    return text;
}

#endif
