/* accel devices */
#include "cli/cli.h"
#include "cli/output.h"
#include "common/json.h"

#include <accel.h>
#include <getopt.h>
#include <stdlib.h>

static const char *const kind_names[] = {
    [ACCEL_DEVICE_CPU] = "cpu",
    [ACCEL_DEVICE_GPU] = "gpu",
    [ACCEL_DEVICE_ACCELERATOR] = "accelerator",
    [ACCEL_DEVICE_SIMULATED] = "simulated",
};

static const struct feature {
    uint32_t bit;
    const char *name;
} features[] = {
    {ACCEL_FEATURE_OPENCL_C, "opencl-c"},
    {ACCEL_FEATURE_CUDA, "cuda"},
    {ACCEL_FEATURE_PTX, "ptx"},
    {ACCEL_FEATURE_DOUBLE, "double"},
    {ACCEL_FEATURE_ATOMICS_64, "atomics-64"},
    {ACCEL_FEATURE_HOST_MEMORY, "host-memory"},
    {ACCEL_FEATURE_NATIVE_BUFFERS, "native-buffers"},
    {ACCEL_FEATURE_NATIVE_STREAMS, "native-streams"},
    {ACCEL_FEATURE_NATIVE_GRAPHS, "native-graphs"},
    {0, NULL},
};

static void print_bytes(const char *before, size_t bytes)
{
    printf("%s%s", before, amount_of_bytes((double)bytes).text);
}

static void print_device(const accel_device_info *device)
{
    printf("%s: %s\n", device->name, device->model);
    printf("  kind      %s%s, %s\n", device->remote ? "remote " : "", kind_names[device->kind],
           device->architecture);
    printf("  vendor    %s\n", device->vendor);
    printf("  driver    %s\n", device->driver_version);
    printf("  compute   %u units of %u lanes", device->compute_units, device->lanes);
    if (device->clock_mhz)
        printf(" at %u MHz", device->clock_mhz);
    print_bytes("\n  memory    ", device->memory_bytes);
    print_bytes(", a buffer up to ", device->max_buffer_bytes);
    printf("\n  group     up to %zu items (%zu x %zu x %zu)", device->max_group_items,
           device->max_group[0], device->max_group[1], device->max_group[2]);
    print_bytes(" and ", device->max_local_bytes);
    printf(" of local memory\n  features ");
    for (const struct feature *feature = features; feature->name; feature++) {
        if (device->features & feature->bit)
            printf(" %s", feature->name);
    }
    putchar('\n');
}

static void print_text(void)
{
    const accel_device_info *device;
    size_t count = 0;
    for (; (device = accel_device_at(ACCEL_SCOPE_ALL, count)); count++) {
        fputs(count ? "\n" : "", stdout);
        print_device(device);
    }
    const char *gap = count ? "\n" : "";
    const accel_backend_info *backend;
    size_t backends = 0;
    for (; (backend = accel_backend_at(backends)); backends++) {
        if (backend->device_count == 0) {
            printf("%s%s: no device: %s\n", gap, backend->name, backend->reason);
            gap = "";
        }
    }
    if (backends == 0)
        puts("No back end is installed beside the library or in $ACCEL_BACKEND_PATH.");
}

static void write_device(struct json *json, const accel_device_info *device)
{
    json_begin_object(json, NULL);
    json_string(json, "name", device->name);
    json_string(json, "backend", device->backend);
    json_string(json, "model", device->model);
    json_string(json, "vendor", device->vendor);
    json_string(json, "driver_version", device->driver_version);
    json_string(json, "architecture", device->architecture);
    json_string(json, "kind", kind_names[device->kind]);
    json_bool(json, "remote", device->remote);
    json_count(json, "compute_units", device->compute_units);
    json_count(json, "clock_mhz", device->clock_mhz);
    json_count(json, "lanes", device->lanes);
    json_count(json, "memory_bytes", device->memory_bytes);
    json_count(json, "max_buffer_bytes", device->max_buffer_bytes);
    json_count(json, "max_local_bytes", device->max_local_bytes);
    json_count(json, "max_private_bytes", device->max_private_bytes);
    json_count(json, "max_group_items", device->max_group_items);
    json_count(json, "view_alignment", device->view_alignment);
    json_begin_array(json, "max_group");
    for (int dimension = 0; dimension < 3; dimension++)
        json_count(json, NULL, device->max_group[dimension]);
    json_end_array(json);
    json_begin_array(json, "features");
    for (const struct feature *feature = features; feature->name; feature++) {
        if (device->features & feature->bit)
            json_string(json, NULL, feature->name);
    }
    json_end_array(json);
    json_end_object(json);
}

static void print_json(void)
{
    struct json json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "devices");
    const accel_device_info *device;
    for (size_t i = 0; (device = accel_device_at(ACCEL_SCOPE_ALL, i)); i++)
        write_device(&json, device);
    json_end_array(&json);
    json_begin_array(&json, "backends");
    const accel_backend_info *backend;
    for (size_t i = 0; (backend = accel_backend_at(i)); i++) {
        json_begin_object(&json, NULL);
        json_string(&json, "name", backend->name);
        json_string(&json, "path", backend->path);
        json_count(&json, "device_count", backend->device_count);
        json_string(&json, "reason", backend->device_count ? NULL : backend->reason);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    void (*print)(void) = print_text;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'j': print = print_json; break;
        case 'h': return cli_help(&devices_command);
        default: return cli_bad_option(&devices_command);
        }
    }
    if (optind < argc)
        return cli_misuse(&devices_command, "unexpected argument '%s'", argv[optind]);
    print();
    return EXIT_SUCCESS;
}

const struct command devices_command = {
    .name = "devices",
    .summary = "list the devices, and why a back end has none",
    .help = "Usage: accel devices [--json]\n"
            "List each device with its properties, and for each back end that has none, why.\n"
            "A device's name is what --device, $ACCEL_DEVICE and accel_device_open() take.\n"
            "\n"
            "Options:\n"
            "  --json       print JSON\n"
            "  -h, --help   show this help\n"
            "\n"
            "Example:\n"
            "  accel devices --json | jq -r '.devices[].name'\n",
    .run = run,
};
