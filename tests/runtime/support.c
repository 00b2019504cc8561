#include "support.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

struct hold {
    sem_t ended;
};

accel_kernel *advance_kernel(const struct fixture *f)
{
    accel_kernel *kernel = build_kernel(f, ADVANCE_SOURCE, "advance");
    accel_buffer *buffer = make_buffer(f, BYTES, NULL);
    assert_ok(accel_kernel_launch(kernel, f->stream, ITEMS(WORDS), ACCEL_ARGS(buffer, 1)));
    assert_words_equal(f, buffer, 1);
    accel_buffer_release(buffer);
    return kernel;
}

void assert_words_equal(const struct fixture *f, accel_buffer *buffer, uint32_t wanted)
{
    size_t size = accel_buffer_size(buffer);
    uint32_t *words = malloc(size);
    assert_non_null(words);
    read_buffer(f, buffer, words);
    for (size_t i = 0; i < size / sizeof *words; i++)
        if (words[i] != wanted)
            fail_msg("word %zu is %u, not %u", i, words[i], wanted);
    free(words);
}

void fill_random(void *data, size_t size, uint64_t seed)
{
    for (size_t i = 0; i < size; i += sizeof seed)
        memcpy((char *)data + i, &(uint64_t){random_next(&seed)},
               size - i < sizeof seed ? size - i : sizeof seed);
}

accel_stream *make_stream(const struct fixture *f)
{
    accel_stream *stream;
    assert_ok(accel_stream_create(f->device, &stream));
    return stream;
}

struct fixture open_fixture(const char *name)
{
    accel_device *device;
    assert_ok(accel_device_open(name, &device));
    return (struct fixture){device, accel_device_stream(device), accel_device_get_info(device)};
}

static void hold_wait(accel_status status, void *data)
{
    (void)status;
    struct hold *hold = data;
    if (sem_timedwait(&hold->ended, &(struct timespec){.tv_sec = time(NULL) + 20}) == 0)
        free(hold);
}

struct hold *hold_begin(accel_stream *stream)
{
    struct hold *hold = malloc(sizeof *hold);
    assert_non_null(hold);
    sem_init(&hold->ended, 0, 0);
    assert_ok(accel_stream_callback(stream, hold_wait, hold));
    return hold;
}

void hold_end(struct hold *hold)
{
    sem_post(&hold->ended);
}

void mock_enable(void)
{
    const char *others = getenv("ACCEL_BACKEND_PATH");
    char *path;
    if (asprintf(&path, "%s:%s", MOCK_DIRECTORY, others ? others : "") < 0)
        abort();
    setenv("ACCEL_BACKEND_PATH", path, true);
    free(path);
}

struct mock_control *mock_find(void)
{
    struct mock_control *control =
        dlsym(dlopen(MOCK_DIRECTORY "/backend_mock.so", RTLD_NOW), "mock_control");
    assert_non_null(control);
    return control;
}

void run_threads(void *(*run)(void *), void *arguments, size_t size, size_t count)
{
    pthread_t threads[count];
    size_t failures = 0;
    for (size_t i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run, (char *)arguments + i * size), 0);
    for (size_t i = 0; i < count; i++) {
        void *failed;
        pthread_join(threads[i], &failed);
        failures += failed != NULL;
    }
    assert_int_equal(failures, 0);
}
