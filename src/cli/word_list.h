/* A growing list of strings that others own. It starts zeroed. */
#ifndef ACCEL_CLI_WORD_LIST_H
#define ACCEL_CLI_WORD_LIST_H

#include <stddef.h>

struct word_list {
    const char **words; /* NULL if there are none; otherwise ends with NULL */
    size_t count;
};

void word_list_add(struct word_list *list, const char *word);
/* Adds each part of "a,b,c", cutting the text where it lies. */
void word_list_split(struct word_list *list, char *text);
/* Never NULL. */
const char *const *word_list_words(const struct word_list *list);

#endif
