#ifndef EXAMPLES_HARNESS_PICTURE_H
#define EXAMPLES_HARNESS_PICTURE_H

#include <stddef.h>
#include <stdint.h>

/* Saves rows of sRGB triples as a PNG file, or ends the program, saying why. */
void picture_save(const char *path, const uint8_t *pixels, size_t width, size_t height);

#endif
