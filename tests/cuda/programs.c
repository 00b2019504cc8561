/* What the host sees of a CUDA program: names, variables, ranges, refusals and errors. */
#include "harness.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define INDEX "(blockIdx.x * blockDim.x + threadIdx.x)"

static bool is_cpu(const struct fixture *f)
{
    return f->info->kind == ACCEL_DEVICE_CPU;
}

static accel_status try_build(const struct fixture *f, const char *source, const char *options,
                              accel_program **out)
{
    accel_program_desc desc = {.source = source, .name = "test.cu", .options = options};
    return accel_program_build(f->device, &desc, out);
}

static accel_program *build(const struct fixture *f, const char *source)
{
    accel_program *program;
    assert_ok(try_build(f, source, NULL, &program));
    return program;
}

static void assert_says(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in: %s", part, text);
}

/* Launches a kernel of one `int *`, and reads what it left there. */
static accel_status try_run(const struct fixture *f, accel_program *program, const char *name,
                            accel_range range, int *result)
{
    accel_kernel *kernel;
    accel_buffer *buffer;
    accel_status status = accel_kernel_create(program, name, &kernel);
    if (status != ACCEL_OK)
        return status;
    buffer = make_buffer(f, sizeof *result, NULL);
    status = accel_kernel_launch(kernel, NULL, &range, ACCEL_ARGS(buffer));
    if (status == ACCEL_OK)
        status = accel_buffer_read(buffer, NULL, 0, sizeof *result, result);
    accel_buffer_release(buffer);
    accel_kernel_release(kernel);
    return status;
}

static const accel_range one_thread = {.groups = {1}, .group = {1}};

static int run(const struct fixture *f, accel_program *program, const char *name)
{
    int result = 0;
    assert_ok(try_run(f, program, name, one_thread, &result));
    return result;
}

