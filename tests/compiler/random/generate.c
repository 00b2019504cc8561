#include "grammar.h"
#include "random.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LOOP_DEPTH = 3, MAX_BLOCK_DEPTH = 5, MAX_EXPRESSION_DEPTH = 3, MAX_GROUP = 256 };

const char random_prelude[] =
    "#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    "typedef struct { uint key; short parts[4]; float weight; } record;\n"
    "constant uint primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};\n"
    "uint bits(float f) { return isnan(f) ? 1 : as_uint(f); }\n"
    "uint steps(uint n, uint stop) {\n"
    "    for (uint i = 0; i < 6; i++, n = n & 1 ? 3 * n + 1 : n / 2)\n"
    "        if ((n & 7) == (stop & 7)) return i;\n"
    "    return n;\n"
    "}\n"
    "record turn(record r, uint by) { r.parts[by & 3] ^= r.key; r.key += by; return r; }\n"
    "void order(uint *p, uint *q) { if (*p > *q) { uint t = *p; *p = *q; *q = t; } }\n"
    /* OpenCL C has no warp operations, but it can name the primitives that CUDA's become. */
    "#define SHUFFLE(kind) (uint, uint, uint, uint) __asm(\"llvm.nvvm.shfl.sync.\" kind \".i32\")\n"
    "uint shuffle_index SHUFFLE(\"idx\"), shuffle_up SHUFFLE(\"up\");\n"
    "uint shuffle_down SHUFFLE(\"down\"), shuffle_xor SHUFFLE(\"bfly\");\n"
    "uint ballot(uint, bool) __asm(\"llvm.nvvm.vote.ballot.sync\");\n"
    "uint match_any(uint, uint) __asm(\"llvm.nvvm.match.any.sync.i32\");\n"
    "uint warp_lanes(int lid, int count) { return ~0u >> max((lid | 31) + 1 - count, 0); }\n"
    "#define PARAMETERS global const uint *in, global const uint *wide, \\\n"
    "    global const uchar *bytes, global const float *reals, constant uint *table, \\\n"
    "    global uint *words, global uint *twin, global float *floats, global uchar *chars, \\\n"
    "    global uint *packed, global uint *board, global uint *sums, global int *extremes, \\\n"
    "    global uint *single, int w, int h, int total, int a, uint b, long big, float scale, \\\n"
    "    record given, local ushort *dynamic\n";

/* A variable is declared, and folded into the result, only if the body names it. */
static const struct {
    const char *name, *declaration, *result;
} variables[] = {
    {"v0", "uint v0 = in[id]", "v0"},
    {"v1", "uint v1 = id * 2654435761u", "v1"},
    {"v2", "uint v2 = x", "v2"},
    {"v3", "uint v3 = b", "v3"},
    {"u0", "uint u0 = a", "u0"},
    {"u1", "uint u1 = b", "u1"},
    {"u2", "uint u2 = 1", "u2"},
    {"u3", "uint u3 = table[7]", "u3"},
    {"f0", "float f0 = reals[id]", "bits(f0)"},
    {"f1", "float f1 = x", "bits(f1)"},
    {"f2", "float f2 = 0", "bits(f2)"},
    {"f3", "float f3 = scale", "bits(f3)"},
    {"narrow", "uchar narrow = id", "narrow"},
    {"middle", "short middle = bytes[id] * -99", "middle"},
    {"longer", "ulong longer = (ulong)big ^ id", "(uint)(longer ^ longer >> 32)"},
    {"precise", "double precise = id * 0.1",
     "(isnan(precise) ? 1 : as_uint2(precise).x ^ as_uint2(precise).y)"},
    {"quad", "uint4 quad = (uint4)(id, 1, b, y)", "quad.x + 3 * quad.y + 5 * quad.z + 7 * quad.w"},
    {"point", "float4 point = (float4)(x, y, scale, 2)",
     "bits(point.x) + 3 * bits(point.y) + 5 * bits(point.z) + 7 * bits(point.w)"},
    {"array", "uint array[8] = {id, 1, 2, b, 4, x, 6, 7}", "array[id & 7] + 3 * array[b & 7]"},
    {"item", "record item = {id, {1, 2, 3, x}, 0.5f}", "item.key + item.parts[id & 3]"},
};

struct generator {
    uint64_t random;
    uint64_t seed;
    unsigned kept_percent; /* of the rules: a kernel with few of them uses each more */
    int statements_left;
    unsigned numbers;
    FILE *out;
};

struct place {
    unsigned context;
    unsigned block_depth, expression_depth, loop_depth;
    unsigned counters[MAX_LOOP_DEPTH], uniform_counter, label;
};

