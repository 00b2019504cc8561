/* Tracks which bits of each value are uninitialized, so that moving or masking one is no finding,
 * and only a use is. A shadow and its origin start as placeholders just after their value, and so
 * can be filled in in any order. */
#include "compiler/check/instrumenter.h"

/* NULL for what is not tracked: a struct or an array that is held as one value. */
static LLVMTypeRef shadow_type(struct unit *unit, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMVectorTypeKind)
        return LLVMVectorType(shadow_type(unit, LLVMGetElementType(type)), LLVMGetVectorSize(type));
    if (!LLVMTypeIsSized(type) || kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind)
        return NULL;
    return ir_integer_type(unit, LLVMSizeOfTypeInBits(unit_layout(unit), type));
}

LLVMValueRef shadow_of(struct instrumenter *work, LLVMValueRef value)
{
    LLVMValueRef shadow = map_get(&work->shadows, value);
    return shadow ? shadow : LLVMConstNull(shadow_type(work->unit, LLVMTypeOf(value)));
}

LLVMValueRef origin_of(struct instrumenter *work, LLVMValueRef value)
{
    LLVMValueRef origin = map_get(&work->origins, value);
    return origin ? origin : ir_int64(work->unit, 0);
}

static bool is_unset(LLVMValueRef value)
{
    return ir_callee(value) && ir_name_starts(ir_callee(value), CHECK_UNSET_PREFIX);
}

static bool is_shuffle(LLVMValueRef value)
{
    enum primitive primitive = primitive_of(value);
    return primitive >= PRIMITIVE_SHUFFLE_INDEX && primitive <= PRIMITIVE_SHUFFLE_XOR;
}

static bool passes_shadow_on(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction)
               ? ir_is_pure(instruction)
               : !ir_accessed_pointer(instruction) && !LLVMIsAAllocaInst(instruction);
}

static void add_placeholders(struct instrumenter *work, struct value_list *found,
                             LLVMValueRef value)
{
    struct unit *unit = work->unit;
    LLVMTypeRef type = shadow_type(unit, LLVMTypeOf(value)), word = ir_integer_type(unit, 64);
    if (!type || map_has(&work->shadows, value))
        return;
    LLVMBuilderRef builder = ir_before(unit, LLVMGetNextInstruction(value));
    bool is_phi = LLVMIsAPHINode(value);
    map_put(&work->shadows, value,
            is_phi ? LLVMBuildPhi(builder, type, "")
                   : LLVMBuildFreeze(builder, LLVMConstNull(type), ""));
    map_put(&work->origins, value,
            is_phi ? LLVMBuildPhi(builder, word, "")
                   : LLVMBuildFreeze(builder, LLVMConstNull(word), ""));
    ARENA_PUSH(&unit->arena, found->items, found->count, value);
}

static unsigned lanes_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
}

static LLVMValueRef any_bit(struct unit *unit, LLVMValueRef shadow)
{
    LLVMTypeRef whole =
        ir_integer_type(unit, LLVMSizeOfTypeInBits(unit_layout(unit), LLVMTypeOf(shadow)));
    return LLVMBuildIsNotNull(unit->builder, LLVMBuildBitCast(unit->builder, shadow, whole, ""),
                              "");
}

/* A shadow of `type` that is full wherever `shadow` has any bit: lane by lane if they are alike. */
static LLVMValueRef smear(struct unit *unit, LLVMValueRef shadow, LLVMTypeRef type)
{
    LLVMValueRef spoiled = lanes_of(type) == lanes_of(LLVMTypeOf(shadow))
                               ? LLVMBuildIsNotNull(unit->builder, shadow, "")
                               : any_bit(unit, shadow);
    return LLVMBuildSelect(unit->builder, spoiled, LLVMConstAllOnes(type), LLVMConstNull(type), "");
}