static void kernels_are_found_by_their_names_in_the_source(void **state)
{
    const struct fixture *f = *state;
    accel_program *program =
        build(f, "__global__ void plain(int *out) { *out = 1; }\n"
                 "static __global__ void hidden(int *out) { *out = 2; }\n"
                 "namespace { __global__ void unnamed(int *out) { *out = 3; } }\n"
                 "namespace a::b { __global__ void step(int *out) { *out = 4; } }\n"
                 "namespace c { __global__ void plain(int *out) { *out = 5; } }\n"
                 "__global__ void fill(int *out) { *out = 6; }\n"
                 "__global__ void fill(int *out, float) {}\n"
                 "template <class T, unsigned N> __global__ void sum2(int *out) { *out = N; }\n"
                 "void host() { sum2<float, 7><<<1, 1>>>(0); }\n");
    const char *names[] = {"plain",    "hidden",     "unnamed",       "a::b::step",
                           "c::plain", "fill(int*)", "sum2<float, 7>"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        assert_int_equal(run(f, program, names[i]), i + 1);
    assert_int_equal(run(f, program, "step"), 4);
    assert_string_equal(accel_program_kernel_name(program, 7), "sum2<float, 7>");

    int result;
    assert_fails(try_run(f, program, "fill", one_thread, &result), ACCEL_ERROR_NOT_FOUND,
                 "fill(int*, float)");
    accel_program_release(program);
}

static void a_template_is_instantiated_on_request(void **state)
{
    const struct fixture *f = *state;
    accel_program *program =
        build(f, "static __device__ int total = 100;\n"
                 "template <int N> __device__ void helper(int *) {}\n"
                 "template <class T, int N = 1> __global__ void add(int *out)\n"
                 "{ static_assert(N > 0, \"N is positive\"); *out = total += sizeof(T) * N; }"
                 "// no last newline \\");
    assert_int_equal(run(f, program, "add<double, 2>"), 116);
    assert_int_equal(run(f, program, "add<unsigned char>"), 117);
    assert_int_equal(run(f, program, "add<double,2>"), 133);

    const char *bad[][2] = {{"add<int, 0>", "N is positive"},
                            {"subtract<int>", "subtract"},
                            {"helper<1>", "is not a kernel"},
                            {"add<int>; int x", "is not the name of a kernel"}};
    for (size_t i = 0; i < ARRAY_LEN(bad); i++) {
        int result;
        assert_int_not_equal(try_run(f, program, bad[i][0], one_thread, &result), ACCEL_OK);
        assert_says(accel_last_error(), bad[i][1]);
    }
    accel_program_release(program);
}

static void an_instance_never_takes_the_place_of_a_variable(void **state)
{
    const struct fixture *f = *state;
    accel_program *program =
        build(f, "__device__ int first = 1;\n"
                 "template <int N> __device__ int own = N;\n"
                 "template <int N> __global__ void k(int *out) { *out = first + own<N>++; }\n");
    int result = 0;
    accel_status status = try_run(f, program, "k<5>", one_thread, &result);
    assert_int_equal(status, is_cpu(f) ? ACCEL_ERROR_UNSUPPORTED : ACCEL_OK);
    assert_int_equal(result, is_cpu(f) ? 0 : 6);
    accel_program_release(program);
}

static void the_host_reads_and_writes_variables(void **state)
{
    static const char source[] =
        "__constant__ int weights[2] = {1, 2};\n"
        "namespace state { static __device__ int last; }\n"
        "__global__ void weigh(int *out) { *out = state::last = weights[0] * 10 + weights[1]; }\n";
    const struct fixture *f = *state;
    accel_program *program = build(f, source), *other = build(f, source);
    accel_buffer *weights, *last;
    assert_ok(accel_program_variable(program, "weights", &weights));
    assert_ok(accel_program_variable(program, "state::last", &last));
    assert_int_equal(accel_buffer_size(weights), 2 * sizeof(int));

    int value = 7;
    assert_ok(accel_buffer_write(weights, NULL, sizeof value, sizeof value, &value));
    assert_int_equal(run(f, program, "weigh"), 17);
    assert_int_equal(run(f, other, "weigh"), 12);
    assert_ok(accel_buffer_read(last, NULL, 0, sizeof value, &value));
    assert_int_equal(value, 17);
    accel_buffer_release(weights);
    accel_buffer_release(last);
    accel_program_release(program);
    accel_program_release(other);
}

static void parameters_and_bounds_are_known(void **state)
{
    const struct fixture *f = *state;
    accel_program *program =
        build(f, "struct span { char tag; double scale; };\n"
                 "__global__ void __launch_bounds__(64)\n"
                 "k(bool negate, span s, int4 v, short n, double *out)\n"
                 "{ *out = (negate ? -1 : 1) * (s.tag + s.scale * v.w + n); }\n");
    accel_kernel *kernel;
    accel_buffer *out;
    assert_ok(accel_kernel_create(program, "k", &kernel));
    assert_int_equal(accel_kernel_get_info(kernel)->max_group_items, 64);
    assert_string_equal(accel_kernel_parameter(kernel, 3)->name, "n");
    assert_int_equal(accel_kernel_parameter(kernel, 3)->type, ACCEL_TYPE_I16);

    struct {
        char tag;
        double scale;
    } span = {1, 0.5};
    int vector[4] = {0, 0, 0, 40};
    double result;
    out = make_buffer(f, sizeof result, NULL);
    assert_ok(accel_kernel_launch(kernel, NULL, &one_thread,
                                  ACCEL_ARGS(1, accel_arg_bytes(&span, sizeof span),
                                             accel_arg_bytes(vector, sizeof vector), -300, out)));
    assert_ok(accel_buffer_read(out, NULL, 0, sizeof result, &result));
    assert_true(result == 279);
    accel_buffer_release(out);
    accel_kernel_release(kernel);
    accel_program_release(program);
}

static void the_usual_spellings_of_the_global_index_hide_the_blocks(void **state)
{
    const struct fixture *f = *state;
    accel_program *program = build(
        f, "__device__ int at(uint3 b, dim3 d, uint3 t) { return t.x + d.x * b.x; }\n"
           "#define K(name, index) __global__ void name(int *out) { atomicAdd(out, index); }\n"
           "K(plain, " INDEX ")\n"
           "K(wide, (size_t)blockIdx.x * blockDim.x + threadIdx.x)\n"
           "K(apart, threadIdx.x + 1 + blockDim.x * blockIdx.x - 1)\n"
           "K(scaled, (blockIdx.x * 4 * blockDim.x + threadIdx.x * 4) / 4)\n"
           "K(old, __mul24(blockIdx.x, blockDim.x) + threadIdx.x)\n"
           "K(helper, at(blockIdx, blockDim, threadIdx))\n"
           "K(reversed, gridDim.x * blockDim.x - 1 - " INDEX ")\n"
           "K(observes, threadIdx.x)\n");
    enum { PRIME = 1009 };
    const char *name;
    for (size_t i = 0; (name = accel_program_kernel_name(program, i)); i++) {
        accel_kernel *kernel;
        assert_ok(accel_kernel_create(program, name, &kernel));
        bool observes = accel_kernel_get_info(kernel)->observes_groups;
        accel_kernel_release(kernel);
        assert_int_equal(observes, strcmp(name, "observes") == 0);
        int sum = 0;
        assert_ok(try_run(f, program, name, (accel_range){.items = {PRIME}}, &sum));
        assert_true(observes || sum == PRIME * (PRIME - 1) / 2);
    }
    accel_program_release(program);
}

static void a_shuffle_reduction_is_vector_code(void **state)
{
    const struct fixture *f = *state;
    accel_program *program = build(f, "__global__ void sum(int *out) { int value = " INDEX ";\n"
                                      "for (int step = 16; step; step /= 2)\n"
                                      "    value += __shfl_down_sync(~0u, value, step);\n"
                                      "if (threadIdx.x % 32 == 0) atomicAdd(out, value); }\n");
    int sum = 0;
    assert_ok(try_run(f, program, "sum", (accel_range){.groups = {4}, .group = {64}}, &sum));
    assert_int_equal(sum, 255 * 128);
    accel_kernel *kernel;
    assert_ok(accel_kernel_create(program, "sum", &kernel));
    assert_int_equal(accel_kernel_get_info(kernel)->path,
                     is_cpu(f) ? ACCEL_PATH_VECTOR : ACCEL_PATH_PTX);
    accel_kernel_release(kernel);
    accel_program_release(program);
}

static void a_refusal_names_its_feature_and_spares_other_kernels(void **state)
{
    const struct fixture *f = *state;
    if (!is_cpu(f))
        skip();
    accel_program *program = build(
        f, "#include <cooperative_groups.h>\n"
           "__device__ int lane() { int x; asm(\"mov.u32 %0, %laneid;\" : \"=r\"(x)); return x; }\n"
           "__global__ void fine(int *out) { asm volatile(\"\" ::: \"memory\"); *out = 1; }\n"
           "__global__ void ptx(int *out) { *out = lane(); }\n"
           "__global__ void texel(int *out) { *out = tex2D<float4>(7, 1, 2).y; }\n"
           "__global__ void grid(int *out) { cooperative_groups::this_grid().sync(); }\n"
           "__global__ void parent(int *out) { cudaStream_t stream; cudaStreamCreate(&stream);\n"
           "    fine<<<1, 1, 0, stream>>>(out); }\n"
           "__global__ void heap(int *out) { *out = *new int(1); }\n"
           "texture<int, 1> table;\n"
           "__global__ void old(int *out) { *out = tex1Dfetch(table, 0); }\n");
    const char *refusals[][2] = {
        {"ptx", "test.cu:2: inline PTX"},
        {"texel", "test.cu:5: textures"},
        {"grid", "test.cu:6: grid-wide synchronization"},
        {"parent", "test.cu:8: dynamic parallelism"},
        {"heap", "test.cu:9: malloc and new"},
        {"old", "test.cu:11: textures"},
    };
    for (size_t i = 0; i < ARRAY_LEN(refusals); i++) {
        int result;
        assert_fails(try_run(f, program, refusals[i][0], one_thread, &result),
                     ACCEL_ERROR_UNSUPPORTED, refusals[i][1]);
    }
    assert_int_equal(run(f, program, "fine"), 1);
    accel_program_release(program);
}

static void a_gpu_runs_what_the_cpu_refuses(void **state)
{
    const struct fixture *f = *state;
    const char *sources[][2] = {
        {"__global__ void k(int *out) { asm(\"mov.u32 %0, %laneid;\" : \"=r\"(*out)); "
         "*out += 16; }",
         "test.cu:1: inline PTX"},
        {"#include <mma.h>\n"
         "using namespace nvcuda::wmma;\n"
         "__global__ void k(int *out) { *out = 2 * fragment<accumulator, 16, 16, 16, "
         "float>::num_elements; }",
         "only in the CUDA Toolkit"},
    };
    for (size_t i = 0; i < ARRAY_LEN(sources); i++) {
        accel_program *program;
        if (is_cpu(f)) {
            assert_fails(try_build(f, sources[i][0], NULL, &program), ACCEL_ERROR_UNSUPPORTED,
                         sources[i][1]);
        } else if (i == 0 || strlen(NVCC) > 0) {
            program = build(f, sources[i][0]);
            assert_int_equal(run(f, program, "k"), 16);
            accel_program_release(program);
        }
    }
}

#define HOST_CODE                                                                                  \
    "#include <cublas_v2.h>\n"                                                                     \
    "#include <thrust/device_vector.h>\n"                                                          \
    "#define UNROLL 2\n"                                                                           \
    "struct solver { cublasHandle_t handle; void run() { cublasCreate(&handle); } };\n"            \
    "static solver instance;\n"                                                                    \
    "const char *text = R\"x(}\")x\", brace = '{';\n"                                              \
    "constexpr int square(int x) { return x * x; }\n"                                              \
    "const int size = 1'000, table[] = {1, 2};\n"                                                  \
    "template <class T = int> struct box { T value;\n"                                             \
    "    __device__ bool operator<(box other) const { return value < other.value; }\n"             \
    "    void upload() { cuMemcpyHtoD(0, \"}\", 1); } };\n"                                        \
    "void sort(thrust::device_vector<int> &keys) { thrust::sort(keys.begin(), keys.end()); }\n"

static void host_code_that_does_not_parse_is_cut_out(void **state)
{
    const struct fixture *f = *state;
    accel_program *program = build(
        f, HOST_CODE "extern \"C\" { __global__ void k(int *out) {\n"
                     "#pragma unroll UNROLL\n"
                     "for (int i = 0; box<>{i} < box<>{4}; i++) *out += square(i) + size; } }");
    assert_int_equal(run(f, program, "k"), 4014);
    assert_says(accel_program_log(program), "without checking the host code");
    accel_program_release(program);

    assert_int_equal(
        try_build(f, HOST_CODE "__global__ void k(int *out) { *out = typo; }", NULL, &program),
        ACCEL_ERROR_BUILD);
    assert_says(accel_last_error(), "test.cu:13:");
}

static void options_are_nvccs(void **state)
{
    const struct fixture *f = *state;
    /* The headers must use none of the names that users like to define. */
    static const char options[] =
        "-std=c++11 -arch=sm_70 --fmad=false -DN=23 -DT=float -DType=int -DSize=1";
    accel_program *program;
    assert_ok(
        try_build(f,
                  "\xef\xbb\xbf#include <cuda_bf16.h>\r\n#include <cooperative_groups/reduce.h>\r\n"
                  "__global__ void k(int *out) { T tiny = ldexpf(1, *out - N);\r\n"
                  "*out = (1 + tiny) * (1 - tiny) - 1 == 0; }",
                  options, &program));
    assert_int_equal(run(f, program, "k"), 1);
    accel_program_release(program);
}

static void printf_takes_c_formats(void **state)
{
    const struct fixture *f = *state;
    accel_program *program =
        build(f, "__global__ void k(int *out) { printf(\"%s %lld %.2f %c %5u\\n\", \"is\", "
                 "-1ll << 40, 0.5f, 'x', threadIdx.x); }");
    int saved = dup(STDOUT_FILENO), capture = memfd_create("output", 0), result;
    fflush(stdout);
    dup2(capture, STDOUT_FILENO);
    accel_status status = try_run(f, program, "k", one_thread, &result);
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    char text[64] = "";
    assert_ok(status);
    assert_true(pread(capture, text, sizeof text - 1, 0) > 0);
    assert_string_equal(text, "is -1099511627776 0.50 x     0\n");
    close(saved);
    close(capture);
    accel_program_release(program);
}

/* This comes last, since a fault may leave a GPU unusable. */
static void a_failed_assert_gives_its_file_and_line(void **state)
{
    const struct fixture *f = *state;
    accel_program *program = build(f, "__global__ void k(int *out) {\n"
                                      "    assert(threadIdx.x != 37);\n"
                                      "    __syncthreads(); *out = 1; }\n");
    int result;
    assert_int_equal(run(f, program, "k"), 1);
    assert_int_equal(try_run(f, program, "k", (accel_range){.groups = {2}, .group = {64}}, &result),
                     ACCEL_ERROR_KERNEL);
    assert_says(accel_last_error(), "test.cu:2");
    assert_says(accel_last_error(), "threadIdx.x != 37");
    accel_program_release(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_are_found_by_their_names_in_the_source),
        cmocka_unit_test(a_template_is_instantiated_on_request),
        cmocka_unit_test(an_instance_never_takes_the_place_of_a_variable),
        cmocka_unit_test(the_host_reads_and_writes_variables),
        cmocka_unit_test(parameters_and_bounds_are_known),
        cmocka_unit_test(the_usual_spellings_of_the_global_index_hide_the_blocks),
        cmocka_unit_test(a_shuffle_reduction_is_vector_code),
        cmocka_unit_test(a_refusal_names_its_feature_and_spares_other_kernels),
        cmocka_unit_test(a_gpu_runs_what_the_cpu_refuses),
        cmocka_unit_test(host_code_that_does_not_parse_is_cut_out),
        cmocka_unit_test(options_are_nvccs),
        cmocka_unit_test(printf_takes_c_formats),
        cmocka_unit_test(a_failed_assert_gives_its_file_and_line),
    };
    return run_on_backends("cpu cuda", tests, ARRAY_LEN(tests));
}
