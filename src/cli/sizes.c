#include "cli/sizes.h"

#include "cli/cli.h"
#include "common/arithmetic.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool take_number(const char **at, size_t *out)
{
    if (!isdigit((unsigned char)**at))
        return false;
    errno = 0;
    *out = strtoull(*at, (char **)at, 10);
    return errno == 0;
}

/* The longest name wins, because the x that ends a size may also be part of a name. */
static bool take_factor(const char **at, const char *const *definitions, size_t *out)
{
    size_t longest = 0;
    const char *value = NULL;
    for (; *definitions; definitions++) {
        size_t length = strcspn(*definitions, "=");
        if (length >= longest && (*definitions)[length] &&
            strncmp(*at, *definitions, length) == 0) {
            longest = length;
            value = *definitions + length + 1;
        }
    }
    *at += longest;
    return value ? take_number(&value, out) && !*value : take_number(at, out);
}

static bool take_size(const char **at, const char *const *definitions, size_t *out)
{
    bool valid = take_factor(at, definitions, out);
    while (valid && (**at == '*' || **at == '/')) {
        bool divides = *(*at)++ == '/';
        size_t factor;
        valid = take_factor(at, definitions, &factor) &&
                (divides ? factor != 0 : !__builtin_mul_overflow(*out, factor, out));
        if (valid && divides)
            *out = divide_up(*out, factor);
    }
    return valid;
}

struct shape sizes_parse(const char *text, const char *const *definitions, const char *what)
{
    struct shape shape = {0};
    for (const char *at = text;
         shape.dims < MAX_DIMENSIONS && take_size(&at, definitions, &shape.size[shape.dims++]);
         at++) {
        if (!*at)
            return shape;
        if (*at != 'x')
            break;
    }
    cli_refuse("%s: '%s' is not a size like 1024, 16x16 or, with -D TILE=8, 1024/TILE", what, text);
}

unsigned sizes_parse_range(const char *text, const char *const *definitions, const char *what,
                           size_t out[3])
{
    const struct shape shape = sizes_parse(text, definitions, what);
    if (shape.dims > 3)
        cli_refuse("%s: '%s' has more than 3 dimensions", what, text);
    memcpy(out, shape.size, 3 * sizeof *out);
    return shape.dims;
}

uint64_t sizes_parse_count(const char *text, uint64_t least, uint64_t most, const char *what)
{
    size_t count;
    const char *at = text;
    if (!take_number(&at, &count) || *at || count < least || count > most)
        cli_refuse("%s: '%s' is not a whole number from %" PRIu64 " to %" PRIu64, what, text, least,
                   most);
    return count;
}