static unsigned weight_of(const struct generator *generator, size_t index, char letter,
                          const struct place *place)
{
    const struct rule *rule = &rules[index];
    if (rule->letter != letter || rule->needs & ~place->context)
        return 0;
    if (index == 0 || rules[index - 1].letter != letter || isdigit(letter) || strchr("kq", letter))
        return rule->weight;
    for (const char *c = rule->text; (c = strchr(c, '$')); c++)
        if (place->expression_depth >= MAX_EXPRESSION_DEPTH && strchr("uUlfdVFcC", c[1]))
            return 0;
    uint64_t state = generator->seed * rule_count + index;
    bool is_kept = random_below(&state, 100) < generator->kept_percent;
    return is_kept || rule->needs & (READ_TILE | READ_OTHERS | WARPS) ? rule->weight : 0;
}

static const char *choose(struct generator *generator, char letter, const struct place *place)
{
    unsigned total = 0;
    for (size_t i = 0; i < rule_count; i++)
        total += weight_of(generator, i, letter, place);
    uint64_t fixed = ~generator->seed * 16 + (unsigned char)letter;
    unsigned chosen = random_below(isdigit(letter) ? &fixed : &generator->random, total);
    for (size_t i = 0;; i++) {
        unsigned weight = weight_of(generator, i, letter, place);
        if (chosen < weight)
            return rules[i].text;
        chosen -= weight;
    }
}

static struct place enter_block(struct place place, char letter, unsigned number)
{
    place.block_depth++;
    place.expression_depth = 0;
    if (strchr("DGL", letter))
        place.context &= ~CONVERGED;
    if (strchr("LMTR", letter))
        place.context &= ~(FREE_LOOP | UNIFORM_LOOP);
    if (strchr("LM", letter)) {
        place.counters[place.loop_depth++] = number;
        place.context &= ~(OUTSIDE_LOOPS | (place.loop_depth == MAX_LOOP_DEPTH ? MAY_LOOP : 0));
        place.context |= COUNTER | (letter == 'L' ? FREE_LOOP : UNIFORM_LOOP | UNIFORM_COUNTER);
    }
    place.uniform_counter = letter == 'M' ? number : place.uniform_counter;
    place.label = letter == 'G' ? number : place.label;
    place.context |= letter == 'G' ? LABEL : 0;
    place.context ^= letter == 'T' ? WRITE_TILE | READ_TILE : 0;
    place.context ^= letter == 'R' ? WRITE_OTHERS | READ_OTHERS : 0;
    return place;
}

static void expand(struct generator *generator, const char *text, struct place place);

static void indent(struct generator *generator, const struct place *place)
{
    fprintf(generator->out, "%*s", 4 * (int)place->block_depth, "");
}

static void write_statements(struct generator *generator, struct place place, unsigned count)
{
    for (unsigned i = 0; i < count && (i == 0 || generator->statements_left > 0); i++) {
        bool nests = --generator->statements_left > 0 && place.block_depth < MAX_BLOCK_DEPTH &&
                     random_below(&generator->random, 5) < 2;
        indent(generator, &place);
        expand(generator, choose(generator, nests ? 'B' : 's', &place), place);
        fputc('\n', generator->out);
    }
}

static void expand(struct generator *generator, const char *text, struct place place)
{
    FILE *out = generator->out;
    unsigned number = strstr(text, "$n") ? ++generator->numbers : 0;
    for (const char *c = text; *c; c++) {
        if (*c != '$') {
            fputc(*c, out);
            if (*c == '\n' && c[1] != '$')
                indent(generator, &place);
        } else if (strchr("SDGLMTR", *++c)) {
            write_statements(generator, enter_block(place, *c, number),
                             1 + random_below(&generator->random, 4));
            indent(generator, &place);
        } else if (*c == 'n' || *c == 'g') {
            fprintf(out, "%u", *c == 'n' ? number : place.label);
        } else if (*c == 'j') {
            fprintf(out, "j%u", place.counters[random_below(&generator->random, place.loop_depth)]);
        } else if (*c == 'J') {
            fprintf(out, "j%u", place.uniform_counter);
        } else {
            struct place inner = place;
            inner.expression_depth += 1 + (random_below(&generator->random, 3) == 0);
            expand(generator, choose(generator, *c, &inner), inner);
        }
    }
}

