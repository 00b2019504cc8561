/* Chooses the form of each load and store. */
#include "compiler/vector/widen/access.h"

#include "compiler/ir/clone.h"

#include <string.h>

enum { FEWEST_ROWS_TO_TURN = 4 };

/* The count is zero for a type that cannot be moved in vectors. */
static struct layout layout_of(struct unit *unit, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access), element = ir_scalar_type(type);
    uint64_t bits = LLVMSizeOfTypeInBits(unit_layout(unit), element),
             size = size_of_type(unit, type);
    unsigned count = is_vector_type(type) ? LLVMGetVectorSize(type) : 1;
    if (member_count(element) || bits < 8 || bits > 64 || !is_power_of_two(bits) ||
        count > MOST_ELEMENTS || LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic)
        return (struct layout){0};
    /* Small elements travel as one integer, and shifts take them apart. */
    if (count > 1 && bits < 32 && size <= 8 && is_power_of_two(size))
        return (struct layout){ir_integer_type(unit, 8 * size), 1, (int64_t)size};
    return (struct layout){element, count, (int64_t)bits / 8};
}

static LLVMTypeRef moved_type(struct layout layout, LLVMTypeRef type)
{
    return layout.count == 1 ? layout.element : type;
}

static bool crosses_rows(const struct divergence *divergence, LLVMValueRef access,
                         struct layout layout, unsigned rows)
{
    LLVMValueRef pointer = ir_accessed_pointer(access);
    return rows >= FEWEST_ROWS_TO_TURN && is_power_of_two(rows) && layout.count == 1 &&
           shape_of(divergence, pointer)->along[AXIS_Y].stride == layout.element_bytes &&
           block_has_all_lanes(divergence, cfg_block_of(divergence->cfg, access)) &&
           address_step_is_sure(divergence, pointer, AXIS_Y);
}

enum access_form access_form_of(const struct divergence *divergence, LLVMValueRef access,
                                unsigned rows)
{
    LLVMValueRef pointer = ir_accessed_pointer(access);
    struct step step = shape_of(divergence, pointer)->along[AXIS_X];
    struct layout layout = layout_of(divergence->unit, access);
    if (step_is_uniform(step) ||
        (LLVMIsALoadInst(access) && step_is_exact(shape_of(divergence, access)->along[AXIS_X])))
        return ACCESS_UNIFORM;
    if (!layout.count)
        return ACCESS_EACH_LANE;
    bool is_short =
        step.stride ? stride_is_short(layout, step.stride) : LLVMIsALoadInst(access) != NULL;
    if (step_is_known(step) && is_short) {
        if (!step.stride || !address_step_is_sure(divergence, pointer, AXIS_X))
            return ACCESS_TESTED;
        return step.stride == layout.count * layout.element_bytes ? ACCESS_CONTIGUOUS
                                                                  : ACCESS_STRIDED;
    }
    if (crosses_rows(divergence, access, layout, rows))
        return ACCESS_ACROSS_ROWS;
    return layout.count > 1 && is_power_of_two(layout.count) ? ACCESS_TRANSPOSED : ACCESS_SCATTERED;
}

void access_choice_else(struct access *access, struct access_choice *choice)
{
    memcpy((void *)choice->first, (const void *)access->data, sizeof choice->first);
    choice_else(access->wave->unit, &choice->choice, NULL);
}

void access_choice_end(struct access *access, struct access_choice *choice)
{
    struct unit *unit = access->wave->unit;
    LLVMBasicBlockRef second_end = LLVMGetInsertBlock(unit->builder);
    choice_end(unit, &choice->choice, NULL);
    for (unsigned i = 0; !access->is_store && i < access->layout.count; i++) {
        LLVMValueRef phi = build_phi(unit, choice->first[i], choice->choice.first_end);
        phi_add(phi, access->data[i], second_end);
        access->data[i] = phi;
    }
}

