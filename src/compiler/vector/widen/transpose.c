/* Technique: where each lane has several adjacent elements, move those as one short vector and turn
 * the block round in registers. Always legal: the same bytes are touched. */
#include "compiler/vector/widen/access.h"

void deinterleave(struct wave *wave, LLVMValueRef *vectors, unsigned count)
{
    for (unsigned round = 1; round < count; round *= 2) {
        LLVMValueRef next[MOST_ELEMENTS];
        for (unsigned i = 0; i < count; i++) {
            unsigned pair = i % (count / 2), odd = i / (count / 2);
            int lanes[MOST_LANES];
            for (unsigned lane = 0; lane < wave->lanes; lane++)
                lanes[lane] = (int)(2 * lane + odd);
            next[i] = build_shuffle(wave->unit, vectors[2 * pair], vectors[2 * pair + 1], lanes,
                                    wave->lanes);
        }
        for (unsigned i = 0; i < count; i++)
            vectors[i] = next[i];
    }
}

void interleave(struct wave *wave, LLVMValueRef *vectors, unsigned count)
{
    for (unsigned round = 1; round < count; round *= 2) {
        LLVMValueRef next[MOST_ELEMENTS];
        for (unsigned i = 0; i < count; i++) {
            int lanes[MOST_LANES];
            for (unsigned lane = 0; lane < wave->lanes; lane++)
                lanes[lane] = (int)(lane % 2 * wave->lanes + i % 2 * wave->lanes / 2 + lane / 2);
            next[i] = build_shuffle(wave->unit, vectors[i / 2], vectors[count / 2 + i / 2], lanes,
                                    wave->lanes);
        }
        for (unsigned i = 0; i < count; i++)
            vectors[i] = next[i];
    }
}

/* Memory is moved in pieces of `length` elements: all of a lane's, or a vector's worth of them. */
static LLVMValueRef *piece_addresses(const struct access *access, unsigned length, unsigned count)
{
    struct unit *unit = access->wave->unit;
    LLVMValueRef pointers[MOST_LANES], *addresses = ARENA_NEW(&unit->arena, LLVMValueRef, count);
    addresses_by_lane(access, pointers);
    for (unsigned i = 0; i < count; i++)
        addresses[i] = ir_offset(unit, pointers[i * length / access->layout.count],
                                 i * length % access->layout.count * access->layout.element_bytes);
    return addresses;
}

void move_transposed(struct access *access)
{
    struct wave *wave = access->wave;
    struct unit *unit = wave->unit;
    unsigned elements = access->layout.count,
             length = elements < wave->lanes ? elements : wave->lanes;
    unsigned per_vector = wave->lanes / length, count = elements * per_vector;
    LLVMValueRef *addresses = piece_addresses(access, length, count);
    LLVMValueRef *pieces = ARENA_NEW(&unit->arena, LLVMValueRef, count);
    if (access->is_store) {
        struct access turned = *access;
        interleave(wave, turned.data, elements);
        for (unsigned i = 0; i < count; i++)
            pieces[i] =
                build_slice(unit, turned.data[i / per_vector], i % per_vector * length, length);
        store_whole(access, pieces, addresses, count);
        return;
    }
    LLVMTypeRef type = LLVMVectorType(access->layout.element, length);
    for (unsigned i = 0; i < count; i++)
        pieces[i] = copy_scopes(unit, build_load(unit, type, addresses[i], access->alignment),
                                access->source);
    for (unsigned i = 0; i < elements; i++)
        access->data[i] = build_concatenation(unit, pieces + i * per_vector, per_vector);
    deinterleave(wave, access->data, elements);
}
