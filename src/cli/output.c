#include "cli/output.h"

#include "cli/cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void refuse(const struct output *output)
{
    int error = errno;
    if (output->temporary)
        unlink(output->temporary);
    cli_fail("cannot write '%s': %s", output->path, strerror(error));
}

struct output output_open(const char *path)
{
    struct output output = {.path = path};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        output.file = fopen(path, "we");
    } else if (!exists || access(path, W_OK) == 0) {
        output.target = cli_must(exists ? realpath(path, NULL) : strdup(path));
        output.temporary = cli_format("%s.%d.part", output.target, getpid());
        output.file = fopen(output.temporary, "wxe");
        if (output.file && exists)
            fchmod(fileno(output.file), old.st_mode & ACCESSPERMS);
    }
    if (!output.file)
        refuse(&output);
    return output;
}

void output_close(struct output *output)
{
    bool failed = ferror(output->file);
    if (fclose(output->file) != 0 || failed ||
        (output->temporary && rename(output->temporary, output->target) != 0))
        refuse(output);
    free(output->temporary);
    free(output->target);
}

void output_check(const char *path)
{
    struct stat old;
    if (stat(path, &old) == 0 && S_ISFIFO(old.st_mode))
        return;
    struct output output = output_open(path);
    fclose(output.file);
    if (output.temporary)
        unlink(output.temporary);
    free(output.temporary);
    free(output.target);
}

static struct amount amount_in(double value, const char *unit)
{
    struct amount amount;
    snprintf(amount.text, sizeof amount.text, value < 999.5 ? "%.3g %s" : "%.0f %s", value, unit);
    return amount;
}

struct amount amount_of_seconds(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    int unit = 0;
    for (; seconds < 0.9995 && unit < 3; unit++)
        seconds *= 1000;
    return amount_in(seconds, units[unit]);
}

struct amount amount_of_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    for (; bytes >= 1024 && unit < 6; unit++)
        bytes /= 1024;
    return amount_in(bytes, units[unit]);
}
