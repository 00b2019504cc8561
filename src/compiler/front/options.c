/* The build options of OpenCL and of NVRTC. Only what this table names reaches Clang. */
#include "compiler/front/front.h"

#include "common/words.h"

#include <ctype.h>
#include <string.h>

enum option_form {
    FLAG,   /* the name alone */
    PREFIX, /* the name, then anything */
    VALUE,  /* the name and a value, which may be the next word or follow an "=" */
};

enum option_effect {
    IGNORE, /* a hint that changes no result */
    FORWARD,
    INCLUDE_PATH,
    FAST_MATH,
    FLUSH_DENORMALS,
    ROUNDED_DIVIDE_SQRT,
    CONTRACTION,
    CONTRACTION_MODE,
    NO_OPTIMIZATION,
    STANDARD,
};

enum { OPENCL = 1 << LANGUAGE_OPENCL, CUDA = 1 << LANGUAGE_CUDA, BOTH = OPENCL | CUDA };

static const struct build_option {
    const char *name; /* where it has two dashes, one will do */
    unsigned languages;
    enum option_form form;
    enum option_effect effect;
    const char *clang;
} known_options[] = {
    {"-D", BOTH, VALUE, FORWARD, "-D"},
    {"-U", BOTH, VALUE, FORWARD, "-U"},
    {"-I", BOTH, VALUE, INCLUDE_PATH, NULL},
    {"--define-macro", CUDA, VALUE, FORWARD, "-D"},
    {"--undefine-macro", CUDA, VALUE, FORWARD, "-U"},
    {"--include-path", CUDA, VALUE, INCLUDE_PATH, NULL},
    {"--pre-include", CUDA, VALUE, FORWARD, "-include"},
    {"-include", BOTH, VALUE, FORWARD, "-include"},
    {"-w", BOTH, FLAG, FORWARD, "-w"},
    {"--disable-warnings", CUDA, FLAG, FORWARD, "-w"},
    {"-W", BOTH, PREFIX, FORWARD, NULL},
    {"-g", BOTH, FLAG, IGNORE, NULL},
    {"-O0", BOTH, FLAG, NO_OPTIMIZATION, NULL},
    {"-O", BOTH, PREFIX, IGNORE, NULL},
    {"-ffp-contract", BOTH, VALUE, CONTRACTION_MODE, NULL},

    {"-cl-std", OPENCL, VALUE, STANDARD, "-cl-std="},
    {"-cl-single-precision-constant", OPENCL, FLAG, FORWARD, NULL},
    {"-cl-denorms-are-zero", OPENCL, FLAG, FLUSH_DENORMALS, NULL},
    {"-cl-fp32-correctly-rounded-divide-sqrt", OPENCL, FLAG, ROUNDED_DIVIDE_SQRT, NULL},
    {"-cl-opt-disable", OPENCL, FLAG, NO_OPTIMIZATION, NULL},
    {"-cl-mad-enable", OPENCL, FLAG, IGNORE, NULL},
    {"-cl-no-signed-zeros", OPENCL, FLAG, FORWARD, NULL},
    {"-cl-unsafe-math-optimizations", OPENCL, FLAG, FORWARD, NULL},
    {"-cl-finite-math-only", OPENCL, FLAG, FORWARD, NULL},
    {"-cl-fast-relaxed-math", OPENCL, FLAG, FAST_MATH, NULL},
    {"-cl-kernel-arg-info", OPENCL, FLAG, IGNORE, NULL},
    {"-cl-strict-aliasing", OPENCL, FLAG, IGNORE, NULL},
    {"-cl-uniform-work-group-size", OPENCL, FLAG, IGNORE, NULL},
    {"-cl-nv-", OPENCL, PREFIX, IGNORE, NULL},

    {"--std", CUDA, VALUE, STANDARD, "-std="},
    {"--use_fast_math", CUDA, FLAG, FAST_MATH, NULL},
    {"--ftz", CUDA, VALUE, FLUSH_DENORMALS, NULL},
    {"--prec-div", CUDA, VALUE, ROUNDED_DIVIDE_SQRT, NULL},
    {"--prec-sqrt", CUDA, VALUE, ROUNDED_DIVIDE_SQRT, NULL},
    {"--fmad", CUDA, VALUE, CONTRACTION, NULL},
    {"--gpu-architecture", CUDA, VALUE, IGNORE, NULL},
    {"--arch", CUDA, VALUE, IGNORE, NULL},
    {"--maxrregcount", CUDA, VALUE, IGNORE, NULL},
    {"-G", CUDA, FLAG, IGNORE, NULL},
    {"--device-debug", CUDA, FLAG, IGNORE, NULL},
    {"--lineinfo", CUDA, FLAG, IGNORE, NULL},
    {"--generate-line-info", CUDA, FLAG, IGNORE, NULL},
    {"--restrict", CUDA, FLAG, IGNORE, NULL},
    {"--expt-", CUDA, PREFIX, IGNORE, NULL},
    {"--extended-lambda", CUDA, FLAG, IGNORE, NULL},
    {"--extra-device-vectorization", CUDA, FLAG, IGNORE, NULL},
};

static const char *const standards[][7] = {
    [LANGUAGE_OPENCL] = {"CL1.0", "CL1.1", "CL1.2"},
    [LANGUAGE_CUDA] = {"c++11", "c++14", "c++17", "c++20"},
};

