/* The cuda back end on a stub driver, so that these run with no GPU. */
#include "child.h"
#include "stub_driver.h"

#include <dlfcn.h>
#include <string.h>

static const char source[] =
    "kernel void rows(global int *x) { x[get_global_id(0) + get_global_id(1)] = 1; }\n"
    "kernel void grouped(global int *x) { x[get_group_id(1) + get_group_id(2)] = 1; }\n";

static struct stub_state *stub;
static CUresult (*get_context)(CUcontext *), (*set_context)(CUcontext);

/* The back end then finds the stub by its soname. */
static void load_stub(int version, unsigned ptx_version)
{
    void *library = dlopen(getenv("STUB_DRIVER"), RTLD_NOW);
    assert_non_null(library);
    stub = dlsym(library, "stub_state");
    *(void **)&get_context = dlsym(library, "cuCtxGetCurrent");
    *(void **)&set_context = dlsym(library, "cuCtxSetCurrent");
    stub->version = version;
    stub->ptx_version = ptx_version;
}

static struct fixture open_device(void)
{
    struct fixture f;
    assert_ok(accel_device_open("cuda", &f.device));
    f.stream = accel_device_stream(f.device);
    f.info = accel_device_get_info(f.device);
    stub->launch_count = 0;
    return f;
}

static void close_device(const struct fixture *f)
{
    accel_device_release(f->device);
    assert_int_equal(stub->misdirected, 0);
    assert_int_equal(stub->live, 0);
    assert_int_equal(stub->retained, 0);
}

static void assert_context_is(CUcontext wanted)
{
    CUcontext context;
    get_context(&context);
    assert_ptr_equal(context, wanted);
}

static void the_callers_context_survives_each_call(void **state)
{
    CUcontext contexts[] = {NULL, (CUcontext)state};
    for (size_t i = 0; i < ARRAY_LEN(contexts); i++) {
        set_context(contexts[i]);
        struct fixture f = open_device();
        assert_context_is(contexts[i]);
        accel_kernel *kernel = build_kernel(&f, source, "rows");
        assert_context_is(contexts[i]);
        accel_buffer *buffer = make_buffer(&f, 4, &(int){7});
        assert_context_is(contexts[i]);
        assert_ok(
            accel_kernel_launch(kernel, NULL, &(accel_range){.items = {1}}, ACCEL_ARGS(buffer)));
        assert_context_is(contexts[i]);
        assert_buffer_equal(&f, buffer, &(int){7});
        accel_buffer_release(buffer);
        accel_kernel_release(kernel);
        close_device(&f);
        assert_context_is(contexts[i]);
    }
}

