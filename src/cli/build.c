/* accel build */
#include "cli/cli.h"
#include "cli/explain.h"
#include "cli/ship.h"
#include "cli/source.h"

#include <getopt.h>
#include <stdlib.h>

struct request {
    struct source source;
    const char *path;
    struct word_list kernels; /* none: every kernel */
    struct shipment shipment;
    bool explain;
    bool json;
};

static const char *kernel_name(const struct request *request, accel_program *program, size_t index)
{
    if (request->kernels.count)
        return request->kernels.words[index];
    return accel_program_kernel_name(program, index);
}

/* A kernel that the device refuses is an error, but the others are still shown. */
static int print_text(const struct request *request, accel_device *device, accel_program *program)
{
    const accel_device_info *info = accel_device_get_info(device);
    printf("%s built for %s (%s)\n", request->path, info->name, info->architecture);
    int status = EXIT_SUCCESS;
    const char *name;
    for (size_t i = 0; (name = kernel_name(request, program, i)); i++) {
        accel_kernel *kernel;
        if (accel_kernel_create(program, name, &kernel) != ACCEL_OK) {
            status = cli_library_error();
            continue;
        }
        putchar('\n');
        explain_print_summary(kernel);
        if (request->explain)
            explain_print_notes(kernel);
        accel_kernel_release(kernel);
    }
    if (!kernel_name(request, program, 0))
        puts("It has no kernel. To instantiate a template, name it with --kernel.");
    return status;
}

static int print_json(const struct request *request, accel_device *device, accel_program *program)
{
    struct json json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_string(&json, "file", request->path);
    json_string(&json, "device", accel_device_get_info(device)->name);
    json_begin_array(&json, "kernels");
    int status = EXIT_SUCCESS;
    const char *name;
    for (size_t i = 0; (name = kernel_name(request, program, i)); i++) {
        json_begin_object(&json, NULL);
        json_string(&json, "name", name);
        accel_kernel *kernel;
        if (accel_kernel_create(program, name, &kernel) == ACCEL_OK) {
            explain_write_json(&json, kernel);
        } else {
            json_string(&json, "error", accel_last_error());
            status = cli_library_error();
        }
        json_end_object(&json);
        accel_kernel_release(kernel);
    }
    json_end_array(&json);
    json_end_object(&json);
    return status;
}

static int build(struct request *request)
{
    /* The notes are about vectorization, so a machine's GPU would be the wrong default. */
    const char *chosen = getenv("ACCEL_DEVICE");
    if (request->explain && !request->source.device && !(chosen && *chosen))
        request->source.device = "cpu";

    accel_device *device;
    accel_program *program;
    int status;
    if (source_build(&request->source, request->path, &device, &program) != ACCEL_OK)
        status = cli_library_error();
    else
        status = (request->json ? print_json : print_text)(request, device, program);
    accel_program_release(program);
    accel_device_release(device);
    return status;
}

static int build_or_ship(struct request *request)
{
    const struct shipment *shipment = &request->shipment;
    if (!shipment->output && (shipment->array_name || shipment->targets.count))
        return cli_misuse(&build_command, "--target and --c-array need --output");
    if (!shipment->output)
        return build(request);
    if (request->explain || request->source.device)
        return cli_misuse(&build_command, "with --output, use --target, not --device or --explain");
    const accel_program_desc program = source_describe(&request->source, request->path);
    ship(shipment, &program, &request->kernels, request->json);
    return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"explain", no_argument, NULL, 'e'},
        {"kernel", required_argument, NULL, 'k'},
        {"output", required_argument, NULL, 'o'},
        {"target", required_argument, NULL, 't'},
        {"c-array", required_argument, NULL, 'c'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        SOURCE_LONG_OPTIONS,
        {0},
    };
    static struct request request;
    int option;
    while ((option = getopt_long(argc, argv, "ho:" SOURCE_SHORT_OPTIONS, options, NULL)) != -1) {
        switch (option) {
        case 'e': request.explain = true; break;
        case 'k': word_list_add(&request.kernels, optarg); break;
        case 'o': request.shipment.output = optarg; break;
        case 't': word_list_split(&request.shipment.targets, optarg); break;
        case 'c': request.shipment.array_name = optarg; break;
        case 'j': request.json = true; break;
        case 'h': return cli_help(&build_command);
        default:
            if (!source_take_option(&request.source, option, optarg))
                return cli_bad_option(&build_command);
        }
    }
    if (argc - optind != 1)
        return cli_misuse(&build_command, "expected one FILE, got %d", argc - optind);
    request.path = argv[optind];
    return build_or_ship(&request);
}

const struct command build_command = {
    .name = "build",
    .summary = "explain how a file compiles, or compile it ahead of time into a bundle",
    .help = "Usage: accel build [OPTIONS] FILE\n"
            "       accel build [OPTIONS] FILE --output BUNDLE\n"
            "Compile an OpenCL C or CUDA C++ file and list its kernels.\n"
            "The device is $ACCEL_DEVICE, or else the fastest one; with --explain, cpu.\n"
            "With --output, make a bundle, which accel_program_build() loads with no compiler.\n"
            "\n"
            "Options:\n"
            "  --explain         show by source line what was vectorized, and how\n"
            "  --kernel NAME     a kernel to show or to ship, which may be a template's instance;\n"
            "                    default: all\n"
            "  --output FILE     write a bundle; -o for short\n"
            "  --target A,B,...  what it runs on: sse2, avx2, avx512, sm_NN, and opencl, which\n"
            "                    keeps the source; default: the first three, sm_70, sm_80, sm_90\n"
            "  --c-array NAME    write it as C that defines NAME and NAME_size\n"
            "  --json            print JSON, with the notes\n" SOURCE_HELP
            "  -h, --help        show this help\n"
            "\n"
            "Examples:\n"
            "  accel build --explain blur.cl\n"
            "  accel build --device cuda -DTILE=32 --kernel 'reduce<float>' reduce.cu\n"
            "  accel build blur.cl --target avx2,sm_80 -o blur.accel\n"
            "  accel build blur.cl --c-array blur_bundle -o blur_bundle.c\n",
    .run = run,
};