static bool split_words(struct unit *unit, const char *text, struct string_list *words)
{
    char *out = arena_allocate(&unit->arena, strlen(text) + 1, 1);
    while (*text) {
        if (isspace((unsigned char)*text)) {
            text++;
            continue;
        }
        unit_push_string(unit, words, out);
        char quote;
        text = word_read(text, out, &quote);
        if (quote)
            return unit_fail(unit, COMPILE_BAD_OPTIONS, NULL,
                             "the build options have a %c that is never closed", quote);
        out += strlen(out) + 1;
    }
    return true;
}

/* What follows the option's name in `word`; NULL if `word` is another option. */
static const char *match(const struct build_option *option, const char *word)
{
    const char *name = option->name + (option->name[1] == '-' && word[0] && word[1] != '-');
    size_t length = strlen(name);
    if (strncmp(word, name, length) != 0)
        return NULL;
    const char *rest = word + length;
    if (!*rest || option->form == PREFIX || (option->form == VALUE && length == 2))
        return rest;
    return option->form == VALUE && *rest == '=' ? rest + 1 : NULL;
}

static bool set_switch(struct unit *unit, const struct build_option *option, const char *value,
                       bool *on)
{
    *on = option->form == FLAG || strcmp(value, "true") == 0;
    return *on || strcmp(value, "false") == 0 ||
           unit_fail(unit, COMPILE_BAD_OPTIONS, NULL,
                     "build option %s takes true or false, not '%s'", option->name, value);
}

static bool set_standard(struct unit *unit, const struct build_option *option, const char *value)
{
    const char *list = "";
    for (const char *const *standard = standards[unit->language]; *standard; standard++) {
        if (strcasecmp(value, *standard) == 0) {
            unit_push_string(unit, &unit->options.clang,
                             arena_format(&unit->arena, "%s%s", option->clang, *standard));
            return true;
        }
        list = arena_format(&unit->arena, "%s%s%s", list, *list ? ", " : "", *standard);
    }
    return unit_fail(unit, COMPILE_BAD_OPTIONS, NULL, "%s=%s is not supported: use one of %s",
                     option->name, value, list);
}

static void set_fast_math(struct unit *unit, const char *word)
{
    unit->options.fast_math = true;
    if (unit->language == LANGUAGE_OPENCL) {
        unit_push_string(unit, &unit->options.clang, word);
    } else {
        unit->options.flush_denormals = true;
        unit->options.rounded_divide_sqrt = false;
    }
}

static bool apply(struct unit *unit, const struct build_option *option, const char *word,
                  const char *value)
{
    struct build_options *options = &unit->options;
    bool on;
    switch (option->effect) {
    case IGNORE: break;
    case FORWARD:
        unit_push_string(unit, &options->clang, option->clang ? option->clang : word);
        if (option->form == VALUE)
            unit_push_string(unit, &options->clang, value);
        break;
    case INCLUDE_PATH: unit_push_string(unit, &options->include_paths, value); break;
    case FAST_MATH: set_fast_math(unit, word); break;
    case FLUSH_DENORMALS: return set_switch(unit, option, value, &options->flush_denormals);
    case ROUNDED_DIVIDE_SQRT:
        /* Rounding is allowed where approximating is, so CUDA's two switches only check. */
        options->rounded_divide_sqrt |= option->form == FLAG;
        return set_switch(unit, option, value, &on);
    case CONTRACTION:
        if (!set_switch(unit, option, value, &on))
            return false;
        options->no_contraction = !on;
        break;
    case CONTRACTION_MODE:
        options->no_contraction = strcmp(value, "off") == 0;
        return options->no_contraction || !strcmp(value, "on") || !strcmp(value, "fast") ||
               unit_fail(unit, COMPILE_BAD_OPTIONS, NULL,
                         "build option %s takes off, on or fast, not '%s'", option->name, value);
    case NO_OPTIMIZATION: options->no_optimization = true; break;
    case STANDARD: return set_standard(unit, option, value);
    }
    return true;
}

static bool parse_option(struct unit *unit, const struct string_list *words, size_t *index)
{
    const char *word = words->items[*index];
    for (size_t i = 0; i < ARRAY_LEN(known_options); i++) {
        const struct build_option *option = &known_options[i];
        const char *value = match(option, word);
        if (!value || !(option->languages >> unit->language & 1))
            continue;
        if (option->form == VALUE && !*value) {
            if (++*index == words->count)
                return unit_fail(unit, COMPILE_BAD_OPTIONS, NULL, "build option %s needs a value",
                                 word);
            value = words->items[*index];
        }
        /* Clang would read a file of that name for more arguments. */
        if (*value == '@')
            value = arena_format(&unit->arena, "./%s", value);
        return apply(unit, option, word, value);
    }
    return unit_fail(unit, COMPILE_BAD_OPTIONS, NULL, "'%s' is not a build option for %s", word,
                     unit->language == LANGUAGE_CUDA ? "CUDA C++" : "OpenCL C");
}

bool front_parse_options(struct unit *unit, const char *options)
{
    unit->options.rounded_divide_sqrt = unit->language == LANGUAGE_CUDA;
    struct string_list words = {0};
    if (!split_words(unit, options ? options : "", &words))
        return false;
    for (size_t i = 0; i < words.count; i++)
        if (!parse_option(unit, &words, &i))
            return false;
    for (size_t i = 0; i < unit->request->include_path_count; i++)
        if (*unit->request->include_paths[i])
            unit_push_string(unit, &unit->options.include_paths, unit->request->include_paths[i]);
    return true;
}
