/* What differs between the copies of a body that one thread runs together. */
#ifndef ACCEL_COMPILER_PTX_VARIANCE_H
#define ACCEL_COMPILER_PTX_VARIANCE_H

#include "compiler/ir/cfg.h"
#include "compiler/ptx/ptx.h"

/* How the copies get past a block's branch. */
enum passage {
    PASSAGE_UNREACHED, /* the block runs only within the regions of others */
    PASSAGE_TOGETHER,  /* they always agree */
    PASSAGE_GUARDED,   /* nothing has happened yet, so if they disagree each starts again alone */
    PASSAGE_IN_TURN,   /* each runs the region alone, and they meet again at its join */
};

struct route {
    enum passage passage;
    bool pristine; /* up to the block's end there was no side effect, and no load that varies */
    struct block *join;
    struct block **region; /* in order; the blocks between this one and `join` */
    size_t region_count;
};

struct variance {
    struct unit *unit;
    struct cfg *cfg;
    unsigned all;             /* a bit for each dimension that has several copies */
    struct map masks;         /* by value: the dimensions that it varies along */
    struct route *routes;     /* by block position */
    struct value_list locals; /* the local arrays and local pointer parameters */
    bool can_restart;
    bool changed;
};

/* False if the copies cannot run together. */
bool variance_analyze(struct unit *unit, const struct body *body, unsigned dimensions,
                      struct variance *variance);

static inline unsigned variance_of(const struct variance *variance, LLVMValueRef value)
{
    return map_get_number(&variance->masks, value);
}

#endif