static LLVMValueRef either(struct unit *unit, LLVMValueRef first, LLVMValueRef second)
{
    return LLVMIsNull(first)    ? second
           : LLVMIsNull(second) ? first
                                : LLVMBuildOr(unit->builder, first, second, "");
}

/* A bit that is known to be 0 settles an `and`, and one that is known to be 1 an `or`. */
static LLVMValueRef logic_shadow(struct instrumenter *work, LLVMValueRef value)
{
    LLVMBuilderRef builder = work->unit->builder;
    LLVMValueRef shadows[2], open[2];
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef bits = LLVMBuildFreeze(builder, LLVMGetOperand(value, i), "");
        shadows[i] = shadow_of(work, LLVMGetOperand(value, i));
        open[i] = either(work->unit, shadows[i],
                         ir_opcode(value) == LLVMOr ? LLVMBuildNot(builder, bits, "") : bits);
    }
    return LLVMBuildAnd(builder, LLVMBuildAnd(builder, open[0], open[1], ""),
                        either(work->unit, shadows[0], shadows[1]), "");
}

/* A lane that the shuffle leaves undefined is the padding of a 3-vector. */
static LLVMValueRef permuted_shadow(struct instrumenter *work, LLVMValueRef value)
{
    struct unit *unit = work->unit;
    LLVMValueRef result = LLVMConstNull(shadow_type(unit, LLVMTypeOf(value)));
    unsigned width = lanes_of(LLVMTypeOf(LLVMGetOperand(value, 0)));
    for (unsigned i = 0; i < LLVMGetNumMaskElements(value); i++) {
        int source = LLVMGetMaskValue(value, i);
        if (source == LLVMGetUndefMaskElem())
            continue;
        LLVMValueRef lane = LLVMBuildExtractElement(
            unit->builder, shadow_of(work, LLVMGetOperand(value, source / width)),
            ir_int32(unit, source % width), "");
        result = LLVMBuildInsertElement(unit->builder, result, lane, ir_int32(unit, i), "");
    }
    return result;
}

/* The shadow that an operation moves about bit by bit, with a bit in `moved` for each operand that
 * it accounts for. NULL for any other operation. */
static LLVMValueRef moved_shadow(struct instrumenter *work, LLVMValueRef value, unsigned *moved)
{
    LLVMBuilderRef builder = work->unit->builder;
    LLVMOpcode opcode = ir_opcode(value);
    LLVMTypeRef type = shadow_type(work->unit, LLVMTypeOf(value));
    LLVMValueRef operands[3] = {0};
    for (int i = 0; i < 3 && i < LLVMGetNumOperands(value); i++)
        operands[i] = LLVMGetOperand(value, i);
    *moved = opcode == LLVMSelect ? 6 : 1;
    switch (opcode) {
    case LLVMSelect:
        return LLVMBuildSelect(builder, operands[0], shadow_of(work, operands[1]),
                               shadow_of(work, operands[2]), "");
    case LLVMFreeze:
    case LLVMBitCast: return LLVMBuildBitCast(builder, shadow_of(work, operands[0]), type, "");
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt: return LLVMBuildCast(builder, opcode, shadow_of(work, operands[0]), type, "");
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        return LLVMBuildBinOp(builder, opcode, shadow_of(work, operands[0]), operands[1], "");
    case LLVMExtractElement:
        return LLVMBuildExtractElement(builder, shadow_of(work, operands[0]), operands[1], "");
    default: break;
    }
    *moved = 3;
    switch (opcode) {
    case LLVMAnd:
    case LLVMOr: return logic_shadow(work, value);
    case LLVMXor:
        return either(work->unit, shadow_of(work, operands[0]), shadow_of(work, operands[1]));
    case LLVMShuffleVector: return permuted_shadow(work, value);
    case LLVMInsertElement:
        return LLVMBuildInsertElement(builder, shadow_of(work, operands[0]),
                                      shadow_of(work, operands[1]), operands[2], "");
    default: *moved = 0; return LLVMConstNull(type);
    }
}

