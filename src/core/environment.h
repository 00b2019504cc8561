#ifndef ACCEL_CORE_ENVIRONMENT_H
#define ACCEL_CORE_ENVIRONMENT_H

#include <stdlib.h>

/* The variable's value if it is a whole number from zero to a billion, or else `fallback`. */
static inline long environment_number(const char *name, long fallback)
{
    const char *text = secure_getenv(name);
    char *end = NULL;
    long number = text ? strtol(text, &end, 10) : 0;
    return end == text || *end || number < 0 || number > 1000000000 ? fallback : number;
}

#endif
