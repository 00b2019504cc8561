#include "common/print.h"

#include "common/util.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct arguments {
    const char *packed;
    size_t size;
    const char *(*string_at)(const void *context, uint64_t address);
    const void *context;
    size_t offset;
    int32_t count;
};

static void take(struct arguments *arguments, void *value, size_t size)
{
    arguments->offset = round_up(arguments->offset, size);
    /* A call with nothing after its format has no arguments to read, whatever the format says. */
    if (arguments->packed && arguments->offset + size <= arguments->size)
        memcpy(value, arguments->packed + arguments->offset, size);
    arguments->offset += size;
    arguments->count++;
}

/* A width or a precision: digits, or a star that stands for the next argument. */
static int read_amount(const char **text, struct arguments *arguments)
{
    enum { MOST = 1 << 20 };
    int amount = 0;
    if (**text == '*') {
        take(arguments, &amount, sizeof amount);
        ++*text;
    }
    for (; **text >= '0' && **text <= '9'; ++*text)
        if (amount > -MOST && amount < MOST)
            amount = amount * 10 + (**text - '0');
    return amount;
}

/* Prints the conversion that starts at `start`, and returns what follows it. */
static const char *print_conversion(const char *start, struct arguments *arguments)
{
    int flags = (int)strspn(start + 1, "-+ #0");
    const char *text = start + 1 + flags;
    int width = read_amount(&text, arguments), precision = -1;
    if (*text == '.') {
        text++;
        precision = read_amount(&text, arguments);
    }
    size_t length = strspn(text, "hlzjtL");
    char letter = text[length];
    /* %n is not among these, so that a format cannot write to memory. */
    if (!letter || !strchr("cdiouxXaAeEfFgGsp", letter)) {
        (void)fputc('%', stdout);
        return start + (start[1] == '%' ? 2 : 1);
    }

    bool is_integer = strchr("diouxX", letter) != NULL;
    bool is_long = is_integer && length > 0 && *text != 'h';
    const char *size = is_long ? "ll" : !is_integer || length == 0 ? "" : length == 1 ? "h" : "hh";
    char format[24];
    (void)snprintf(format, sizeof format, "%%%.*s*.*%s%c", flags < 8 ? flags : 8, start + 1, size,
                   letter);
    union {
        int narrow;
        long long wide;
        double real;
        const void *pointer;
    } value = {.wide = 0};
    bool is_narrow = letter == 'c' || (is_integer && !is_long);
    take(arguments, &value, is_narrow ? sizeof value.narrow : sizeof value);
    if (letter == 's' && arguments->string_at)
        value.pointer = arguments->string_at(arguments->context, value.wide);
    if (is_narrow)
        printf(format, width, precision, value.narrow);
    else if (is_long)
        printf(format, width, precision, value.wide);
    else if (strchr("sp", letter))
        printf(format, width, precision, value.pointer);
    else
        printf(format, width, precision, value.real);
    return text + length + 1;
}

int32_t print_packed(const char *format, const void *arguments, size_t size,
                     const char *(*string_at)(const void *context, uint64_t address),
                     const void *context)
{
    if (!format)
        return -1;
    struct arguments packed = {arguments, size, string_at, .context = context};
    flockfile(stdout);
    while (*format) {
        size_t plain = strcspn(format, "%");
        (void)fwrite(format, 1, plain, stdout);
        format += plain;
        if (*format)
            format = print_conversion(format, &packed);
    }
    /* As on a GPU, the text is out by the time that a wait returns. */
    (void)fflush(stdout);
    funlockfile(stdout);
    return packed.count;
}
