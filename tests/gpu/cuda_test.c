/* What only a real NVIDIA driver can show. */
#include "child.h"

#include "common/toolkit.h"

#include <dlfcn.h>
#include <string.h>

static accel_program *build(const struct fixture *f, const accel_program_desc *desc)
{
    accel_program *program;
    assert_ok(accel_program_build(f->device, desc, &program));
    return program;
}

static void launch(const struct fixture *f, accel_program *program, const char *name, size_t items,
                   size_t count, const accel_arg *arguments)
{
    accel_kernel *kernel;
    assert_ok(accel_kernel_create(program, name, &kernel));
    assert_ok(accel_kernel_launch(
        kernel, f->stream, &(accel_range){.items = {items}, .group = {items}}, count, arguments));
    accel_kernel_release(kernel);
}

/* Skips the test if the toolkit lacks the library. */
static void *toolkit_library(const char *name)
{
    char path[PATH_MAX];
    void *library = toolkit_find(name, path) ? dlopen(path, RTLD_NOW) : NULL;
    if (!library)
        skip();
    return library;
}

static void ptx_loads_as_it_is_and_converts_nothing(void **state)
{
    const struct fixture *f = *state;
    static const char ptx[] =
        ".version 7.0\n.target sm_60\n.address_size 64\n"
        ".visible .entry put(.param .u32 value, .param .u64 to) {\n"
        "  .reg .u32 v; .reg .u64 p;\n"
        "  ld.param.u32 v, [value]; ld.param.u64 p, [to]; st.global.u32 [p], v;\n}\n";
    accel_kernel *kernel = build_kernel(f, ptx, "put");
    accel_buffer *buffer = make_buffer(f, 4, NULL);
    const accel_range range = {.items = {1}};
    assert_fails(accel_kernel_launch(kernel, f->stream, &range, ACCEL_ARGS((size_t)7, buffer)),
                 ACCEL_ERROR_INVALID_ARGUMENT, "#0");
    assert_ok(accel_kernel_launch(kernel, f->stream, &range, ACCEL_ARGS(7, buffer)));
    assert_buffer_equal(f, buffer, &(int){7});
    accel_buffer_release(buffer);
    accel_kernel_release(kernel);

    accel_program *program;
    const accel_program_desc broken = {.source = ".version 7.0\n.target sm_60\nnonsense;",
                                       .language = ACCEL_LANGUAGE_PTX};
    assert_fails(accel_program_build(f->device, &broken, &program), ACCEL_ERROR_BUILD, "line 3");
}

static void a_cubin_loads_as_it_is(void **state)
{
    const struct fixture *f = *state;
    char nvcc[PATH_MAX];
    if (!toolkit_find("bin/nvcc", nvcc))
        skip();
    static const char source[] =
        "namespace ns { __device__ int base = 5;"
        "__global__ void put(int *x) { x[threadIdx.x] = base + threadIdx.x; } }";
    const char *path = write_file("put.cu", source, strlen(source)),
               *cubin = write_file("put.cubin", "", 0);
    assert_command_passes(
        (const char *[]){nvcc, "-cubin", "-arch", f->info->architecture, path, "-o", cubin, NULL});

    accel_program *program = build(f, &(accel_program_desc){.path = cubin});
    accel_buffer *buffer = make_buffer(f, 8, NULL), *base;
    assert_string_equal(accel_program_kernel_name(program, 0), "ns::put");
    assert_ok(accel_program_variable(program, "ns::base", &base));
    assert_ok(accel_buffer_write(base, f->stream, 0, 4, &(int){40}));
    launch(f, program, "ns::put", 2, ACCEL_ARGS(buffer));
    assert_buffer_equal(f, buffer, (int[]){40, 41});
    accel_buffer_release(base);
    accel_buffer_release(buffer);
    accel_program_release(program);
}

static void toolkit_headers_bring_in_nvrtc(void **state)
{
    const struct fixture *f = *state;
    toolkit_library("lib64/libnvrtc.so");
    static const char source[] =
        "#include <cub/block/block_reduce.cuh>\n#include <stdint.h>\n"
        "template <int N> __global__ void sum(float *out, float scale) {\n"
        "    __shared__ typename cub::BlockReduce<float, N>::TempStorage room;\n"
        "    float total = cub::BlockReduce<float, N>(room).Sum(threadIdx.x * scale);\n"
        "    if (threadIdx.x == 0) *out = total;\n}\n"
        "__global__ void scale(float *out, int32_t n) { *out *= n; }\n";
    accel_program *program = build(f, &(accel_program_desc){.source = source});
    accel_buffer *buffer = make_buffer(f, 4, NULL);
    launch(f, program, "sum<64>", 64, ACCEL_ARGS(buffer, 0.5));
    assert_buffer_equal(f, buffer, &(float){1008});

    accel_program_desc again = {0};
    assert_ok(accel_program_binary(program, &again.binary, &again.size));
    accel_program *reloaded = build(f, &again);
    launch(f, reloaded, "scale", 1, ACCEL_ARGS(buffer, (size_t)2));
    launch(f, reloaded, "scale", 1, ACCEL_ARGS(buffer, (int64_t)-1));
    assert_buffer_equal(f, buffer, &(float){-2016});
    accel_buffer_release(buffer);
    accel_program_release(reloaded);
    accel_program_release(program);
}

