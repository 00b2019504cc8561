#include "cli/cli.h"

#include <accel.h>
#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {
    &devices_command, &run_command,   &profile_command, &tune_command,
    &build_command,   &cache_command, &serve_command,   NULL};

static const struct command *chosen;

int cli_help(const struct command *command)
{
    fputs(command->help, stdout);
    return EXIT_SUCCESS;
}

int cli_bad_option(const struct command *command)
{
    fprintf(stderr, "Try 'accel %s --help'.\n", command->name);
    return EXIT_USAGE;
}

__attribute__((format(printf, 2, 0))) static int misuse(const struct command *command,
                                                        const char *format, va_list arguments)
{
    fprintf(stderr, "accel %s: ", command->name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    return cli_bad_option(command);
}

int cli_misuse(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int status = misuse(command, format, arguments);
    va_end(arguments);
    return status;
}

void cli_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    exit(misuse(chosen, format, arguments));
}

void cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    verrx(EXIT_FAILURE, format, arguments);
}

void cli_check(accel_status status)
{
    if (status != ACCEL_OK)
        exit(cli_library_error());
}

void *cli_must(void *allocation)
{
    if (!allocation)
        cli_fail("out of memory");
    return allocation;
}

char *cli_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return cli_must(length < 0 ? NULL : text);
}

int cli_library_error(void)
{
    fprintf(stderr, "accel: %s\n", accel_last_error());
    return EXIT_FAILURE;
}

static void print_overview(FILE *file)
{
    fputs("Usage: accel COMMAND [OPTIONS]\n"
          "Run OpenCL C and CUDA C++ kernels on a GPU or the CPU.\n"
          "\n"
          "Commands:\n",
          file);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(file, "  %-12s %s\n", (*command)->name, (*command)->summary);
    fputs("\n"
          "Options:\n"
          "  -h, --help   show this help; 'accel COMMAND --help' shows a command's\n"
          "  --version    show the library's version\n"
          "\n"
          "Examples:\n"
          "  accel run scale.cl --items 1001 x=range a=3\n"
          "  accel profile ./program\n",
          file);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    const char *word = argv[1];
    if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    if (!strcmp(word, "--version")) {
        printf("accel %s\n", accel_version());
        return EXIT_SUCCESS;
    }
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp(word, (*command)->name) != 0)
            continue;
        static char title[64];
        snprintf(title, sizeof title, "accel %s", word);
        argv[1] = title;
        chosen = *command;
        return (*command)->run(argc - 1, argv + 1);
    }
    fprintf(stderr, "accel: unknown %s '%s'\nTry 'accel --help'.\n",
            word[0] == '-' ? "option" : "command", word);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "accel: cannot write the output: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