static void take_stored_value(struct wave *wave, const struct access *access, unsigned part,
                              LLVMValueRef *data)
{
    LLVMValueRef value = LLVMGetOperand(access->source, 0);
    struct layout layout = layout_of(wave->unit, access->source);
    LLVMValueRef widened = wave_bitcast(wave, wave_vector(wave, value, part), LLVMTypeOf(value),
                                        moved_type(layout, LLVMTypeOf(value)));
    for (unsigned i = 0; i < layout.count; i++)
        data[i] = layout.count == 1 ? widened : build_member(wave->unit, widened, i);
}

static LLVMValueRef loaded_value(struct wave *wave, const struct access *access,
                                 const LLVMValueRef *data)
{
    LLVMTypeRef type = LLVMTypeOf(access->source);
    struct layout layout = layout_of(wave->unit, access->source);
    if (layout.count == 1)
        return wave_bitcast(wave, data[0], layout.element, type);
    LLVMValueRef result = LLVMGetPoison(wave_type(wave, type));
    for (unsigned i = 0; i < layout.count; i++)
        result = LLVMBuildInsertValue(wave->unit->builder, result, data[i], i, "");
    return result;
}

/* Element by element, so that each can be broadcast straight from memory. */
static LLVMValueRef load_scalar(const struct access *access, LLVMValueRef address)
{
    struct unit *unit = access->wave->unit;
    struct layout layout = access->layout;
    if (layout.count < 2 || LLVMGetVolatile(access->source)) {
        LLVMValueRef copy = clone_instruction(unit, access->source);
        LLVMSetOperand(copy, 0, address);
        LLVMSetAlignment(copy, access->alignment);
        LLVMSetMetadata(copy, ir_metadata_kind(unit, "noundef"), NULL);
        return copy;
    }
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(access->source));
    for (unsigned i = 0; i < layout.count; i++) {
        LLVMValueRef element =
            build_load(unit, layout.element, ir_offset(unit, address, i * layout.element_bytes),
                       access->alignment);
        result = LLVMBuildInsertElement(unit->builder, result,
                                        copy_scopes(unit, element, access->source),
                                        ir_int32(unit, i), "");
    }
    return result;
}

/* A value that is read back from across a barrier is there for every lane, active or not. */
static bool is_restored(const struct access *access)
{
    struct shape shape;
    return !access->is_store && shape_attached(access->wave->unit, access->source, &shape);
}

static void load_uniform(struct access *access, struct widened *result)
{
    struct wave *wave = access->wave;
    for (unsigned row = 0; row < result->rows; row++) {
        LLVMValueRef address = wave_scalar(wave, access->pointer, row);
        if (result->rows > 1 && !is_restored(access))
            address = wave_unless_idle(wave, row, address, wave_dummy(wave, LLVMTypeOf(address)));
        result->scalars[row] = load_scalar(access, address);
    }
}

static bool store_is_uniform(const struct access *access, int axis)
{
    return step_is_uniform(step_of(access->wave, access->pointer, axis)) &&
           step_is_uniform(step_of(access->wave, LLVMGetOperand(access->source, 0), axis));
}

static void store_uniform(struct access *access, unsigned rows)
{
    struct wave *wave = access->wave;
    for (unsigned row = 0; row < rows; row++) {
        LLVMValueRef address = wave_scalar(wave, access->pointer, row);
        if (rows > 1)
            address = wave_unless_idle(wave, row, address, wave_dummy(wave, LLVMTypeOf(address)));
        LLVMValueRef copy = clone_instruction(wave->unit, access->source);
        LLVMSetOperand(copy, 0, wave_scalar(wave, LLVMGetOperand(access->source, 0), row));
        LLVMSetOperand(copy, 1, address);
        LLVMSetAlignment(copy, access->alignment);
    }
}