static void every_variant_shares_the_programs_variables(void **state)
{
    const struct fixture *f = *state;
    static const char source[] =
        "__constant__ int steps[2] = {1, 2}; __device__ int total;\n"
        "__global__ void add(int *a, int *b, int i) { *a = total += steps[i] + *b * 0; }\n"
        "template <int N> __global__ void count(int *a, int i) { static int calls; *a = total += N "
        "* steps[i] * ++calls; }\n";
    setenv("ACCEL_SPECIALIZE", "now", true);
    accel_program *program = build(f, &(accel_program_desc){.source = source});
    accel_buffer *a = make_buffer(f, 4, NULL), *b = make_buffer(f, 4, NULL), *steps, *total;
    assert_ok(accel_program_variable(program, "steps", &steps));
    assert_ok(accel_program_variable(program, "total", &total));
    launch(f, program, "add", 1, ACCEL_ARGS(a, b, 1));
    assert_ok(accel_buffer_write(steps, f->stream, 0, 8, (int[]){10, 100}));
    launch(f, program, "add", 1, ACCEL_ARGS(a, a, 0));
    launch(f, program, "count<3>", 1, ACCEL_ARGS(a, 0));
    launch(f, program, "count<3>", 1, ACCEL_ARGS(a, 1));
    assert_buffer_equal(f, total, &(int){2 + 10 + 30 + 600});
    unsetenv("ACCEL_SPECIALIZE");
    accel_buffer *buffers[] = {a, b, steps, total};
    for (size_t i = 0; i < ARRAY_LEN(buffers); i++)
        accel_buffer_release(buffers[i]);
    accel_program_release(program);
}

/* The driver folds approximate instructions whose operands have become constants. */
static void specializing_keeps_the_bits_of_approximate_math(void **state)
{
    const struct fixture *f = *state;
    static const char source[] =
        "kernel void k(global float8 *x, int n) {\n"
        "    #pragma unroll\n"
        "    for (int i = 0; i < 64; i++) {\n"
        "        float v = (n + i) * 0.37f;\n"
        "        x[i] = (float8)(rsqrt(v), sqrt(v), exp(v), native_log2(v), native_sin(v),\n"
        "                        native_recip(v), native_divide(3.0f, v), 5 / v);\n"
        "    }\n}\n";
    float results[2][64 * 8];
    for (int specialized = 0; specialized < 2; specialized++) {
        setenv("ACCEL_SPECIALIZE", specialized ? "now" : "0", true);
        accel_program *program = build(f, &(accel_program_desc){.source = source});
        accel_buffer *buffer = make_buffer(f, sizeof *results, NULL);
        launch(f, program, "k", 1, ACCEL_ARGS(buffer, 11));
        read_buffer(f, buffer, results[specialized]);
        accel_buffer_release(buffer);
        accel_program_release(program);
    }
    unsetenv("ACCEL_SPECIALIZE");
    assert_memory_equal(results[0], results[1], sizeof *results);
}

static void the_least_short_wraps_when_it_is_negated(void **state)
{
    const struct fixture *f = *state;
    static const char source[] = "kernel void k(global int *x, global short *least) {"
                                 "  x[0] = (short)-least[0]; x[1] = (short)abs(least[1]);"
                                 "  x[2] = sub_sat((short)0, least[2]); }";
    accel_program *program = build(f, &(accel_program_desc){.source = source});
    accel_buffer *out = make_buffer(f, 12, NULL),
                 *least = make_buffer(f, 6, (int16_t[]){INT16_MIN, INT16_MIN, INT16_MIN});
    launch(f, program, "k", 1, ACCEL_ARGS(out, least));
    assert_buffer_equal(f, out, (int[]){INT16_MIN, INT16_MIN, INT16_MAX});
    accel_buffer_release(out);
    accel_buffer_release(least);
    accel_program_release(program);
}

