#include "scan.h"

#include <ctype.h>
#include <string.h>

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *skip_blanks(struct lexer *lexer)
{
    const char *at = lexer->next;
    for (;;) {
        if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\r\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (isspace((unsigned char)*at)) {
            lexer->in_directive &= *at != '\n' && *at != '\r';
            at++;
        } else {
            return at;
        }
    }
}

/* A quote with no partner on its line, as in `#error don't`, stands alone. */
static const char *skip_quoted(const char *start)
{
    for (const char *at = start + 1; *at && *at != '\n'; at++) {
        if (*at == *start)
            return at + 1;
        at += at[0] == '\\' && at[1];
    }
    return start + 1;
}

struct token lexer_next(struct lexer *lexer)
{
    const char *start = skip_blanks(lexer), *end = start;
    if (is_word(*start)) {
        while (is_word(*end))
            end++;
    } else if (*start == '"' || *start == '\'') {
        end = skip_quoted(start);
    } else if (*start) {
        end += start[0] == '#' && start[1] == '#' ? 2 : 1;
    }
    lexer->in_directive |= *start == '#';
    lexer->next = end;
    return (struct token){start, (size_t)(end - start), lexer->in_directive};
}

bool token_is(struct token token, const char *text)
{
    return strlen(text) == token.length && memcmp(token.text, text, token.length) == 0;
}

bool token_starts_kernel(struct token token)
{
    return token_is(token, "kernel") || token_is(token, "__kernel");
}

size_t lexer_count(const char *text, struct token wanted)
{
    struct lexer lexer = {.next = text};
    size_t count = 0;
    for (struct token token; (token = lexer_next(&lexer)).length;)
        count +=
            token.length == wanted.length && memcmp(token.text, wanted.text, token.length) == 0;
    return count;
}
