/* Finds the kernels whose range may be cut into whole groups and a tail.
 *
 * A kernel is cleared if no telling word is in its own definition, or in any text outside the
 * definitions of kernels. A kernel that is named twice may be called, so it counts as such text. */
#include "scan.h"

#include "common/util.h"

#include <string.h>

static bool is_telling(struct token token)
{
    /* Pasting could make any word. */
    static const char *const words[] = {"local",
                                        "__local",
                                        "asm",
                                        "__asm",
                                        "__asm__",
                                        "##",
                                        "get_num_groups",
                                        "get_global_size",
                                        "get_global_offset",
                                        "get_global_linear_id"};
    static const char *const parts[] = {"barrier",          "get_local_",  "get_group_",
                                        "get_enqueued_",    "work_group_", "sub_group",
                                        "__builtin_amdgcn", "__nvvm"};
    for (size_t i = 0; i < ARRAY_LEN(words); i++) {
        if (token_is(token, words[i]))
            return true;
    }
    for (size_t i = 0; i < ARRAY_LEN(parts) && *token.text != '"'; i++) {
        if (memmem(token.text, token.length, parts[i], strlen(parts[i])))
            return true;
    }
    return false;
}

static size_t find_name(struct token token, const char *const *names, size_t count)
{
    size_t i = 0;
    while (i < count && (*names[i] != *token.text || !token_is(token, names[i])))
        i++;
    return i;
}

/* Marks the kernels whose own definitions tell, and returns whether other text does. */
static bool scan_definitions(const char *text, const char *const *names, size_t count,
                             bool *observes)
{
    struct lexer lexer = {.next = text};
    size_t inside = count; /* the kernel being defined */
    bool header = false;   /* between `kernel` and its name */
    long depth = 0;
    for (struct token token; (token = lexer_next(&lexer)).length;) {
        if (is_telling(token)) {
            if (token.in_directive || inside == count)
                return true;
            observes[inside] = true;
        }
        if (token.in_directive)
            continue;
        if (depth == 0 && token_starts_kernel(token))
            header = true;
        else if (header && (inside = find_name(token, names, count)) < count)
            header = false;
        depth += token_is(token, "{") - token_is(token, "}");
        if (depth < 0)
            return true;
        if (depth == 0 && (token_is(token, "}") || token_is(token, ";"))) {
            inside = count;
            header = false;
        }
    }
    /* Conditions or macros that unbalance the braces leave the definitions unknown. */
    return depth != 0;
}

void closure_find_observers(const struct closure *closure, const char *const *names, size_t count,
                            bool *observes)
{
    memset(observes, 0, count * sizeof *observes);
    bool all = !closure->complete || scan_definitions(closure->text, names, count, observes);
    for (size_t i = 0; i < count && !all; i++)
        all = observes[i] &&
              lexer_count(closure->text, (struct token){names[i], strlen(names[i]), false}) > 1;
    for (size_t i = 0; i < count && all; i++)
        observes[i] = true;
}
