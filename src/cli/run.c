/* accel run */
#include "cli/arguments.h"
#include "cli/cli.h"
#include "cli/launch.h"
#include "cli/npy.h"
#include "cli/output.h"
#include "cli/run_report.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct request {
    struct launch launch;
    struct word_list saves; /* NAME=FILE */
    const char *other_device;
    struct arguments *arguments;
};

/* On a CPU, a kernel's fault is this process's. */
static void report_crash(int signal_number)
{
    static const char message[] =
        "accel: the kernel crashed. Is a buffer too small for the range? Try --device check.\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
}

static size_t saved_buffer(const struct request *request, const char *save)
{
    return arguments_find_buffer(request->arguments, save, strcspn(save, "="));
}

static void time_launches(const struct request *request, accel_kernel *kernel,
                          const accel_range *range, const accel_arg *args, struct result *result)
{
    const struct arguments *arguments = request->arguments;
    signal(SIGSEGV, report_crash);
    signal(SIGBUS, report_crash);
    for (unsigned i = 0; i < request->launch.repeat; i++) {
        for (size_t j = 0; i && j < arguments->count; j++) {
            const struct array *input = &arguments->each[j].array;
            if (arguments->each[j].is_written)
                cli_check(accel_buffer_write(args[j].value.buffer, NULL, 0, array_bytes(input),
                                             input->data));
        }
        double seconds;
        cli_check(accel_kernel_time(kernel, NULL, range, arguments->count, args, &seconds));
        result->seconds = i == 0 || seconds < result->seconds ? seconds : result->seconds;
    }
}

static void run_on(struct request *request, const char *device_name, struct result *result)
{
    struct launch *launch = &request->launch;
    const char *const *definitions = word_list_words(&launch->source.definitions);
    const accel_range range = launch_range(launch, launch->group, definitions);
    accel_device *device;
    accel_program *program;
    accel_kernel *kernel;
    launch->source.device = device_name;
    cli_check(source_build(&launch->source, launch->path, &device, &program));
    cli_check(accel_kernel_create(program, launch->kernel, &kernel));
    const struct argument_context context = {kernel, &range, definitions, launch->seed};
    if (!request->arguments)
        request->arguments = arguments_create(launch->words, &context);
    for (size_t i = 0; i < request->saves.count; i++)
        saved_buffer(request, request->saves.words[i]);

    const struct arguments *arguments = request->arguments;
    accel_arg args[ACCEL_MAX_PARAMETERS] = {0};
    arguments_bind(arguments, &context, device, args);
    result->device = accel_device_get_info(device)->name;
    result->kernel = cli_format("%s", accel_kernel_get_info(kernel)->name);
    result->launches = launch->repeat;
    time_launches(request, kernel, &range, args, result);
    for (size_t i = 0; i < arguments->count; i++) {
        size_t size = array_bytes(&arguments->each[i].array);
        if (!arguments->each[i].is_buffer)
            continue;
        result->contents[i] = cli_must(malloc(size + 1));
        cli_check(accel_buffer_read(args[i].value.buffer, NULL, 0, size, result->contents[i]));
    }
    arguments_release(arguments, args);
    accel_kernel_release(kernel);
    accel_program_release(program);
    accel_device_release(device);
}

static void save(const struct request *request, const struct result *result, const char *word)
{
    size_t index = saved_buffer(request, word);
    struct array array = request->arguments->each[index].array, widened = array;
    array.data = result->contents[index];
    widened.type = ACCEL_TYPE_F32;
    widened.data =
        array.type == ACCEL_TYPE_BF16 ? cli_must(malloc(array_bytes(&widened) + 1)) : NULL;
    if (widened.data)
        array_convert(&array, &widened);
    struct output output = output_open(strchr(word, '=') + 1);
    npy_write(output.file, widened.data ? &widened : &array);
    output_close(&output);
    free(widened.data);
}

static void add_save(struct request *request, const char *word)
{
    if (!strchr(word, '='))
        cli_refuse("--save: '%s' is not like NAME=FILE.npy", word);
    output_check(strchr(word, '=') + 1);
    word_list_add(&request->saves, word);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"save", required_argument, NULL, 's'},
        {"compare", required_argument, NULL, 'c'},
        LAUNCH_LONG_OPTIONS,
        {0},
    };
    static struct request request = {.launch.repeat = 1};
    static struct result results[2];
    for (int option;
         (option = getopt_long(argc, argv, "h" SOURCE_SHORT_OPTIONS, options, NULL)) != -1;) {
        switch (option) {
        case 's': add_save(&request, optarg); break;
        case 'c': request.other_device = optarg; break;
        case 'h': return cli_help(&run_command);
        default:
            if (!launch_take_option(&request.launch, option, optarg))
                return cli_bad_option(&run_command);
        }
    }
    launch_take_words(&request.launch, argv + optind);
    run_on(&request, request.launch.source.device, &results[0]);
    for (size_t i = 0; i < request.saves.count; i++)
        save(&request, &results[0], request.saves.words[i]);
    if (request.other_device)
        run_on(&request, request.other_device, &results[1]);
    const struct run_report report = {request.arguments, &results[0],
                                      request.other_device ? &results[1] : NULL,
                                      request.launch.tolerance};
    return (request.launch.json ? run_report_json : run_report_text)(&report) ? EXIT_SUCCESS
                                                                              : EXIT_FAILURE;
}

const struct command run_command = {
    .name = "run",
    .summary = "run a kernel on numbers and .npy files, time it, and compare devices",
    .help = "Usage: accel run [OPTIONS] FILE --items SIZE NAME=VALUE...\n"
            "Run a kernel from OpenCL C, CUDA C++ or a bundle. Print its time and what it wrote.\n"
            "\n" LAUNCH_VALUES_HELP "\n"
            "Options:\n"
            "  --save NAME=FILE  write a buffer to a .npy file afterwards\n"
            "  --compare DEVICE  run there too, show where the results differ, and fail if any do\n"
            "  --repeat N        launch N times on fresh inputs, and print the best time\n"
            "  --group SIZE      the work-items of a group (CUDA's block); default: "
            "chosen\n" LAUNCH_HELP SOURCE_HELP "  -h, --help        show this help\n"
            "\n"
            "Examples:\n"
            "  accel run scale.cl --device cpu --items 1001 x=x.npy a=3 --save x=out.npy\n"
            "  accel run sum.cu --groups 64 --group 256 in=random out=zeros:64 --compare cpu\n",
    .run = run,
};
