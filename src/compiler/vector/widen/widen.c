/* The frame of a wave's function: its ids and its first mask. */
#include "compiler/vector/item.h"
#include "compiler/vector/widen/wave.h"

enum { RECIPROCAL_BITS = 20 };

static LLVMValueRef parameter(const struct wave *wave, unsigned index)
{
    return LLVMGetParam(wave->function, index);
}

static struct widened *define_parameter(struct wave *wave, unsigned index)
{
    return wave_define(wave, LLVMGetParam(wave->divergence->cfg->function, index));
}

static void define_rising(struct wave *wave, unsigned index, LLVMValueRef rise_per_row)
{
    struct widened *widened = define_parameter(wave, index);
    LLVMValueRef value = parameter(wave, index);
    for (unsigned row = 0; widened->scalars && row < widened->rows; row++) {
        widened->scalars[row] = value;
        value = LLVMBuildNSWAdd(wave->unit->builder, value, rise_per_row, "");
    }
}

/* Exact for numbers and sizes up to CPU_MAX_GROUP_ITEMS. */
static LLVMValueRef divide_small(struct wave *wave, LLVMValueRef numbers, LLVMValueRef size)
{
    struct unit *unit = wave->unit;
    LLVMValueRef reciprocal = LLVMBuildUDiv(
        unit->builder, build_add_constant(unit, size, (1 << RECIPROCAL_BITS) - 1), size, "");
    LLVMValueRef product = LLVMBuildMul(unit->builder, numbers, wave_splat(wave, reciprocal), "");
    return LLVMBuildLShr(unit->builder, product, ir_integer(LLVMTypeOf(product), RECIPROCAL_BITS),
                         "");
}

/* A warp's lanes take their ids from their place in the group. */
static void define_flat_ids(struct wave *wave)
{
    LLVMBuilderRef builder = wave->unit->builder;
    LLVMTypeRef word = ir_integer_type(wave->unit, 32);
    LLVMValueRef rest[MOST_PARTS];
    for (unsigned part = 0; part < wave->parts; part++)
        rest[part] = wave_ramp(wave, LLVMBuildTrunc(builder, parameter(wave, ITEM_INDEX), word, ""),
                               1, part);
    for (unsigned d = 0; d < 3; d++) {
        struct widened *local = define_parameter(wave, ITEM_LOCAL_ID + d);
        struct widened *global = define_parameter(wave, ITEM_GLOBAL_ID + d);
        LLVMValueRef size = LLVMBuildTrunc(builder, parameter(wave, ITEM_GROUP_SIZE + d), word, "");
        LLVMValueRef origin = LLVMBuildSub(builder, parameter(wave, ITEM_GLOBAL_ID + d),
                                           parameter(wave, ITEM_LOCAL_ID + d), "");
        for (unsigned part = 0; part < wave->parts; part++) {
            LLVMValueRef above = divide_small(wave, rest[part], size);
            LLVMValueRef id = LLVMBuildSub(
                builder, rest[part], LLVMBuildMul(builder, above, wave_splat(wave, size), ""), "");
            local->vectors[part] =
                LLVMBuildZExt(builder, id, wave_type(wave, LLVMTypeOf(origin)), "");
            global->vectors[part] =
                LLVMBuildAdd(builder, local->vectors[part], wave_splat(wave, origin), "");
            rest[part] = above;
        }
    }
}

static void define_parameters(struct wave *wave, bool is_group_wide)
{
    struct unit *unit = wave->unit;
    for (unsigned i = 0; i < LLVMCountParams(wave->function); i++) {
        struct widened *widened = define_parameter(wave, i);
        if (widened->scalars)
            widened->scalars[0] = parameter(wave, i);
    }
    define_rising(wave, ITEM_LOCAL_ID + 1, ir_int64(unit, 1));
    define_rising(wave, ITEM_GLOBAL_ID + 1, ir_int64(unit, 1));
    define_rising(wave, ITEM_INDEX,
                  is_group_wide ? parameter(wave, ITEM_GROUP_SIZE)
                                : ir_int64(unit, wave->columns * wave->lanes));
    if (!is_group_wide)
        define_parameter(wave, ITEM_PITCH)->scalars[0] = ir_int64(unit, wave->parts * wave->lanes);
    if (wave->divergence->extent == EXTENT_WARP)
        define_flat_ids(wave);
}

static void define_mask(struct wave *wave, bool is_whole)
{
    struct unit *unit = wave->unit;
    LLVMValueRef extent =
        LLVMBuildTrunc(unit->builder, parameter(wave, ITEM_EXTENT), ir_integer_type(unit, 32), "");
    for (unsigned part = 0; part < wave->parts; part++)
        wave->mask.parts[part] = is_whole
                                     ? wave_splat(wave, build_truth(unit, true))
                                     : LLVMBuildICmp(unit->builder, LLVMIntSLT,
                                                     wave_ramp(wave, ir_int32(unit, 0), 1, part),
                                                     wave_splat(wave, extent), "");
}

LLVMValueRef widen(const struct wave_request *request)
{
    struct unit *unit = request->divergence->unit;
    struct wave wave = {
        .unit = unit,
        .divergence = request->divergence,
        .kernel = request->kernel,
        .lanes = request->size.lanes,
        .columns = request->size.columns,
        .rows = request->size.rows,
        .parts = request->size.columns * request->size.rows,
        .function = item_function_add(unit, request->divergence->cfg->function, "wave"),
        .values = {.arena = &unit->arena},
    };
    LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(unit->context, wave.function, "");
    wave.give_up = LLVMAppendBasicBlockInContext(unit->context, wave.function, "give_up");
    LLVMBuildRet(ir_at_end(unit, wave.give_up), build_truth(unit, false));
    ir_at_end(unit, entry);
    define_parameters(&wave, request->is_group_wide);
    define_mask(&wave, request->is_whole);
    widen_flow(&wave);
    return wave.function;
}
