#include "harness.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77 };

static const char *device_name;

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

static pid_t first_process;

__attribute__((constructor)) static void note_first_process(void)
{
    first_process = getpid();
}

/* PoCL's compiler leaks. libaccel is C, and the OpenCL objects that it owns come from calloc. */
const char *__lsan_default_suppressions(void)
{
    return "leak:operator new";
}

/* In the child of a fork, what the parent's other threads hold would seem lost. */
int __lsan_is_turned_off(void)
{
    return getpid() != first_process;
}
#endif

static int fixture_open(void **state)
{
    static struct fixture fixture;
    fixture = (struct fixture){0};
    *state = &fixture;
    if (accel_device_open(device_name, &fixture.device) != ACCEL_OK ||
        accel_stream_create(fixture.device, &fixture.stream) != ACCEL_OK) {
        print_error("%s\n", accel_last_error());
        return -1;
    }
    fixture.info = accel_device_get_info(fixture.device);
    return 0;
}

static int fixture_close(void **state)
{
    const struct fixture *fixture = *state;
    accel_stream_release(fixture->stream);
    accel_device_release(fixture->device);
    return 0;
}

static bool run_group(const char *name, const struct CMUnitTest *tests, size_t count)
{
    device_name = name;
    print_message("[ DEVICE   ] %s\n", name);
    return _cmocka_run_group_tests(name, tests, count, fixture_open, fixture_close) == 0;
}

static bool is_listed(const char *backends, const char *backend)
{
    size_t length = strlen(backend);
    for (const char *word = backends; word && *word; word += strspn(word, " ")) {
        size_t word_length = strcspn(word, " ");
        if (word_length == length && strncmp(word, backend, length) == 0)
            return true;
        word += word_length;
    }
    return !backends;
}

static int run_on_named(const char *name, const char *backends, const struct CMUnitTest *tests,
                        size_t count)
{
    accel_device *device;
    if (accel_device_open(name, &device) != ACCEL_OK) {
        print_error("%s\n", accel_last_error());
        return EXIT_FAILURE;
    }
    int status = EXIT_SKIPPED;
    if (is_listed(backends, accel_device_get_info(device)->backend))
        status = run_group(name, tests, count) ? EXIT_SUCCESS : EXIT_FAILURE;
    accel_device_release(device);
    return status;
}

int run_on_backends(const char *backends, const struct CMUnitTest *tests, size_t count)
{
    const char *name = getenv("ACCEL_DEVICE");
    if (name && *name)
        return run_on_named(name, backends, tests, count);

    const accel_backend_info *backend;
    for (size_t i = 0; (backend = accel_backend_at(i)); i++)
        if (!backend->device_count && is_listed(backends, backend->name))
            print_message("[  SKIPPED ] %s: %s\n", backend->name, backend->reason);
    bool ran = false, passed = true;
    const accel_device_info *device;
    for (size_t i = 0; (device = accel_device_at(ACCEL_SCOPE_ALL, i)); i++)
        if (is_listed(backends, device->backend)) {
            ran = true;
            passed &= run_group(device->name, tests, count);
        }
    return !ran ? EXIT_SKIPPED : passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_on_every_device(const struct CMUnitTest *tests, size_t count)
{
    return run_on_backends(NULL, tests, count);
}

void check_status(accel_status got, accel_status wanted, const char *call, const char *file,
                  int line, ...)
{
    const char *missing = NULL;
    va_list words;
    va_start(words, line);
    for (const char *word; !missing && (word = va_arg(words, const char *));)
        if (!strstr(accel_last_error(), word))
            missing = word;
    va_end(words);
    if (got == wanted && !missing)
        return;
    print_error("%s\n  gave: %s\n  wanted: %s%s%s\n", call, accel_status_name(got),
                accel_status_name(wanted), missing ? ", with a message that holds: " : "",
                missing ? missing : "");
    /* Not through cmocka, which would cut a build log short. */
    if (got != ACCEL_OK)
        fprintf(stderr, "  message: %s\n", accel_last_error());
    _fail(file, line);
}

void require_features(const struct fixture *f, uint32_t features)
{
    if ((f->info->features & features) != features)
        skip();
}

accel_kernel *build_kernel_from(const struct fixture *f, const accel_program_desc *desc,
                                const char *name)
{
    accel_program *program;
    accel_kernel *kernel;
    assert_ok(accel_program_build(f->device, desc, &program));
    assert_ok(accel_kernel_create(program, name, &kernel));
    accel_program_release(program);
    return kernel;
}

accel_kernel *build_kernel(const struct fixture *f, const char *source, const char *name)
{
    return build_kernel_from(f, &(accel_program_desc){.source = source}, name);
}

accel_buffer *make_buffer(const struct fixture *f, size_t size, const void *data)
{
    accel_buffer *buffer;
    assert_ok(
        accel_buffer_create(f->device, &(accel_buffer_desc){.size = size, .data = data}, &buffer));
    return buffer;
}

void read_buffer(const struct fixture *f, accel_buffer *buffer, void *data)
{
    assert_ok(accel_buffer_read(buffer, f->stream, 0, accel_buffer_size(buffer), data));
}

void assert_buffer_equal(const struct fixture *f, accel_buffer *buffer, const void *wanted)
{
    size_t size = accel_buffer_size(buffer);
    void *got = malloc(size + 1);
    assert_non_null(got);
    read_buffer(f, buffer, got);
    assert_memory_equal(got, wanted, size);
    free(got);
}

static char folder[] = "/tmp/accel test XXXXXX";
static pid_t folder_owner;
static struct path {
    struct path *next;
    char text[];
} *paths;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void folder_remove(void)
{
    if (getpid() == folder_owner)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *write_file(const char *name, const void *data, size_t size)
{
    if (!folder_owner) {
        assert_non_null(mkdtemp(folder));
        folder_owner = getpid();
        atexit(folder_remove);
    }
    size_t length = sizeof folder + strlen(name) + 1;
    struct path *path = malloc(sizeof *path + length);
    assert_non_null(path);
    path->next = paths;
    paths = path;
    snprintf(path->text, length, "%s/%s", folder, name);
    for (char *slash = path->text + sizeof folder; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path->text, 0700);
    }
    FILE *file = fopen(path->text, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path->text;
}

uint64_t random_next(uint64_t *seed)
{
    uint64_t z = *seed += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}
