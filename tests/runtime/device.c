/* Listing and opening devices, and what they say of themselves. */
#include "support.h"

#include <stdio.h>

static void the_device_is_listed_once_under_its_back_end(void **state)
{
    const struct fixture *f = *state;
    size_t listed = 0, siblings = 0, declared = 0;
    const accel_device_info *info;
    for (size_t i = 0; (info = accel_device_at(ACCEL_SCOPE_ALL, i)); i++) {
        listed += strcmp(info->name, f->info->name) == 0;
        siblings += strcmp(info->backend, f->info->backend) == 0;
    }
    const accel_backend_info *backend;
    for (size_t i = 0; (backend = accel_backend_at(i)); i++) {
        assert_int_equal(backend->device_count == 0, *backend->reason != '\0');
        if (strcmp(backend->name, f->info->backend) == 0)
            declared += backend->device_count;
    }
    assert_int_equal(listed, 1);
    assert_int_equal(siblings, declared);
}

static void the_device_is_listed_in_its_own_scope(void **state)
{
    const struct fixture *f = *state;
    accel_scope scope = f->info->remote ? ACCEL_SCOPE_REMOTE : ACCEL_SCOPE_LOCAL;
    size_t i = 0;
    while (accel_device_at(scope, i) && accel_device_at(scope, i) != f->info)
        i++;
    assert_non_null(accel_device_at(scope, i));
}

static void opening_by_name_gives_the_same_device(void **state)
{
    const struct fixture *f = *state;
    char name[128];
    snprintf(name, sizeof name, "%s", f->info->name);
    for (int shortened = 0; shortened < 2; shortened++) {
        struct fixture again = open_fixture(name);
        assert_ptr_equal(again.device, f->device);
        assert_ptr_equal(accel_stream_device(again.stream), f->device);
        accel_stream_release(accel_stream_retain(again.stream));
        accel_device_release(again.device);
        char *zero = strstr(name, ":0");
        if (zero)
            *zero = '\0';
    }
}

static void an_unknown_name_lists_the_devices(void **state)
{
    const struct fixture *f = *state;
    char name[128];
    snprintf(name, sizeof name, "%s:99", f->info->backend);
    const char *const names[] = {name, "abacus", "c", ":", "%s%n"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        accel_device *device;
        assert_fails(accel_device_open(names[i], &device), ACCEL_ERROR_NOT_FOUND, names[i],
                     f->info->name);
        assert_null(device);
    }
}

static void the_info_is_complete(void **state)
{
    const accel_device_info *info = ((const struct fixture *)*state)->info;
    assert_true(*info->model && *info->vendor && *info->driver_version && *info->architecture);
    assert_true(info->features & ACCEL_FEATURE_OPENCL_C);
    assert_true(info->compute_units > 0 && info->lanes > 0 && info->view_alignment > 0);
    assert_in_range(info->max_buffer_bytes, 1 << 20, info->memory_bytes);
    assert_in_range(info->max_local_bytes, 1 << 10, info->memory_bytes);
    for (int d = 0; d < 3; d++)
        assert_in_range(info->max_group[d], 1, info->max_group_items);
}

static void descriptors_of_other_versions_are_understood(void **state)
{
    const struct fixture *f = *state;
    struct {
        accel_buffer_desc known;
        size_t added;
    } newer = {{.size = 4, .data = "abc"}, 0};
    accel_buffer *buffer;
    assert_ok(accel_buffer_create_sized(f->device, &newer.known, sizeof newer, &buffer));
    assert_buffer_equal(f, buffer, "abc");
    accel_buffer_release(buffer);
    assert_ok(accel_buffer_create_sized(f->device, &newer.known, sizeof(size_t), &buffer));
    assert_words_equal(f, buffer, 0);
    accel_buffer_release(buffer);
    newer.added = 1;
    assert_fails(accel_buffer_create_sized(f->device, &newer.known, sizeof newer, &buffer),
                 ACCEL_ERROR_UNSUPPORTED, accel_version());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_is_listed_once_under_its_back_end),
        cmocka_unit_test(the_device_is_listed_in_its_own_scope),
        cmocka_unit_test(opening_by_name_gives_the_same_device),
        cmocka_unit_test(an_unknown_name_lists_the_devices),
        cmocka_unit_test(the_info_is_complete),
        cmocka_unit_test(descriptors_of_other_versions_are_understood),
    };
    return run_on_every_device(tests, ARRAY_LEN(tests));
}
