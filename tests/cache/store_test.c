/* The cache's files, without a compiler. */
#include "common/util.h"
#include "core/cache.h"
#include "core/compiled.h"
#include "sandbox.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ENTRY_BYTES = 100000 };

static void store(int key)
{
    static char contents[ENTRY_BYTES];
    cache_store(&key, sizeof key, memset(contents, key, sizeof contents), sizeof contents);
}

/* A hit must be whole and right. */
static bool hits(int key)
{
    static char expected[ENTRY_BYTES];
    void *data;
    size_t size;
    if (!cache_load(&key, sizeof key, &data, &size))
        return false;
    assert_int_equal(size, ENTRY_BYTES);
    assert_true(memcmp(data, memset(expected, key, size), size) == 0);
    free(data);
    return true;
}

static void an_entry_comes_back_from_a_private_folder(void **state)
{
    (void)state;
    assert_false(hits(1));
    store(1);
    assert_true(hits(1));
    assert_false(hits(2));
    struct stat status;
    assert_int_equal(stat("accel", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
}

static off_t damage_at;

static void cut(const char *path)
{
    assert_int_equal(truncate(path, damage_at), 0);
}

static void overwrite(const char *path)
{
    int file = open(path, O_WRONLY);
    assert_int_equal(pwrite(file, "????", 4, damage_at), 4);
    close(file);
}

static void a_damaged_entry_is_a_miss_and_is_replaced(void **state)
{
    (void)state;
    static const off_t places[] = {0, 5, 12, 24, ENTRY_BYTES / 2, ENTRY_BYTES + 23};
    for (size_t i = 0; i < 2 * ARRAY_LEN(places); i++) {
        store(1);
        assert_true(hits(1));
        damage_at = places[i / 2];
        sandbox_for_each("accel/*", i % 2 ? cut : overwrite);
        assert_false(hits(1));
    }
}

static void a_damaged_code_file_is_written_again(void **state)
{
    (void)state;
    char path[PATH_MAX];
    struct stat status;
    assert_true(cache_file((struct bytes){"some code", 9}, path));
    assert_int_equal(truncate(path, 4), 0);
    assert_true(cache_file((struct bytes){"some code", 9}, path));
    assert_true(stat(path, &status) == 0 && status.st_size == 9);
}

static void age(const char *path)
{
    const struct timespec long_ago[] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
    assert_int_equal(utimensat(AT_FDCWD, path, long_ago, 0), 0);
}

static void the_least_recently_used_entries_make_room(void **state)
{
    (void)state;
    setenv("ACCEL_CACHE_MB", "1", 1);
    for (int key = 0; key < 10; key++)
        store(key);
    sandbox_write("accel/notes.txt", "not ours");
    sandbox_for_each("accel/*", age);
    assert_true(hits(3));
    for (int key = 10; key < 19; key++)
        store(key);
    for (int key = 0; key < 19; key++)
        assert_int_equal(hits(key), key == 3 || key >= 10);
    assert_int_equal(sandbox_count("accel/notes.txt"), 1);
}

static void a_folder_that_others_can_write_is_not_trusted(void **state)
{
    (void)state;
    store(1);
    assert_int_equal(chmod("accel", 0777), 0);
    assert_false(hits(1));
}

static void an_unusable_or_disabled_cache_only_misses(void **state)
{
    (void)state;
    setenv("ACCEL_CACHE_MB", "0", 1);
    store(1);
    assert_int_equal(sandbox_count("*"), 0);
    unsetenv("ACCEL_CACHE_MB");
    sandbox_write("accel", "a file where the folder should be");
    store(1);
    assert_false(hits(1));
}

static void store_without_room(void)
{
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000}), 0);
    store(1);
    assert_false(hits(1));
    _exit(EXIT_SUCCESS);
}

static void an_entry_with_no_room_leaves_nothing_behind(void **state)
{
    (void)state;
    assert_true(child_passes(child_start(store_without_room)));
    assert_int_equal(sandbox_count("accel/*"), 0);
}

static void store_and_load_many(void)
{
    for (int key = 0; key < 50; key++) {
        store(key);
        hits(key);
        hits(key + 1);
    }
}

static void racing_processes_never_see_part_of_an_entry(void **state)
{
    (void)state;
    setenv("ACCEL_CACHE_MB", "2", 1);
    pid_t children[8];
    for (size_t i = 0; i < ARRAY_LEN(children); i++)
        children[i] = child_start(store_and_load_many);
    for (size_t i = 0; i < ARRAY_LEN(children); i++)
        assert_true(child_passes(children[i]));
    assert_in_range(sandbox_count("accel/*"), 1, (2 << 20) / ENTRY_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(an_entry_comes_back_from_a_private_folder),
        SANDBOXED(a_damaged_entry_is_a_miss_and_is_replaced),
        SANDBOXED(a_damaged_code_file_is_written_again),
        SANDBOXED(the_least_recently_used_entries_make_room),
        SANDBOXED(a_folder_that_others_can_write_is_not_trusted),
        SANDBOXED(an_unusable_or_disabled_cache_only_misses),
        SANDBOXED(an_entry_with_no_room_leaves_nothing_behind),
        SANDBOXED(racing_processes_never_see_part_of_an_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
