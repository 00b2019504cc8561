/* The `accel` command. Each subcommand is a file that defines one of these; main.c lists them. */
#ifndef ACCEL_CLI_H
#define ACCEL_CLI_H

#include <accel.h>

enum { EXIT_USAGE = 2 };

struct command {
    const char *name;
    const char *summary;
    const char *help;
    /* argv[0] is "accel NAME", so getopt's complaints name the subcommand. */
    int (*run)(int argc, char **argv);
};

extern const struct command devices_command, build_command, serve_command;
extern const struct command run_command, tune_command, profile_command, cache_command;

/* Each prints and returns the status to exit with. */
int cli_help(const struct command *command);
int cli_misuse(const struct command *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* For after getopt has said what is wrong. */
int cli_bad_option(const struct command *command);
int cli_library_error(void);

/* These print and exit: for a failure, and for a mistake on the command line. */
_Noreturn void cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void cli_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* These exit if the call failed, or if memory ran out. */
void cli_check(accel_status status);
void *cli_must(void *allocation);
char *cli_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
