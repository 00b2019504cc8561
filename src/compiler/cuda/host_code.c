/* Cuts host code out of preprocessed CUDA source.
 *
 * Clang parses host code although it emits none, so a call to cuBLAS or OpenGL in main() would
 * fail the build. No cut can change what device code means: at worst it leaves a name undeclared,
 * and the build fails as it would have. Lines keep their numbers. */
#include "compiler/cuda/host_code.h"

#include <ctype.h>
#include <string.h>

struct token {
    char *start;
    size_t length; /* 0 at the end of the text */
};

struct cutter {
    char *next;
    bool in_system_header;
    struct string_list names; /* that the compiler complained of */
    unsigned class_depth;
    char *class_start; /* of the outermost; NULL if that must stay */
    bool class_has_bad_name;
    bool changed;
};

/* A declaration, up to its semicolon or its first brace. */
struct head {
    char *start;
    struct token last;
    bool is_system, is_kept, is_device, is_namespace, is_class, is_enum, is_template;
    bool has_parameters, has_initializer, has_bad_name;
};

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$';
}

static bool token_is(struct token token, const char *text)
{
    return token.length == strlen(text) && !memcmp(token.start, text, token.length);
}

static bool token_among(struct token token, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (token_is(token, texts[i]))
            return true;
    }
    return false;
}

#define TOKEN_IN(token, ...)                                                                       \
    token_among(token, (const char *[]){__VA_ARGS__}, ARRAY_LEN(((const char *[]){__VA_ARGS__})))

/* Keeps the line ends and the line markers. */
static void blank(struct cutter *cutter, char *start, const char *end)
{
    for (char *at = start; at < end; at++) {
        if (at[0] == '#' && at[-1] == '\n' && at[1] == ' ') {
            at += strcspn(at, "\n");
        } else if (!isspace((unsigned char)*at)) {
            *at = ' ';
            cutter->changed = true;
        }
    }
}

static void read_directive(struct cutter *cutter)
{
    static const char unroll[] = "#pragma unroll ";
    char *line = cutter->next, *end = line + strcspn(line, "\n");
    cutter->next = end;
    if (line[1] == ' ') {
        const char *flags = memrchr(line, '"', (size_t)(end - line));
        cutter->in_system_header = flags && memchr(flags, '3', (size_t)(end - flags));
    } else if (!cutter->in_system_header && !strncmp(line, unroll, strlen(unroll))) {
        /* The preprocessor left any macro in the count as it was, and now it is undefined. */
        for (size_t i = 0; i < cutter->names.count; i++) {
            const char *name = cutter->names.items[i];
            if (memmem(line, (size_t)(end - line), name, strlen(name)))
                blank(cutter, line, end);
        }
    }
}

