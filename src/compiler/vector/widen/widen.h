/* Turns the code of one work-item into that of a wave: work-items in SIMD lanes, in lockstep. */
#ifndef ACCEL_VECTOR_WIDEN_H
#define ACCEL_VECTOR_WIDEN_H

#include "compiler/vector/analysis/divergence.h"

enum { MOST_LANES = 16, MOST_PARTS = 16, MOST_WAVE_ITEMS = MOST_LANES * MOST_PARTS };

/* Technique: a wave is several vectors, its parts. Side by side they hide each other's latency, and
 * above each other they also share all that does not depend on the row. Always legal, since
 * work-items between barriers may run in any order. */
struct wave_size {
    unsigned lanes, columns, rows;
};

struct wave_request {
    const struct divergence *divergence; /* of EXTENT_ROWS if there are several */
    struct kernel *kernel;
    struct wave_size size;
    bool is_whole;      /* all lanes hold work-items; otherwise ITEM_EXTENT says how many do */
    bool is_group_wide; /* see ITEM_INDEX */
};

/* The analysed function must have had its arithmetic scalarized. */
LLVMValueRef widen(const struct wave_request *request);

/* The lanes of a vector of 32-bit values. */
static inline unsigned native_lanes(const struct unit *unit)
{
    return unit->cpu.vector_bits / 32;
}

/* How a load or store is widened. */
enum access_form {
    ACCESS_UNIFORM,     /* one address */
    ACCESS_CONTIGUOUS,  /* adjacent */
    ACCESS_STRIDED,     /* close enough for whole vectors and shuffles */
    ACCESS_TESTED,      /* likely one of the above: tested, with a gather to fall back on */
    ACCESS_ACROSS_ROWS, /* adjacent from row to row, and turned round in registers */
    ACCESS_TRANSPOSED,  /* a short vector for each lane, turned round in registers */
    ACCESS_SCATTERED,   /* a gather or a scatter */
    ACCESS_EACH_LANE,   /* atomic, or of a type that fits no vector */
};

enum access_form access_form_of(const struct divergence *divergence, LLVMValueRef access,
                                unsigned rows);

/* Whether a call has a vector form, rather than one call for each lane. */
bool call_is_widened(struct unit *unit, LLVMValueRef call);

#endif
