#include "cli/source.h"

#include "cli/cli.h"
#include "common/options.h"

#include <stdio.h>

bool source_take_option(struct source *source, int option, const char *value)
{
    switch (option) {
    case 'd': source->device = value; return true;
    case 'I': word_list_add(&source->include_paths, value); return true;
    case 'O': return cli_must(options_append(&source->options, value) ? source : NULL);
    case 'D':
        word_list_add(&source->definitions, value);
        return cli_must(options_define(&source->options, value) ? source : NULL);
    default: return false;
    }
}

accel_program_desc source_describe(const struct source *source, const char *path)
{
    return (accel_program_desc){
        .path = path, .options = source->options, .include_paths = source->include_paths.words};
}

accel_status source_build(const struct source *source, const char *path, accel_device **device,
                          accel_program **program)
{
    *program = NULL;
    accel_status status = accel_device_open(source->device, device);
    if (status != ACCEL_OK)
        return status;
    const accel_program_desc desc = source_describe(source, path);
    status = accel_program_build(*device, &desc, program);
    if (status == ACCEL_OK)
        fputs(accel_program_log(*program), stderr);
    return status;
}