static void a_grid_past_the_hardwares_limit_runs_whole(void **state)
{
    const struct fixture *f = *state;
    static const char source[] =
        "__device__ int depth(int n) { return n ? depth(n - 1) + depth(n / 9) : blockIdx.y == "
        "gridDim.y - 1; }\n"
        "__global__ void k(unsigned long long *sums, int n) {\n"
        "    atomicAdd(&sums[0], blockIdx.y); atomicAdd(&sums[1], depth(n)); }";
    accel_kernel *kernel = build_kernel(f, source, "k");
    accel_buffer *sums = make_buffer(f, 16, NULL);
    const accel_range range = {.dims = 2, .groups = {1, 200000}, .group = {1, 1}};
    assert_ok(accel_kernel_launch(kernel, f->stream, &range, ACCEL_ARGS(sums, 2)));
    assert_buffer_equal(f, sums, (uint64_t[]){199999ull * 100000, 3});
    accel_buffer_release(sums);
    accel_kernel_release(kernel);
}

static void a_large_pageable_transfer_arrives_whole(void **state)
{
    const struct fixture *f = *state;
    enum { WORDS = 25000003 };
    uint64_t *sent = malloc(WORDS * sizeof *sent), *received = calloc(WORDS, sizeof *sent),
             seed = 1;
    for (size_t i = 0; i < WORDS; i++)
        sent[i] = random_next(&seed);
    accel_buffer *buffer = make_buffer(f, WORDS * sizeof *sent, sent);
    read_buffer(f, buffer, received);
    assert_false(memcmp(sent, received, WORDS * sizeof *sent));
    accel_buffer_release(buffer);
    free(sent);
    free(received);
}

struct errand {
    const struct fixture *f;
    accel_buffer *buffer;
    accel_status build, read;
};

static void run_errand(accel_status status, void *data)
{
    struct errand *errand = data;
    accel_program *program;
    usleep(300000); /* for the other thread's build to reach the driver */
    errand->build = accel_program_build(
        errand->f->device, &(accel_program_desc){.source = "kernel void k(int n) {}"}, &program);
    errand->read = accel_buffer_read(errand->buffer, NULL, 0, 4, &(int){0});
    accel_buffer_release(errand->buffer);
    accel_device_pool_trim(errand->f->device);
}

static void a_callback_and_a_build_do_not_wait_for_each_other(void **state)
{
    const struct fixture *f = *state;
    struct errand errand = {.f = f, .buffer = make_buffer(f, 8 << 20, NULL)};
    assert_ok(accel_stream_callback(f->stream, run_errand, &errand));
    accel_kernel_release(build_kernel(f, "kernel void k(int n) {}", "k"));
    assert_ok(accel_stream_wait(f->stream));
    assert_int_equal(errand.build, ACCEL_ERROR_UNSUPPORTED);
    assert_int_equal(errand.read, ACCEL_OK);
}