static void choose_launch(uint64_t *random, struct random_kernel *kernel, bool is_padded)
{
    static const uint32_t widths[] = {1,  2,  3,  4,  5,  7,  8,  12,  16,
                                      16, 17, 24, 32, 32, 33, 64, 100, 256};
    static const uint32_t heights[] = {1, 1, 2, 3, 4, 5, 8, 16};
    kernel->dims = 1 + random_below(random, 5) / 2;
    kernel->has_offset = random_below(random, 5) == 0;
    uint32_t room = MAX_GROUP;
    for (unsigned d = 0; d < 3; d++) {
        uint32_t group = 1;
        while (d < kernel->dims &&
               (group = d ? RANDOM_PICK(random, heights) : RANDOM_PICK(random, widths)) > room)
            continue;
        room /= group;
        kernel->group[d] = group;
        kernel->items[d] = group * (d < kernel->dims ? 1 + random_below(random, d ? 3 : 5) : 1);
        kernel->size[d] = kernel->items[d] - (is_padded && d < 2 ? random_below(random, group) : 0);
        kernel->offset[d] = kernel->has_offset && d < kernel->dims ? random_below(random, 300) : 0;
    }
}

/* Lines that start at the margin are not the reducer's to delete. */
static void write_start(struct generator *generator, const struct random_kernel *kernel,
                        struct place place)
{
    FILE *out = generator->out;
    fprintf(out, "kernel void k%" PRIu64 "(PARAMETERS) {\n", kernel->seed);
    for (unsigned d = 0; d < 3; d++) {
        expand(generator, "const $0", place);
        fprintf(out, d >= kernel->dims ? " %c = 0" : " %c = get_global_id(%u)", "xyz"[d], d);
        fprintf(out, kernel->has_offset ? " - get_global_offset(%u); " : "; ", d);
    }
    expand(generator, "\nconst $0 id = (z * h + y) * w + x, stride = $1;\n",
           (struct place){.context = place.context});
    if (place.context & GROUPS)
        fputs("const int count = get_local_size(0) * get_local_size(1) * get_local_size(2);\n"
              "const int lid = (get_local_id(2) * get_local_size(1) + get_local_id(1))"
              " * get_local_size(0) + get_local_id(0);\n",
              out);
    if (place.context & SHARING)
        fputs("const int first = ((get_group_id(2) * get_num_groups(1) + get_group_id(1))"
              " * get_num_groups(0) + get_group_id(0)) * count;\n"
              "local uint tile[256], bins[8]; tile[lid] = in[id]; dynamic[lid] = id;\n"
              "for (int j = lid; j < 8; j += count) bins[j] = j; SYNC;\n",
              out);
}

static unsigned choose_context(uint64_t *random)
{
    unsigned context = CONVERGED | MAY_LOOP | OUTSIDE_LOOPS;
    unsigned kind = random_below(random, 10);
    if (kind >= 5)
        context |= GROUPS;
    if (kind >= 6)
        context |= SHARING | WRITE_TILE | WRITE_OTHERS;
    if (random_below(random, context & SHARING ? 4 : 2) == 0)
        return context | MAY_RETURN;
    return context | (kind >= 8 ? WARPS : 0);
}

struct random_kernel random_kernel_create(uint64_t seed)
{
    static const char *const guards[] = {"{\n", "if (x >= w || y >= h) return; {\n",
                                         "if (x < w && y < h) {\n"};
    struct random_kernel kernel = {.seed = seed};
    struct generator generator = {.random = seed, .seed = seed};
    uint64_t *random = &generator.random;
    struct place place = {.context = choose_context(random), .block_depth = 1};
    unsigned guard = place.context & SHARING ? 0 : random_below(random, 3);
    choose_launch(random, &kernel, guard != 0);
    generator.kept_percent = 15 + random_below(random, 86);
    generator.statements_left = 2 + (int)random_below(random, random_below(random, 3) ? 12 : 30);

    char *body;
    size_t size;
    generator.out = open_memstream(&body, &size);
    write_statements(&generator, place, UINT32_MAX);
    fclose(generator.out);

    FILE *out = generator.out = open_memstream(&kernel.source, &size);
    write_start(&generator, &kernel, place);
    fputs(guards[guard], out);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        if (strstr(body, variables[i].name))
            fprintf(out, "    %s;\n", variables[i].declaration);
    fprintf(out, "%suint result = 0;\n", body);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        if (strstr(body, variables[i].name))
            fprintf(out, "    result = result * 31 + (%s);\n", variables[i].result);
    if (place.context & SHARING)
        fputs("    SYNC; result += tile[count - 1 - lid] + dynamic[lid] + bins[lid & 7];\n", out);
    fputs(random_below(random, 2) ? "words[own] += result; }}\n" : "packed[id * 4] += result; }}\n",
          out);
    fclose(out);
    free(body);
    return kernel;
}
