/* Accesses whose lanes are a short, constant distance apart: whole vectors, then shuffles. */
#include "compiler/vector/widen/access.h"

#include <stdlib.h>

static bool is_dense(struct layout layout, int64_t stride)
{
    return stride == layout.count * layout.element_bytes && is_power_of_two(layout.count);
}

bool stride_is_short(struct layout layout, int64_t stride)
{
    if (is_dense(layout, stride))
        return true;
    int64_t longest = LONGEST_STRIDE * layout.element_bytes;
    return stride % layout.element_bytes == 0 && stride >= -longest && stride <= longest;
}

bool masks_are_cheap(const struct unit *unit, struct layout layout)
{
    return unit->cpu.is_x86 && (unit->cpu.vector_bits == 512 ||
                                (unit->cpu.vector_bits == 256 && layout.element_bytes >= 4));
}

/* Returns the loaded vector, or stores `value`. `mask` may be any constant. */
static LLVMValueRef move_vector(const struct access *access, LLVMValueRef address,
                                LLVMValueRef mask, LLVMValueRef value)
{
    struct unit *unit = access->wave->unit;
    LLVMTypeRef type = wave_type(access->wave, access->layout.element);
    LLVMTypeRef overloads[] = {type, LLVMTypeOf(address)};
    LLVMValueRef alignment = ir_int32(unit, access->alignment), result;
    bool is_whole = mask == LLVMConstAllOnes(LLVMTypeOf(mask));
    if (value && is_whole) {
        store_whole(access, &value, &address, 1);
        return NULL;
    }
    if (value)
        result = ir_call_intrinsic(unit, "llvm.masked.store", overloads, 2,
                                   (LLVMValueRef[]){value, address, alignment, mask}, 4);
    else if (is_whole)
        result = build_load(unit, type, address, access->alignment);
    else
        result =
            ir_call_intrinsic(unit, "llvm.masked.load", overloads, 2,
                              (LLVMValueRef[]){address, alignment, mask, LLVMConstNull(type)}, 4);
    return copy_scopes(unit, result, access->source);
}

static LLVMValueRef chunk_address(const struct access *access, LLVMValueRef start, int64_t element)
{
    struct unit *unit = access->wave->unit;
    return build_offset(unit, start, ir_int64(unit, element * access->layout.element_bytes));
}

static void move_dense(struct access *access, LLVMValueRef start)
{
    struct wave *wave = access->wave;
    unsigned count = access->layout.count;
    LLVMValueRef chunks[MOST_ELEMENTS] = {0};
    for (unsigned i = 0; access->is_store && i < count; i++)
        chunks[i] = access->data[i];
    if (access->is_store)
        interleave(wave, chunks, count);
    for (unsigned i = 0; i < count; i++) {
        int owners[MOST_LANES];
        for (unsigned slot = 0; slot < wave->lanes; slot++)
            owners[slot] = (int)((i * wave->lanes + slot) / count);
        LLVMValueRef mask = build_shuffle(wave->unit, access->mask, NULL, owners, wave->lanes);
        chunks[i] =
            move_vector(access, chunk_address(access, start, i * wave->lanes), mask, chunks[i]);
    }
    if (access->is_store)
        return;
    deinterleave(wave, chunks, count);
    for (unsigned i = 0; i < count; i++)
        access->data[i] = chunks[i];
}

/* Moves one vector's worth of memory, `first` elements from the first lane's, and those lanes of
 * `data` that fall in it. */
static LLVMValueRef move_chunk(const struct access *access, LLVMValueRef start, int step, int first,
                               LLVMValueRef data)
{
    struct wave *wave = access->wave;
    int lanes = (int)wave->lanes, owners[MOST_LANES], sources[MOST_LANES];
    for (int i = 0; i < lanes; i++) {
        owners[i] = lanes;
        sources[i] = i;
    }
    for (int lane = 0; lane < lanes; lane++) {
        int slot = lane * step - first;
        if (slot >= 0 && slot < lanes) {
            owners[slot] = lane;
            sources[lane] = lanes + slot;
        }
    }
    LLVMValueRef mask = build_shuffle(wave->unit, access->mask,
                                      LLVMConstNull(LLVMTypeOf(access->mask)), owners, lanes);
    LLVMValueRef address = chunk_address(access, start, first);
    if (access->is_store) {
        move_vector(access, address, mask, build_shuffle(wave->unit, data, NULL, owners, lanes));
        return data;
    }
    /* What lies between two lanes' elements is in the same object, so reading it is safe. */
    if (mask_is_full(access->mask))
        mask = access->mask;
    return build_shuffle(wave->unit, data, move_vector(access, address, mask, NULL), sources,
                         lanes);
}

static LLVMValueRef move_strided(const struct access *access, LLVMValueRef start, int step,
                                 LLVMValueRef data)
{
    int lanes = (int)access->wave->lanes, span = (lanes - 1) * abs(step) + 1;
    int lowest = step < 0 ? 1 - span : 0;
    for (int done = 0; done < span; done += lanes) {
        /* The last chunk ends at the last element, and overlaps the one before. */
        int first = lowest + (done + lanes > span ? span - lanes : done);
        data = move_chunk(access, start, step, first, data);
    }
    return data;
}

void move_linear(struct access *access, LLVMValueRef start, int64_t stride)
{
    struct layout layout = access->layout;
    if (is_dense(layout, stride)) {
        move_dense(access, start);
        return;
    }
    for (unsigned i = 0; i < layout.count; i++) {
        LLVMValueRef data = access->is_store
                                ? access->data[i]
                                : LLVMGetPoison(wave_type(access->wave, layout.element));
        access->data[i] = move_strided(access, chunk_address(access, start, i),
                                       (int)(stride / layout.element_bytes), data);
    }
}