#define FUNCTION(library, name, ...)                                                               \
    int (*name)(__VA_ARGS__) = (int (*)(__VA_ARGS__))dlsym(library, #name)

static void cublas_works_on_our_buffers_and_streams(void **state)
{
    const struct fixture *f = *state;
    void *cublas = toolkit_library("lib64/libcublas.so"), *handle;
    FUNCTION(cublas, cublasCreate_v2, void **);
    FUNCTION(cublas, cublasSetStream_v2, void *, uintptr_t);
    FUNCTION(cublas, cublasSscal_v2, void *, int, const float *, uintptr_t, int);
    FUNCTION(cublas, cublasDestroy_v2, void *);
    if (strcmp(f->info->name, "cuda:0") != 0)
        skip();

    accel_program *program = build(
        f, &(accel_program_desc){.source = "__global__ void k(float *x) { x[threadIdx.x] += 1; }"});
    accel_buffer *buffer = make_buffer(f, 8, (float[]){1, 2});
    uintptr_t address, stream;
    assert_ok(accel_buffer_native(buffer, &address));
    assert_ok(accel_stream_native(f->stream, &stream));
    assert_int_equal(cublasCreate_v2(&handle), 0);
    assert_int_equal(cublasSetStream_v2(handle, stream), 0);
    launch(f, program, "k", 2, ACCEL_ARGS(buffer));
    assert_int_equal(cublasSscal_v2(handle, 2, &(float){10}, address, 1), 0);
    launch(f, program, "k", 2, ACCEL_ARGS(buffer));
    assert_buffer_equal(f, buffer, (float[]){21, 31});
    cublasDestroy_v2(handle);
    accel_buffer_release(buffer);
    accel_program_release(program);
}

/* Once with the primary context current, as under the CUDA runtime, and once with a private one. */
static void the_hosts_context_and_memory_outlive_ours(void)
{
    void *cuda = dlopen("libcuda.so.1", RTLD_NOW), *contexts[2], *current;
    FUNCTION(cuda, cuInit, unsigned);
    FUNCTION(cuda, cuDevicePrimaryCtxRetain, void **, int);
    FUNCTION(cuda, cuCtxCreate_v2, void **, unsigned, int);
    FUNCTION(cuda, cuCtxSetCurrent, void *);
    FUNCTION(cuda, cuCtxGetCurrent, void **);
    FUNCTION(cuda, cuMemAlloc_v2, uintptr_t *, size_t);
    FUNCTION(cuda, cuMemcpy, void *, void *, size_t);
    assert_false(cuInit(0) || cuDevicePrimaryCtxRetain(&contexts[0], 0) ||
                 cuCtxCreate_v2(&contexts[1], 0, 0));
    for (int i = 0; i < 2; i++) {
        uintptr_t memory = 0;
        int value = 42;
        assert_false(cuCtxSetCurrent(contexts[i]) || cuMemAlloc_v2(&memory, 4) ||
                     cuMemcpy((void *)memory, &value, 4));
        struct fixture f = {0};
        assert_ok(accel_device_open("cuda", &f.device));
        accel_program *program =
            build(&f, &(accel_program_desc){.source = "kernel void k(global int *x) { *x = 9; }"});
        accel_buffer *buffer = make_buffer(&f, 4, NULL);
        launch(&f, program, "k", 1, ACCEL_ARGS(buffer));
        assert_buffer_equal(&f, buffer, &(int){9});
        accel_buffer_release(buffer);
        accel_program_release(program);
        accel_device_release(f.device);

        value = 0;
        assert_false(cuCtxGetCurrent(&current) || cuMemcpy(&value, (void *)memory, 4));
        assert_ptr_equal(current, contexts[i]);
        assert_int_equal(value, 42);
    }
}

static void fault(const char *kernel, const char *message)
{
    static const char source[] =
        "#include <assert.h>\n"
        "__global__ void wild(int *x) { x[1000] = 1; }\n"
        "__global__ void doubting(int *x) { assert(x || threadIdx.x < 40); }\n";
    struct fixture f = {0};
    assert_ok(accel_device_open("cuda", &f.device));
    accel_program *program =
        build(&f, &(accel_program_desc){.source = source, .name = "faults.cu"});
    launch(&f, program, kernel, 256, ACCEL_ARGS(NULL));
    assert_fails(accel_device_wait(f.device), ACCEL_ERROR_KERNEL, kernel, message);
    accel_buffer *buffer;
    assert_fails(accel_buffer_create(f.device, &(accel_buffer_desc){.size = 4}, &buffer),
                 ACCEL_ERROR_KERNEL, kernel);
    accel_program_release(program);
    accel_device_release(f.device);
}

static void another_context_in_the_process_is_left_alone(void **state)
{
    assert_child_passes("contexts");
}

static void a_fault_names_its_kernel_and_later_calls_fail(void **state)
{
    assert_child_passes("wild");
    assert_child_passes("doubting");
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        if (strcmp(argv[1], "contexts") == 0)
            the_hosts_context_and_memory_outlive_ours();
        else
            fault(argv[1], strcmp(argv[1], "wild") == 0 ? "illegal memory access"
                                                        : "faults.cu:3: assertion failed: x ||");
        return EXIT_SUCCESS;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ptx_loads_as_it_is_and_converts_nothing),
        cmocka_unit_test(a_cubin_loads_as_it_is),
        cmocka_unit_test(toolkit_headers_bring_in_nvrtc),
        cmocka_unit_test(every_variant_shares_the_programs_variables),
        cmocka_unit_test(specializing_keeps_the_bits_of_approximate_math),
        cmocka_unit_test(the_least_short_wraps_when_it_is_negated),
        cmocka_unit_test(a_grid_past_the_hardwares_limit_runs_whole),
        cmocka_unit_test(a_large_pageable_transfer_arrives_whole),
        cmocka_unit_test(a_callback_and_a_build_do_not_wait_for_each_other),
        cmocka_unit_test(cublas_works_on_our_buffers_and_streams),
        cmocka_unit_test(another_context_in_the_process_is_left_alone),
        cmocka_unit_test(a_fault_names_its_kernel_and_later_calls_fail),
    };
    return run_on_backends("cuda", tests, ARRAY_LEN(tests));
}
