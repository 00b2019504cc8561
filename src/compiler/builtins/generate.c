#include "compiler/builtins/generate.h"

#include "compiler/ir/ir.h"

#include <string.h>

static LLVMValueRef argument(const struct overload *overload, unsigned index)
{
    return LLVMGetParam(overload->function, index);
}

static bool is_conversion(const struct overload *overload)
{
    return strncmp(overload->name, "convert_", strlen("convert_")) == 0;
}

static LLVMValueRef lane_of(struct unit *unit, LLVMValueRef vector, unsigned lane)
{
    return LLVMBuildExtractElement(unit->builder, vector, ir_int32(unit, lane), "");
}

static LLVMValueRef top_bit_is_set(struct unit *unit, LLVMValueRef integer)
{
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(integer));
    return LLVMBuildICmp(unit->builder, LLVMIntSLT, integer, zero, "");
}

static LLVMValueRef element_address(struct unit *unit, const struct overload *overload,
                                    unsigned parameter, LLVMValueRef index)
{
    LLVMTypeRef element = overload_element_type(unit, overload->parameters[parameter].element);
    return LLVMBuildInBoundsGEP2(unit->builder, element, argument(overload, parameter), &index, 1,
                                 "");
}

/* vloadN and vstoreN end in (offset, pointer), and need only an element's alignment. */
static void generate_transfer(struct unit *unit, const struct overload *overload)
{
    LLVMBuilderRef builder = overload_begin_body(unit, overload);
    bool stores = overload->count == 3;
    LLVMTypeRef vector = stores ? LLVMTypeOf(argument(overload, 0)) : overload_result(overload);
    LLVMValueRef index = LLVMBuildMul(builder, argument(overload, overload->count - 2),
                                      ir_int64(unit, LLVMGetVectorSize(vector)), "");
    LLVMValueRef address = element_address(unit, overload, overload->count - 1, index);
    LLVMValueRef access = stores ? LLVMBuildStore(builder, argument(overload, 0), address)
                                 : LLVMBuildLoad2(builder, vector, address, "");
    LLVMSetAlignment(access, LLVMABIAlignmentOfType(unit_layout(unit), ir_scalar_type(vector)));
    LLVMBuildRet(builder, stores ? NULL : access);
}

static void generate_nothing(struct unit *unit, const struct overload *overload)
{
    LLVMBuildRetVoid(overload_begin_body(unit, overload));
}

static void generate_any_or_all(struct unit *unit, const struct overload *overload)
{
    LLVMBuilderRef builder = overload_begin_body(unit, overload);
    LLVMOpcode combine = strcmp(overload->name, "any") == 0 ? LLVMOr : LLVMAnd;
    LLVMValueRef bits = lane_of(unit, argument(overload, 0), 0);
    for (unsigned lane = 1; lane < overload->parameters[0].width; lane++)
        bits =
            LLVMBuildBinOp(builder, combine, bits, lane_of(unit, argument(overload, 0), lane), "");
    LLVMBuildRet(builder,
                 LLVMBuildZExt(builder, top_bit_is_set(unit, bits), overload_result(overload), ""));
}

static void generate_shuffle(struct unit *unit, const struct overload *overload)
{
    LLVMBuilderRef builder = overload_begin_body(unit, overload);
    unsigned width = overload->parameters[0].width, last = overload->count - 1;
    LLVMValueRef result = LLVMGetPoison(overload_result(overload));
    for (unsigned lane = 0; lane < overload->parameters[last].width; lane++) {
        LLVMValueRef mask = lane_of(unit, argument(overload, last), lane);
        LLVMValueRef index =
            LLVMBuildAnd(builder, mask, ir_integer(LLVMTypeOf(mask), width - 1), "");
        LLVMValueRef value = LLVMBuildExtractElement(builder, argument(overload, 0), index, "");
        if (last == 2) {
            LLVMValueRef side =
                LLVMBuildAnd(builder, mask, ir_integer(LLVMTypeOf(mask), width), "");
            LLVMValueRef other = LLVMBuildExtractElement(builder, argument(overload, 1), index, "");
            value = LLVMBuildSelect(builder, LLVMBuildIsNull(builder, side, ""), value, other, "");
        }
        result = LLVMBuildInsertElement(builder, result, value, ir_int32(unit, lane), "");
    }
    LLVMBuildRet(builder, result);
}

/* Where the scalar form asks if the condition is zero, the vector form looks at its top bit. */
static void generate_select(struct unit *unit, const struct overload *overload)
{
    LLVMBuilderRef builder = overload_begin_body(unit, overload);
    LLVMBuildRet(builder, LLVMBuildSelect(builder, top_bit_is_set(unit, argument(overload, 2)),
                                          argument(overload, 1), argument(overload, 0), ""));
}

/* convert_float4_rte becomes convert_float_rte. */
static const char *without_width(struct unit *unit, const char *name)
{
    size_t before = strcspn(name, "0123456789");
    const char *after = name + before + strspn(name + before, "0123456789");
    return arena_format(&unit->arena, "%.*s%s", (int)before, name, after);
}

