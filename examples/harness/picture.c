#include "picture.h"

#include <err.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

void picture_save(const char *path, const uint8_t *pixels, size_t width, size_t height)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)width,
        .height = (png_uint_32)height,
        .format = PNG_FORMAT_RGB,
    };
    /* libpng's own file writer would delete the path after a failure, whatever was there. */
    FILE *file = fopen(path, "wb");
    if (!file || !png_image_write_to_stdio(&image, file, 0, pixels, 0, NULL) || fclose(file) != 0)
        err(EXIT_FAILURE, "cannot write %s", path);
}
