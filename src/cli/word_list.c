#include "cli/word_list.h"

#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

void word_list_add(struct word_list *list, const char *word)
{
    list->words = cli_must(reallocarray(list->words, list->count + 2, sizeof *list->words));
    list->words[list->count++] = word;
    list->words[list->count] = NULL;
}

void word_list_split(struct word_list *list, char *text)
{
    while (text)
        word_list_add(list, strsep(&text, ","));
}

const char *const *word_list_words(const struct word_list *list)
{
    static const char *const none[] = {NULL};
    return list->words ? list->words : none;
}