static void compute_shadow(struct instrumenter *work, LLVMValueRef value)
{
    struct unit *unit = work->unit;
    LLVMValueRef placeholder = shadow_of(work, value), origin = NULL;
    LLVMBuilderRef builder = ir_before(unit, placeholder);
    unsigned moved;
    LLVMValueRef shadow = moved_shadow(work, value, &moved);
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        if (!map_has(&work->shadows, operand))
            continue;
        if (i > 2 || !(moved >> i & 1))
            shadow = either(unit, shadow,
                            smear(unit, shadow_of(work, operand), LLVMTypeOf(placeholder)));
        origin = origin ? LLVMBuildSelect(builder, any_bit(unit, shadow_of(work, operand)),
                                          origin_of(work, operand), origin, "")
                        : origin_of(work, operand);
    }
    LLVMSetOperand(placeholder, 0, shadow);
    LLVMSetOperand(origin_of(work, value), 0, origin);
}

static void merge_shadows(struct instrumenter *work, LLVMValueRef phi)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMValueRef shadow = shadow_of(work, LLVMGetIncomingValue(phi, i));
        LLVMValueRef origin = origin_of(work, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(shadow_of(work, phi), &shadow, &from, 1);
        LLVMAddIncoming(origin_of(work, phi), &origin, &from, 1);
    }
}

void shadow_set(struct instrumenter *work, LLVMValueRef value, LLVMValueRef shadow,
                LLVMValueRef origin)
{
    LLVMValueRef placeholder = shadow_of(work, value);
    LLVMTypeRef type = LLVMTypeOf(placeholder);
    LLVMBuilderRef builder = ir_before(work->unit, placeholder);
    LLVMSetOperand(placeholder, 0,
                   LLVMBuildSelect(builder, LLVMBuildIsNull(builder, origin, ""),
                                   LLVMConstNull(type), shadow ? shadow : LLVMConstAllOnes(type),
                                   ""));
    LLVMSetOperand(origin_of(work, value), 0, origin);
}

void shadows_build(struct instrumenter *work)
{
    struct value_list found = {0};
    for (size_t i = 0; i < work->instructions.count; i++) {
        LLVMValueRef value = work->instructions.items[i];
        if (LLVMIsALoadInst(value) || is_unset(value) || is_shuffle(value))
            add_placeholders(work, &found, value);
    }
    size_t source_count = found.count;
    for (size_t i = 0; i < found.count; i++)
        FOR_EACH_USE (use, found.items[i])
            if (passes_shadow_on(LLVMGetUser(use)))
                add_placeholders(work, &found, LLVMGetUser(use));

    for (size_t i = 0; i < found.count; i++) {
        LLVMValueRef value = found.items[i];
        if (is_unset(value))
            shadow_set(
                work, value, NULL,
                LLVMConstPtrToInt(LLVMGetOperand(value, 0), ir_integer_type(work->unit, 64)));
        else if (LLVMIsAPHINode(value))
            merge_shadows(work, value);
        else if (i >= source_count)
            compute_shadow(work, value);
    }
}

LLVMValueRef origin_if_unset(struct instrumenter *work, LLVMValueRef value)
{
    struct unit *unit = work->unit;
    if (!map_has(&work->shadows, value))
        return ir_int64(unit, 0);
    return LLVMBuildSelect(unit->builder, any_bit(unit, shadow_of(work, value)),
                           origin_of(work, value), ir_int64(unit, 0), "");
}

void check_use(struct instrumenter *work, LLVMValueRef at, LLVMValueRef value, uint32_t flags)
{
    if (!map_has(&work->shadows, value))
        return;
    ir_before(work->unit, at);
    LLVMValueRef origin = origin_if_unset(work, value);
    CALL_HOOK(work->unit, use, NULL, site_build(work, at, (struct site){.flags = flags}), origin);
}
