/* What a region's code is like, as far as that decides how to run it. */
#ifndef ACCEL_VECTOR_SURVEY_H
#define ACCEL_VECTOR_SURVEY_H

#include "compiler/vector/widen/widen.h"

struct survey {
    size_t instructions;
    /* Estimates for one work-item, in issue slots. The worst case has every guess go wrong. */
    double scalar_cost, vector_cost, worst_vector_cost;
    bool has_warp_operation;
    bool has_segments;
    uint64_t segment_length;     /* at most; 0 if that is not known */
    bool uses_rows, uses_planes; /* it asks for an id along y, or z */
    bool rows_diverge;           /* several rows in a wave would make a uniform branch divergent */
    unsigned shared_loads;       /* of vectors that are the same in every row */
    unsigned turned_rows;        /* how many rows would make a scattered access whole cache lines */

    /* Of the loop that runs most, if there is one. */
    bool has_loop;
    bool loop_diverges;
    bool loop_varies;      /* it computes anything that differs from lane to lane */
    unsigned loop_gathers; /* and scatters and transpositions */
    bool walks_rows;       /* it transposes what each work-item reads in sequence */
    bool loop_shares_rows; /* it loads vectors that are the same in every row */
    unsigned loop_instructions;
    unsigned loop_registers; /* that one part keeps from iteration to iteration */
};

/* Whether scalar code might get its vectors from within each work-item's own loop. */
static inline bool survey_suits_inner_vectors(const struct survey *survey)
{
    return survey->walks_rows || (survey->has_loop && !survey->loop_varies);
}

/* `row` and `rows` are speculative analyses of one function, with those extents. */
struct survey survey_region(const struct divergence *row, const struct divergence *rows);

#endif
