/* accel profile */
#include "cli/cli.h"
#include "cli/output.h"
#include "cli/totals.h"

#include <dirent.h>
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_NOT_RUN = 127, EXIT_SIGNAL_BASE = 128 };

struct request {
    bool json, read;
    const char *trace;
    struct output merged;
    struct totals totals;
};

static char *folder;

static int is_trace(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Each process that the program starts writes a file of its own. */
static void visit_traces(struct request *request)
{
    struct dirent **names = NULL;
    int count = scandir(folder, &names, is_trace, versionsort);
    for (int i = 0; i < count; i++) {
        char *path = cli_format("%s/%s", folder, names[i]->d_name);
        if (request)
            totals_read(&request->totals, path, request->merged.file);
        else
            unlink(path);
        free(path);
        free(names[i]);
    }
    free(names);
}

static void remove_folder(void)
{
    visit_traces(NULL);
    rmdir(folder);
}

static void make_folder(void)
{
    const char *base = getenv("TMPDIR");
    folder = cli_format("%s/accel-profile-XXXXXX", base && *base == '/' ? base : "/tmp");
    if (!mkdtemp(folder))
        cli_fail("cannot make '%s': %s", folder, strerror(errno));
    atexit(remove_folder);
    char *pattern = cli_format("%s/%%p.json", folder);
    setenv("ACCEL_TRACE", pattern, true);
    free(pattern);
}

/* Returns the program's status as a shell would. Ctrl-C ends only the program. */
static int run_program(const struct request *request, char **words)
{
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0) {
        if (request->json)
            dup2(STDERR_FILENO, STDOUT_FILENO);
        execvp(words[0], words);
        fprintf(stderr, "accel: cannot run '%s': %s\n", words[0], strerror(errno));
        _exit(EXIT_NOT_RUN);
    }
    sighandler_t interrupt = signal(SIGINT, SIG_IGN);
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        cli_fail("cannot run '%s': %s", words[0], strerror(errno));
    signal(SIGINT, interrupt);
    if (WIFSIGNALED(status))
        fprintf(stderr, "accel: %s was ended by a signal: %s\n", words[0],
                strsignal(WTERMSIG(status)));
    return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

static int profile(struct request *request, char **words)
{
    int status = EXIT_SUCCESS;
    if (!request->read) {
        make_folder();
        status = run_program(request, words);
    }
    if (request->trace)
        request->merged = output_open(request->trace);
    if (!request->read)
        visit_traces(request);
    for (char **path = words; request->read && *path; path++)
        totals_read(&request->totals, *path, request->merged.file);
    if (request->trace) {
        totals_end_merged(&request->totals, request->merged.file);
        output_close(&request->merged);
    }
    if (!request->totals.processes) {
        if (status == EXIT_SUCCESS)
            cli_fail("%s made no call to libaccel", words[0]);
        return status;
    }
    if (request->totals.incomplete)
        fputs("accel: a trace was not finished, so its last events are missing\n", stderr);
    (request->json ? totals_print_json : totals_print_text)(&request->totals);
    return status;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"trace", required_argument, NULL, 't'},
        {"read", no_argument, NULL, 'r'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static struct request request;
    for (int option; (option = getopt_long(argc, argv, "+h", options, NULL)) != -1;) {
        switch (option) {
        case 't': output_check(request.trace = optarg); break;
        case 'r': request.read = true; break;
        case 'j': request.json = true; break;
        case 'h': return cli_help(&profile_command);
        default: return cli_bad_option(&profile_command);
        }
    }
    if (optind == argc)
        cli_refuse("expected a %s", request.read ? "TRACE" : "PROGRAM");
    return profile(&request, argv + optind);
}

const struct command profile_command = {
    .name = "profile",
    .summary = "run a program, and total its time by API call, kernel and copy",
    .help =
        "Usage: accel profile [OPTIONS] PROGRAM [ARGUMENTS...]\n"
        "       accel profile [OPTIONS] --read TRACE...\n"
        "Run a program that uses libaccel, unchanged, and print where its time went: by region,\n"
        "API call, build, kernel and copy. The exit status is the program's.\n"
        "\n"
        "Options:\n"
        "  --trace FILE   also write the timeline, for Perfetto or chrome://tracing\n"
        "  --read         run nothing, and total the files that $ACCEL_TRACE made\n"
        "  --json         print JSON; the program's own output goes to standard error\n"
        "  -h, --help     show this help\n"
        "\n"
        "Examples:\n"
        "  accel profile --trace timeline.json ./solver --size 512\n"
        "  ACCEL_TRACE=out.json mpirun -n 4 ./solver && accel profile --read out.rank*.json\n",
    .run = run,
};