static char *skip_quoted(char *at)
{
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static char *skip_raw_string(char *quote)
{
    size_t length = strcspn(quote + 1, "(\n");
    for (char *at = quote; (at = strchr(at + 1, ')'));) {
        if (!strncmp(at + 1, quote + 1, length) && at[1 + length] == '"')
            return at + length + 2;
    }
    return quote + strlen(quote);
}

static struct token read_token(struct cutter *cutter)
{
    while (isspace((unsigned char)*cutter->next) || *cutter->next == '#') {
        if (*cutter->next == '#')
            read_directive(cutter);
        else
            cutter->next++;
    }
    char *start = cutter->next, *end = start;
    if (is_word_character(*start)) {
        while (is_word_character(*end) || (*end == '\'' && isdigit((unsigned char)*start)))
            end++;
        if (*end == '"' && end[-1] == 'R')
            end = skip_raw_string(end);
    } else if (*start == '"' || *start == '\'') {
        end = skip_quoted(start);
    } else {
        end += !strncmp(start, "<<<", 3) ? 3 : *start != '\0';
    }
    cutter->next = end;
    return (struct token){start, (size_t)(end - start)};
}

static void note_word(struct cutter *cutter, struct head *head, struct token token,
                      bool in_attribute)
{
    if (in_attribute)
        head->is_device |= TOKEN_IN(token, "device", "global", "shared", "constant");
    head->is_kept |= TOKEN_IN(token, "constexpr", "consteval", "static_assert");
    head->has_bad_name |= token_among(token, cutter->names.items, cutter->names.count);
}

static struct head read_head(struct cutter *cutter)
{
    struct token token = read_token(cutter), previous = {0};
    struct head head = {.start = token.start, .is_system = cutter->in_system_header};
    unsigned depth = 0, angles = 0;
    bool in_attribute = false, is_operator = false;
    for (; token.length; previous = token, token = read_token(cutter)) {
        if (!depth && TOKEN_IN(token, ";", "{", "}"))
            break;
        note_word(cutter, &head, token, depth && in_attribute);
        if (token_is(token, "(") && !depth++) {
            in_attribute = TOKEN_IN(previous, "__attribute__", "alignas", "decltype");
            head.has_parameters |= !in_attribute && !angles && !head.has_initializer;
        } else if (token_is(token, ")") && depth) {
            depth--;
        } else if (!depth && !is_operator && !head.has_initializer) {
            angles += token_is(token, "<") - (angles && token_is(token, ">"));
            is_operator = token_is(token, "operator");
            head.has_initializer = !angles && token_is(token, "=");
            head.is_class |= !angles && TOKEN_IN(token, "struct", "class", "union");
            head.is_template |= token_is(token, "template");
            head.is_enum |= token_is(token, "enum");
            head.is_namespace |= token_is(token, "namespace");
        }
    }
    head.is_namespace |= previous.length && previous.start[0] == '"' && !head.has_parameters;
    head.last = token;
    return head;
}

/* Reads to the closing brace. Returns the first launch within, if there is one. */
static char *skip_braces(struct cutter *cutter)
{
    char *launch = NULL;
    struct token previous = {0};
    for (unsigned depth = 1; depth;) {
        struct token token = read_token(cutter);
        if (!token.length)
            break;
        depth += token_is(token, "{") - token_is(token, "}");
        if (!launch && token_is(token, "<<<") && !token_is(previous, "operator"))
            launch = token.start;
        previous = token;
    }
    return launch;
}

/* Replaces the body that was just read with `marker`, written at the first room from `place` on.
 * A body with no such room is too short to be at fault. */
static void replace_body(struct cutter *cutter, char *body, char *place, const char *marker)
{
    char *end = cutter->next - 1;
    size_t length = strlen(marker);
    for (; place + length <= end; place += strcspn(place, "\n") + 1) {
        if (*place == '#' || memchr(place, '\n', length))
            continue;
        if (memcmp(place, marker, length) != 0) {
            blank(cutter, body, end);
            memcpy(place, marker, length); // NOLINT(bugprone-not-null-terminated-result)
        }
        return;
    }
}

static void cut_declaration(struct cutter *cutter, const struct head *head)
{
    bool has_body = token_is(head->last, "{");
    char *body = cutter->next, *launch = has_body ? skip_braces(cutter) : NULL;
    if (head->is_system || (has_body && cutter->next[-1] != '}'))
        return;
    /* Clang knows no launch from device code, so it is given the mark of that feature instead. */
    if (head->is_device && launch)
        replace_body(cutter, body, launch, "__L();");
    if (head->is_device || head->is_kept || head->is_enum)
        return;
    /* Without a member a class would have another layout, so the whole class goes later. */
    cutter->class_has_bad_name |= head->has_bad_name;
    if (head->has_bad_name && !cutter->class_depth && (head->has_parameters || !head->is_class))
        blank(cutter, head->start, cutter->next);
    else if (has_body && head->has_parameters)
        replace_body(cutter, body, body, "__H();"); /* an error, should a device run it after all */
}

/* The first quoted name of each error. */
static struct string_list names_in_errors(struct unit *unit, const char *log)
{
    struct string_list names = {0};
    for (const char *at = log; (at = strstr(at, "error: "));) {
        at += strcspn(at, "'\n");
        if (*at != '\'')
            continue;
        const char *name = ++at;
        while (is_word_character(*at))
            at++;
        bool is_missing = !strncmp(name - 6, "name ", 5) || !strncmp(name - 7, "named ", 6) ||
                          !strncmp(name - 6, "fier ", 5);
        if (is_missing && at > name)
            unit_push_string(unit, &names, arena_copy(&unit->arena, name, (size_t)(at - name)));
    }
    return names;
}

static void open_class(struct cutter *cutter, const struct head *head)
{
    if (cutter->class_depth++)
        return;
    /* Without a specialization, a template would mean something else. */
    cutter->class_start =
        head->is_system || head->is_template || head->is_device ? NULL : head->start;
    cutter->class_has_bad_name = head->has_bad_name;
}

static void close_scope(struct cutter *cutter)
{
    if (!cutter->class_depth || --cutter->class_depth)
        return;
    if (cutter->class_start && cutter->class_has_bad_name && token_is(read_head(cutter).last, ";"))
        blank(cutter, cutter->class_start, cutter->next);
}

bool cut_host_code(struct unit *unit, char *text, const char *log)
{
    struct cutter cutter = {.next = text, .names = names_in_errors(unit, log)};
    for (struct head head; (head = read_head(&cutter)).last.length;) {
        bool opens = token_is(head.last, "{");
        if (token_is(head.last, "}"))
            close_scope(&cutter);
        else if (opens && head.is_class && !head.is_enum && !head.has_parameters &&
                 !head.has_initializer)
            open_class(&cutter, &head);
        else if (!opens || !head.is_namespace)
            cut_declaration(&cutter, &head);
    }
    return cutter.changed;
}

char *escape_registers(struct unit *unit, char *text)
{
    char *copy = arena_allocate(&unit->arena, 2 * strlen(text) + 1, 1), *out = copy;
    struct cutter cutter = {.next = text};
    for (struct token token; (token = read_token(&cutter)).length;) {
        if (!TOKEN_IN(token, "asm", "__asm", "__asm__"))
            continue;
        out = mempcpy(out, text, (size_t)(cutter.next - text));
        text = cutter.next;
        while (token.length && !TOKEN_IN(token, ":", ")"))
            token = read_token(&cutter);
        /* Only assembly with operands has escapes. One letter and a digit is an operand. */
        for (; token_is(token, ":") && text < token.start; *out++ = *text++) {
            if (text[0] == '%' && text[-1] != '%' && isalpha((unsigned char)text[1]) &&
                isalpha((unsigned char)text[2]))
                *out++ = '%';
        }
    }
    memcpy(out, text, strlen(text) + 1);
    return copy;
}