/* vload_halfN and its kin, on the scalar forms. In the aligned ones, three take the room of four.
 */
static void generate_half_transfer(struct unit *unit, const struct overload *overload)
{
    bool stores = overload->count == 3;
    LLVMTypeRef result = overload_result(overload);
    const char *name = arena_format(&unit->arena, "%s%s", stores ? "vstore" : "vload",
                                    strchr(without_width(unit, overload->name), '_'));
    LLVMValueRef scalar = overload_declare_scalar(unit, overload, name, ir_scalar_type(result));
    unsigned width = stores ? overload->parameters[0].width : LLVMGetVectorSize(result);
    unsigned room = width == 3 && strstr(overload->name, "a_half") ? 4 : width;

    LLVMBuilderRef builder = overload_begin_body(unit, overload);
    LLVMValueRef first =
        LLVMBuildMul(builder, argument(overload, overload->count - 2), ir_int64(unit, room), "");
    LLVMValueRef loaded = stores ? NULL : LLVMGetPoison(result);
    for (unsigned lane = 0; lane < width; lane++) {
        LLVMValueRef arguments[] = {stores ? lane_of(unit, argument(overload, 0), lane) : NULL,
                                    LLVMBuildAdd(builder, first, ir_int64(unit, lane), ""),
                                    argument(overload, overload->count - 1)};
        LLVMValueRef value = ir_call(unit, scalar, arguments + !stores, overload->count);
        if (!stores)
            loaded = LLVMBuildInsertElement(builder, loaded, value, ir_int32(unit, lane), "");
    }
    LLVMBuildRet(builder, loaded);
}

static LLVMValueRef scalar_argument(struct unit *unit, const struct overload *overload,
                                    unsigned index, unsigned lane)
{
    if (*overload->parameters[index].pointer)
        return element_address(unit, overload, index, ir_int64(unit, lane));
    LLVMValueRef value = argument(overload, index);
    return overload->parameters[index].width == 1 ? value : lane_of(unit, value, lane);
}

static void generate_elementwise(struct unit *unit, const struct overload *overload)
{
    /* A test gives an int 1 for a scalar, but a lane of all ones for a vector. */
    bool is_test = strncmp(overload->name, "is", 2) == 0 || strcmp(overload->name, "signbit") == 0;
    LLVMTypeRef vector = overload_result(overload), element = ir_scalar_type(vector);
    const char *name =
        is_conversion(overload) ? without_width(unit, overload->name) : overload->name;
    LLVMValueRef scalar = overload_declare_scalar(unit, overload, name,
                                                  is_test ? ir_integer_type(unit, 32) : element);
    LLVMBuilderRef builder = overload_begin_body(unit, overload);
    LLVMValueRef result = LLVMGetPoison(vector);
    for (unsigned lane = 0; lane < LLVMGetVectorSize(vector); lane++) {
        LLVMValueRef arguments[OVERLOAD_MAX_PARAMETERS];
        for (unsigned i = 0; i < overload->count; i++)
            arguments[i] = scalar_argument(unit, overload, i, lane);
        LLVMValueRef value = ir_call(unit, scalar, arguments, overload->count);
        if (is_test)
            value = LLVMBuildSExt(builder, LLVMBuildIsNotNull(builder, value, ""), element, "");
        result = LLVMBuildInsertElement(builder, result, value, ir_int32(unit, lane), "");
    }
    LLVMBuildRet(builder, result);
}

/* The overloads that have a vector and do not work element by element. */
static const struct {
    const char *prefix;
    void (*generate)(struct unit *, const struct overload *); /* NULL if in the library */
} patterns[] = {
    {"all", generate_any_or_all},  {"any", generate_any_or_all},  {"cross", NULL},
    {"fast_normalize", NULL},      {"normalize", NULL},           {"prefetch", generate_nothing},
    {"select", generate_select},   {"shuffle", generate_shuffle}, {"vload", generate_transfer},
    {"vstore", generate_transfer},
};

static bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static void generate_overload(struct unit *unit, const struct overload *overload)
{
    bool gives_vector = is_vector(overload_result(overload));
    if (!gives_vector && overload->parameters[0].width == 1) {
        if (strcmp(overload->name, "prefetch") == 0)
            generate_nothing(unit, overload);
        else if (is_conversion(overload))
            generate_conversion(unit, overload);
        return;
    }
    if (strstr(overload->name, "_half")) {
        generate_half_transfer(unit, overload);
        return;
    }
    for (size_t i = 0; i < ARRAY_LEN(patterns); i++) {
        if (strncmp(overload->name, patterns[i].prefix, strlen(patterns[i].prefix)) != 0)
            continue;
        if (patterns[i].generate)
            patterns[i].generate(unit, overload);
        return;
    }
    if (gives_vector)
        generate_elementwise(unit, overload);
}

void generate_builtins(struct unit *unit)
{
    /* This reaches the scalar declarations that it adds on the way, too. */
    for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); function;
         function = LLVMGetNextFunction(function)) {
        struct overload overload;
        if (LLVMIsDeclaration(function) && overload_parse(unit, function, &overload))
            generate_overload(unit, &overload);
    }
}
