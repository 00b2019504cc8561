/* The rules that kernels are grown from. */
#ifndef ACCEL_TESTS_GRAMMAR_H
#define ACCEL_TESTS_GRAMMAR_H

#include <stddef.h>

/* What holds at a place in a kernel. */
enum context {
    GROUPS = 1 << 0,       /* the kernel may observe its groups */
    SHARING = 1 << 1,      /* and has barriers and local memory */
    CONVERGED = 1 << 2,    /* all work-items of a group are here, or have returned */
    MAY_RETURN = 1 << 3,   /* even where they are not */
    FREE_LOOP = 1 << 4,    /* in a loop that each work-item may leave when it likes */
    UNIFORM_LOOP = 1 << 5, /* in one that all must leave together */
    COUNTER = 1 << 6,      /* there is a $j */
    UNIFORM_COUNTER = 1 << 7,
    LABEL = 1 << 8, /* there is a $g */
    MAY_LOOP = 1 << 9,
    OUTSIDE_LOOPS = 1 << 10,
    /* A shared array is written by its slots' owners, or between two barriers read by anyone. */
    WRITE_TILE = 1 << 11,
    READ_TILE = 1 << 12,
    WRITE_OTHERS = 1 << 13,
    READ_OTHERS = 1 << 14,
    WARPS = 1 << 15, /* the kernel may have warp operations */
};

/* In `text`, "$" and a letter stands for the text of a rule for that letter, or for one of:
 *   $n  a number that is this use of the rule's own     $g  the number of an enclosing label
 *   $j  an enclosing loop's counter, from 0 up          $J  such a counter that is uniform
 *   $0 to $9  the same choice throughout the kernel, among the rules for that digit
 * These stand for some statements:
 *   $S  in the same context      $D  divergent          $G  divergent, and before label g$n
 *   $L  a free loop's body       $M  a uniform loop's   (both count with j$n)
 *   $T  that read the tile       $R  that read the other shared arrays
 * A letter's first rule needs nothing and ends the recursion. */
struct rule {
    char letter;
    unsigned weight;
    unsigned needs; /* enum context */
    const char *text;
};

extern const struct rule rules[];
extern const size_t rule_count;

#endif
