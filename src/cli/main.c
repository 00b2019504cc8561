#include "cli/cli.h"

#include <accel.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {&devices_command, &build_command, &serve_command,
                                                 NULL};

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

int cli_misuse(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "accel %s: ", command->name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return cli_bad_option(command);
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
          "  --version    show the library's version\n",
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
