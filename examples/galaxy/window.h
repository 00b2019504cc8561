#ifndef EXAMPLES_GALAXY_WINDOW_H
#define EXAMPLES_GALAXY_WINDOW_H

#include <stdbool.h>
#include <stdint.h>

/* False, after saying why, if there is no display or the build has no SDL2. */
bool window_open(const char *title, int width, int height);
/* Shows rows of sRGB triples, and the frame rate in the title. False once the user has quit. */
bool window_show(const uint8_t *pixels);
void window_close(void);

#endif
