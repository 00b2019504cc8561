/* The host's side of nbody: two galaxies about to collide, their reference, and their picture. */
#ifndef EXAMPLES_GALAXY_H
#define EXAMPLES_GALAXY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SOFTENING 0.05f

enum { PICTURE_WIDTH = 960, PICTURE_HEIGHT = 600 };

struct float4 {
    float x, y, z, w;
};

/* A body has its mass in w. Even bodies belong to one galaxy, and odd ones to the other. */
void galaxies_create(size_t count, struct float4 *bodies, struct float4 *velocities);

/* Compares some hundreds of scattered bodies with the host's sums. */
bool galaxies_check(size_t count, const struct float4 *bodies, const struct float4 *accelerations);

/* Rows of sRGB triples, valid until the next call. */
const uint8_t *galaxies_paint(size_t count, const struct float4 *bodies);

#endif
