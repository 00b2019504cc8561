/* What programs and kernels say of themselves. */
#include "support.h"

static const char source[] =
    "typedef float real;\n"
    "typedef struct { int a; char b; } pair;\n"
    "kernel void mixed(global const real *in, global float4 *out, local int *spare, real scale,\n"
    "                  ushort count, int2 both, pair p) {\n"
    "    spare[0] = count + both.y + p.b;\n"
    "    out[get_global_id(0)] = in[0] * scale + spare[0];\n"
    "}\n"
    "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void tiled(global int *x) {\n"
    "    local int tile[100];\n"
    "    tile[x[0]] = 1;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    x[1] = tile[x[2]];\n"
    "}\n";

static void a_program_lists_its_kernels(void **state)
{
    const struct fixture *f = *state;
    accel_program *program;
    assert_ok(accel_program_build(f->device, &(accel_program_desc){.source = source}, &program));
    const char *first = accel_program_kernel_name(program, 0);
    bool swapped = strcmp(first, "tiled") == 0;
    assert_string_equal(accel_program_kernel_name(program, swapped), "mixed");
    assert_string_equal(accel_program_kernel_name(program, !swapped), "tiled");
    assert_null(accel_program_kernel_name(program, 2));
    accel_program_release(program);
}

static void a_kernel_describes_its_parameters(void **state)
{
    static const accel_parameter_info wanted[] = {
        {"in", "real*", ACCEL_PARAMETER_BUFFER, ACCEL_TYPE_F32, .size = 8},
        {"out", "float4*", ACCEL_PARAMETER_BUFFER, ACCEL_TYPE_F32, .lanes = 4, .size = 8},
        {"spare", "int*", ACCEL_PARAMETER_LOCAL, ACCEL_TYPE_I32, .size = 8},
        {"scale", "real", ACCEL_PARAMETER_NUMBER, ACCEL_TYPE_F32, .size = 4},
        {"count", "ushort", ACCEL_PARAMETER_NUMBER, ACCEL_TYPE_U16, .size = 2},
        {"both", "int2", ACCEL_PARAMETER_BYTES, ACCEL_TYPE_I32, .lanes = 2, .size = 8},
        {"p", "pair", ACCEL_PARAMETER_BYTES, ACCEL_TYPE_UNKNOWN, .size = 8},
    };
    accel_kernel *kernel = build_kernel(*state, source, "mixed");
    assert_string_equal(accel_kernel_get_info(kernel)->name, "mixed");
    assert_int_equal(accel_kernel_get_info(kernel)->parameter_count, ARRAY_LEN(wanted));
    for (size_t i = 0; i < ARRAY_LEN(wanted); i++) {
        const accel_parameter_info *got = accel_kernel_parameter(kernel, i);
        assert_string_equal(got->name, wanted[i].name);
        assert_string_equal(got->type_name, wanted[i].type_name);
        assert_int_equal(got->kind, wanted[i].kind);
        assert_int_equal(got->type, wanted[i].type);
        assert_int_equal(got->lanes > 1 ? got->lanes : 0, wanted[i].lanes);
        assert_int_equal(got->size, wanted[i].size);
    }
    assert_null(accel_kernel_parameter(kernel, ARRAY_LEN(wanted)));
    assert_true(accel_kernel_parameter(kernel, 0)->read);
    assert_true(accel_kernel_parameter(kernel, 1)->written);
    accel_kernel_release(kernel);
}

static void a_kernel_states_its_limits(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *kernel = build_kernel(f, source, "tiled");
    const accel_kernel_info *info = accel_kernel_get_info(kernel);
    assert_memory_equal(info->required_group, ((size_t[]){4, 2, 1}), sizeof info->required_group);
    /* Some versions of PoCL do not count it. */
    if (info->local_bytes || info->path != ACCEL_PATH_DRIVER)
        assert_in_range(info->local_bytes, 400, 1024);
    assert_in_range(info->max_group_items, 8, f->info->max_group_items);
    assert_true(info->observes_groups);
    assert_non_null(info->path_reason);
    for (size_t i = 0; i < info->note_count; i++)
        assert_true(*accel_kernel_note(kernel, i)->text);
    assert_null(accel_kernel_note(kernel, info->note_count));
    accel_kernel_release(kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_lists_its_kernels),
        cmocka_unit_test(a_kernel_describes_its_parameters),
        cmocka_unit_test(a_kernel_states_its_limits),
    };
    return run_on_every_device(tests, ARRAY_LEN(tests));
}
