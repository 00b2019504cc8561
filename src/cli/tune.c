/* accel tune. A wrong combination can crash a CPU's process, hang, or leave a GPU unusable, so the
 * search runs in a child, which is started again from where it stopped. */
#include "cli/arguments.h"
#include "cli/cli.h"
#include "cli/launch.h"
#include "cli/output.h"
#include "cli/sizes.h"
#include "cli/tune_report.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT = 60, EXIT_START_AGAIN = 75 };

struct record {
    bool done, shown, is_reference;
    accel_tune_outcome outcome;
    double seconds;
    char reason[512];
};

/* Shared with each child. */
struct journal {
    struct record *running; /* or NULL */
    struct record records[ACCEL_MAX_TRIALS];
};

struct request {
    struct launch launch;
    struct word_list defines, groups;
    const char *csv;
    unsigned timeout;
    struct journal *journal;

    accel_device *device;
    struct arguments *arguments;
    accel_arg args[ACCEL_MAX_PARAMETERS];
};

static bool before_trial(accel_tune_trial *trial, accel_tune_launch *launch, void *data)
{
    struct request *request = data;
    struct record *record = &request->journal->records[trial->index];
    *launch->range = launch_range(&request->launch, request->groups.words[trial->group_index],
                                  trial->definitions);
    memcpy(trial->group, launch->range->group, sizeof trial->group);
    if (record->done && !record->is_reference) {
        trial->outcome = record->outcome;
        trial->seconds = record->seconds;
        trial->reason = record->reason;
        return false;
    }
    const struct argument_context context = {launch->kernel, launch->range, trial->definitions,
                                             request->launch.seed};
    if (!request->arguments)
        request->arguments = arguments_create(request->launch.words, &context);
    arguments_bind(request->arguments, &context, request->device, request->args);
    launch->arg_count = request->arguments->count;
    memcpy(launch->args, request->args, sizeof request->args);
    request->journal->running = record;
    alarm(request->timeout);
    return true;
}

static void after_trial(const accel_tune_trial *trial, void *data)
{
    struct request *request = data;
    struct record *record = &request->journal->records[trial->index];
    bool ran = request->journal->running;
    alarm(0);
    request->journal->running = NULL;
    if (!record->shown)
        tune_report_progress(trial, request->groups.words);
    *record = (struct record){true, true, trial->is_reference, trial->outcome, trial->seconds, ""};
    snprintf(record->reason, sizeof record->reason, "%s", trial->reason);
    /* A kernel that gave a wrong result on a CPU may have written anywhere in this process. */
    bool on_host = accel_device_get_info(request->device)->features & ACCEL_FEATURE_HOST_MEMORY;
    accel_event *probe = NULL;
    if (ran && trial->outcome != ACCEL_TUNE_PASSED &&
        ((on_host && trial->outcome == ACCEL_TUNE_DIFFERS) ||
         accel_event_record(accel_device_stream(request->device), &probe) != ACCEL_OK ||
         accel_event_wait(probe) != ACCEL_OK))
        _exit(EXIT_START_AGAIN);
    accel_event_release(probe);
}

static int search(struct request *request)
{
    const struct launch *launch = &request->launch;
    /* The shapes may depend on the macros, so before_trial() sets them. */
    static const size_t unknown_groups[ACCEL_MAX_TRIALS][3];
    const accel_program_desc program = source_describe(&launch->source, launch->path);
    const accel_tune_desc desc = {.kernel = launch->kernel,
                                  .group_count = request->groups.count,
                                  .groups = unknown_groups,
                                  .defines = word_list_words(&request->defines),
                                  .tolerance = launch->tolerance,
                                  .repeat = launch->repeat,
                                  .before = before_trial,
                                  .after = after_trial,
                                  .data = request};
    accel_tuning *tuning;
    cli_check(accel_device_open(launch->source.device, &request->device));
    cli_check(accel_tune(request->device, &program, &(accel_range){0}, &desc, &tuning));
    const struct tune_report report = {tuning, accel_device_get_info(request->device)->name,
                                       request->groups.words};
    if (request->csv) {
        struct output output = output_open(request->csv);
        tune_report_csv(&report, output.file);
        output_close(&output);
    }
    (launch->json ? tune_report_json : tune_report_text)(&report);
    const accel_tune_trial *best = accel_tuning_trial(tuning, 0);
    if (best->outcome != ACCEL_TUNE_PASSED)
        cli_fail("no combination ran. For the first: %s", best->reason);
    accel_tuning_release(tuning);
    return EXIT_SUCCESS;
}

