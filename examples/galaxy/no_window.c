/* Takes the place of window.c in a build without SDL2. */
#include "window.h"

#include <err.h>

bool window_open(const char *title, int width, int height)
{
    (void)title, (void)width, (void)height;
    warnx("no window: this build has no SDL2");
    return false;
}

bool window_show(const uint8_t *pixels)
{
    (void)pixels;
    return false;
}

void window_close(void)
{
}