/* The rows of one column are the elements of a single transposed access. */
static void move_across_rows(struct access *access, struct widened *result)
{
    struct wave *wave = access->wave;
    access->layout.count = wave->rows;
    access->mask = wave->mask.parts[0];
    for (access->part = 0; access->part < wave->columns; access->part++) {
        for (unsigned row = 0; access->is_store && row < wave->rows; row++)
            take_stored_value(wave, access, row * wave->columns + access->part, &access->data[row]);
        move_transposed(access);
        for (unsigned row = 0; result && row < wave->rows; row++)
            result->vectors[row * wave->columns + access->part] =
                loaded_value(wave, access, &access->data[row]);
    }
}

static void move_sure(struct access *access)
{
    struct wave *wave = access->wave;
    int64_t stride = step_of(wave, access->pointer, AXIS_X).stride;
    LLVMValueRef mask = access->mask;
    prefetch_ahead(access, stride);
    if (mask_is_full(mask) || masks_are_cheap(wave->unit, access->layout)) {
        move_linear(access, address_of_first_lane(access), stride);
        return;
    }
    struct access_choice choice = {.choice = choice_begin(wave->unit, mask_all(wave, &mask, 1))};
    LLVMValueRef start = address_of_first_lane(access);
    access->mask = LLVMConstAllOnes(LLVMTypeOf(mask));
    move_linear(access, start, stride);
    access->mask = mask;
    access_choice_else(access, &choice);
    move_scattered(access);
    access_choice_end(access, &choice);
}

static LLVMValueRef move_part(struct access *access, enum access_form form)
{
    struct wave *wave = access->wave;
    if (form == ACCESS_UNIFORM || form == ACCESS_EACH_LANE)
        return widen_each_lane(wave, access->source, access->part, access->mask);
    if (access->is_store)
        take_stored_value(wave, access, access->part, access->data);
    if (form == ACCESS_CONTIGUOUS || form == ACCESS_STRIDED)
        move_sure(access);
    else if (form == ACCESS_TESTED)
        move_tested(access);
    else
        move_scattered(access);
    return access->is_store ? NULL : loaded_value(wave, access, access->data);
}

static void move_parts(struct access *access, enum access_form form, struct widened *result,
                       unsigned rows)
{
    struct wave *wave = access->wave;
    for (access->part = 0; access->part < rows * wave->columns; access->part++) {
        access->mask = is_restored(access) ? wave_splat(wave, build_truth(wave->unit, true))
                                           : wave_mask(wave, access->part, rows);
        LLVMValueRef loaded = move_part(access, form);
        if (result)
            result->vectors[access->part] = loaded;
    }
    for (unsigned row = 0; result && result->scalars && row < rows; row++)
        result->scalars[row] = build_member(wave->unit, result->vectors[row * wave->columns], 0);
}

void widen_access(struct wave *wave, LLVMValueRef source)
{
    struct access access = {
        .wave = wave,
        .source = source,
        .pointer = ir_accessed_pointer(source),
        .is_store = LLVMIsAStoreInst(source),
        .layout = layout_of(wave->unit, source),
        .alignment = LLVMGetAlignment(source),
    };
    /* Other lanes, and the dummy, are only aligned as an element is. */
    unsigned most = access.layout.count ? access.layout.element_bytes : 16;
    access.alignment = access.alignment < most ? access.alignment : most;
    enum access_form form = access_form_of(wave->divergence, source, wave->rows);
    struct widened *result = access.is_store ? NULL : wave_define(wave, source);
    unsigned rows = result ? result->rows : store_is_uniform(&access, AXIS_Y) ? 1 : wave->rows;
    if (form == ACCESS_UNIFORM && result)
        load_uniform(&access, result);
    else if (form == ACCESS_UNIFORM && store_is_uniform(&access, AXIS_X))
        store_uniform(&access, rows);
    else if (form == ACCESS_ACROSS_ROWS)
        move_across_rows(&access, result);
    else
        move_parts(&access, form, result, rows);
}