static void record_death(const struct request *request, int signal_number)
{
    struct record *record = request->journal->running;
    if (!record)
        cli_fail("the search was ended by a signal: %s", strsignal(signal_number));
    *record = (struct record){.done = true, .outcome = ACCEL_TUNE_FAILED};
    if (signal_number == SIGALRM)
        snprintf(record->reason, sizeof record->reason, "stopped after %u s (see --timeout)",
                 request->timeout);
    else
        snprintf(record->reason, sizeof record->reason, "crashed: %s", strsignal(signal_number));
    request->journal->running = NULL;
}

/* The child returns from here too. The parent never starts a back end, so it may fork. */
static int supervise(struct request *request)
{
    request->journal = mmap(NULL, sizeof *request->journal, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    cli_must(request->journal == MAP_FAILED ? NULL : request->journal);
    signal(SIGCHLD, SIG_DFL);
    for (int status;;) {
        pid_t child = fork();
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            return search(request);
        }
        if (child < 0 || waitpid(child, &status, 0) < 0)
            cli_fail("cannot start the search: %s", strerror(errno));
        if (WIFSIGNALED(status))
            record_death(request, WTERMSIG(status));
        else if (WEXITSTATUS(status) != EXIT_START_AGAIN)
            return WEXITSTATUS(status);
    }
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"csv", required_argument, NULL, 'c'},
        {"timeout", required_argument, NULL, 'T'},
        LAUNCH_LONG_OPTIONS,
        {0},
    };
    static struct request request = {.timeout = DEFAULT_TIMEOUT};
    for (int option;
         (option = getopt_long(argc, argv, "h" SOURCE_SHORT_OPTIONS, options, NULL)) != -1;) {
        switch (option) {
        case 'g': word_list_split(&request.groups, optarg); break;
        case 'c': output_check(request.csv = optarg); break;
        case 'T': request.timeout = sizes_parse_count(optarg, 0, INT_MAX, "--timeout"); break;
        case 'h': return cli_help(&tune_command);
        default:
            if (option == 'D' && strchr(optarg, '='))
                word_list_add(&request.defines, optarg);
            else if (!launch_take_option(&request.launch, option, optarg))
                return cli_bad_option(&tune_command);
        }
    }
    launch_take_words(&request.launch, argv + optind);
    if (!request.groups.count)
        word_list_add(&request.groups, "auto");
    return supervise(&request);
}

const struct command tune_command = {
    .name = "tune",
    .summary = "try group shapes and macro values, and rank those that keep the output",
    .help =
        "Usage: accel tune [OPTIONS] FILE --items SIZE NAME=VALUE...\n"
        "Run each combination of group shapes and macro values on fresh inputs, and rank them.\n"
        "The first that runs is the reference: list a setting that you trust first. One that\n"
        "fails, or gives another output, is dropped.\n"
        "\n" LAUNCH_VALUES_HELP "\n"
        "Options:\n"
        "  --group A,B,...   the group shapes to try; auto lets libaccel choose\n"
        "  -D NAME=A,B,...   the values of a macro to try\n"
        "  --csv FILE        also write the table there\n"
        "  --repeat N        timed launches of each; default: 3 to 40, for about 0.25 s\n"
        "  --timeout N       drop a combination after N seconds; default 60, and 0 for "
        "never\n" LAUNCH_HELP SOURCE_HELP "  -h, --help        show this help\n"
        "\n"
        "Examples:\n"
        "  accel tune blur.cl --items 1024x1024 --group auto,16x16,64x4 in=random out=zeros\n"
        "  accel tune mul.cu -D TILE=8,16,32 --items 512x512 --group TILExTILE \\\n"
        "      a=random b=random c=zeros n=512 --csv tiles.csv\n",
    .run = run,
};