static void an_oversized_grid_is_cut_into_pieces(void **state)
{
    struct fixture f = open_device();
    accel_kernel *kernel = build_kernel(&f, source, "grouped");
    const accel_range range = {.dims = 3, .groups = {2, 140000, 70000}, .group = {32, 1, 1}};
    assert_ok(accel_kernel_launch(kernel, NULL, &range, ACCEL_ARGS(NULL)));

    assert_int_equal(stub->launch_count, 3 * 2);
    uint64_t blocks = 0;
    for (unsigned i = 0; i < stub->launch_count; i++) {
        const struct stub_launch *launch = &stub->launches[i];
        assert_int_equal(launch->record.first_block[1], i % 3 * 65535);
        assert_int_equal(launch->record.first_block[2], i / 3 * 65535);
        assert_int_equal(launch->record.group_count[1], 140000);
        blocks += (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    }
    assert_int_equal(blocks, 2ull * 140000 * 70000);
    accel_kernel_release(kernel);
    close_device(&f);
}

static void blocks_are_full_whatever_the_range(void **state)
{
    static const size_t ranges[][2] = {{100003, 1}, {1, 100003}, {1009, 1013}, {3, 50021}};
    struct fixture f = open_device();
    accel_kernel *kernel = build_kernel(&f, source, "rows");
    for (size_t i = 0; i < ARRAY_LEN(ranges); i++) {
        const accel_range range = {.dims = 2, .items = {ranges[i][0], ranges[i][1]}};
        assert_ok(accel_kernel_launch(kernel, NULL, &range, ACCEL_ARGS(NULL)));
        const struct stub_launch *launch = &stub->launches[i];
        assert_int_equal(launch->block[0] * launch->block[1], 256);
        for (unsigned d = 0; d < 2; d++) {
            assert_int_equal(launch->record.global_size[d], ranges[i][d]);
            assert_in_range(launch->grid[d] * launch->block[d] - ranges[i][d], 0,
                            launch->block[d] - 1);
        }
    }
    accel_kernel_release(kernel);
    close_device(&f);
}

static void a_fault_names_the_kernels_since_the_last_wait(void **state)
{
    struct fixture f = open_device();
    accel_kernel *innocent = build_kernel(&f, source, "rows"),
                 *guilty = build_kernel(&f, source, "grouped");
    const accel_range range = {.items = {32}};
    assert_ok(accel_kernel_launch(innocent, NULL, &range, ACCEL_ARGS(NULL)));
    assert_ok(accel_stream_wait(f.stream));
    assert_ok(accel_kernel_launch(guilty, NULL, &range, ACCEL_ARGS(NULL)));
    accel_kernel_release(guilty);

    stub->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    assert_fails(accel_stream_wait(f.stream), ACCEL_ERROR_KERNEL, "kernel 'grouped' faulted");
    stub->fault = CUDA_SUCCESS;
    accel_kernel_release(innocent);
    close_device(&f);
}

static void ptx_newer_than_the_driver_is_refused_with_both_versions(void **state)
{
    struct fixture f = open_device();
    accel_program *program;
    const accel_program_desc desc = {.source = "// made elsewhere\n.version 9.3\n.target sm_80\n",
                                     .language = ACCEL_LANGUAGE_PTX};
    assert_fails(accel_program_build(f.device, &desc, &program), ACCEL_ERROR_BUILD, "PTX 9.3",
                 "PTX 8.7");
    close_device(&f);
}

static void a_cubin_that_is_cut_short_is_refused(void **state)
{
    struct fixture f = open_device();
    char start[200];
    FILE *file = fopen("/proc/self/exe", "rb");
    assert_int_equal(fread(start, 1, sizeof start, file), sizeof start);
    fclose(file);
    for (size_t size = 4; size <= sizeof start; size += 49) {
        accel_program *program;
        assert_fails(accel_program_build(
                         f.device, &(accel_program_desc){.binary = start, .size = size}, &program),
                     ACCEL_ERROR_BUILD, "whole cubin");
    }
    close_device(&f);
}

static unsigned ptx_version_of_a_build(void)
{
    struct fixture f = open_device();
    accel_kernel_release(build_kernel(&f, source, "rows"));
    close_device(&f);
    return stub->loaded_ptx_version;
}

static void an_older_driver_gets_older_ptx_from_the_same_cache(void **state)
{
    assert_int_equal(ptx_version_of_a_build(), 85);
    assert_child_passes("old driver");
}

static unsigned char *random_bytes(size_t size, uint64_t seed)
{
    uint64_t *words = malloc(size + 8);
    for (size_t i = 0; i <= size / 8; i++)
        words[i] = random_next(&seed);
    return (unsigned char *)words;
}

/* Rows longer than a chunk, many rows to a chunk, and many slices to a chunk. */
static void staged_rectangles_arrive_whole(void **state)
{
    static const size_t shapes[][3] = {
        {9000001, 1, 1}, {2500003, 2, 2}, {1001, 3001, 3}, {101, 103, 907}};
    struct fixture f = open_device();
    for (size_t i = 0; i < 2 * ARRAY_LEN(shapes); i++) {
        const size_t *size = shapes[i / 2], pitch = size[0] + 5, slice = pitch * (size[1] + 1);
        const size_t packed_bytes = size[0] * size[1] * size[2];
        unsigned char *spread = random_bytes(slice * size[2], i), *packed = malloc(packed_bytes);
        accel_buffer *buffer = make_buffer(&f, slice * size[2], NULL);
        accel_rect_desc copy = {.dims = 3, .size = {size[0], size[1], size[2]}, .async = i % 2};
        copy.from =
            (accel_place){.host = spread, .offset = 3, .row_pitch = pitch, .slice_pitch = slice};
        copy.to =
            (accel_place){.buffer = buffer, .offset = 1, .row_pitch = pitch, .slice_pitch = slice};
        assert_ok(accel_rect_copy(f.stream, &copy));
        copy.from = copy.to;
        copy.to = (accel_place){.host = packed};
        assert_ok(accel_rect_copy(f.stream, &copy));
        assert_ok(accel_stream_wait(f.stream));

        for (size_t row = 0; row < size[1] * size[2]; row++)
            assert_false(memcmp(packed + row * size[0],
                                spread + 3 + row / size[1] * slice + row % size[1] * pitch,
                                size[0]));
        accel_buffer_release(buffer);
        free(spread);
        free(packed);
    }
    close_device(&f);
}

int main(int argc, char **argv)
{
    setenv("ACCEL_SPECIALIZE", "0", true);
    if (argc > 1) {
        load_stub(11070, 77);
        return ptx_version_of_a_build() != 77;
    }
    load_stub(12080, 87);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callers_context_survives_each_call),
        cmocka_unit_test(an_oversized_grid_is_cut_into_pieces),
        cmocka_unit_test(blocks_are_full_whatever_the_range),
        cmocka_unit_test(a_fault_names_the_kernels_since_the_last_wait),
        cmocka_unit_test(ptx_newer_than_the_driver_is_refused_with_both_versions),
        cmocka_unit_test(a_cubin_that_is_cut_short_is_refused),
        cmocka_unit_test(an_older_driver_gets_older_ptx_from_the_same_cache),
        cmocka_unit_test(staged_rectangles_arrive_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
