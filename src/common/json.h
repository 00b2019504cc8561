/* Writes JSON to a file as it goes. A key is NULL for the top value and inside an array. */
#ifndef ACCEL_COMMON_JSON_H
#define ACCEL_COMMON_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json {
    FILE *file;
    int depth;
    bool has_members; /* the innermost open object or array does */
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* NULL becomes null, and a byte that is not part of valid UTF-8 becomes U+FFFD. */
void json_string(struct json *json, const char *key, const char *value);
void json_count(struct json *json, const char *key, uint64_t value);
/* NaN and the infinities, which JSON lacks, become null. */
void json_real(struct json *json, const char *key, double value);
void json_bool(struct json *json, const char *key, bool value);

#endif
