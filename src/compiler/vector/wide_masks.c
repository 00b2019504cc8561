/* On a CPU without mask registers a mask is a vector of words, but LLVM carries it from block to
 * block as narrower lanes, and packs and unpacks it each time. This spells the words out. It must
 * run last, since LLVM's own passes would undo it. */
#include "compiler/vector/wide_masks.h"

#include "compiler/map.h"
#include "compiler/vector/build.h"

static bool is_mask(struct unit *unit, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return is_vector_type(type) && LLVMGetElementType(type) == ir_integer_type(unit, 1);
}

static LLVMTypeRef words_for(struct unit *unit, LLVMValueRef mask)
{
    return LLVMVectorType(ir_integer_type(unit, 32), LLVMGetVectorSize(LLVMTypeOf(mask)));
}

static bool is_logic(struct unit *unit, LLVMValueRef mask)
{
    LLVMOpcode opcode = LLVMIsAInstruction(mask) ? LLVMGetInstructionOpcode(mask) : 0;
    return (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMFreeze ||
            opcode == LLVMSelect) &&
           is_mask(unit, mask) && is_mask(unit, LLVMGetOperand(mask, 0));
}

static LLVMValueRef build_logic(struct unit *unit, LLVMOpcode opcode, const LLVMValueRef *words)
{
    LLVMBuilderRef builder = unit->builder;
    if (opcode == LLVMFreeze)
        return LLVMBuildFreeze(builder, words[0], "");
    if (opcode != LLVMSelect)
        return LLVMBuildBinOp(builder, opcode, words[0], words[1], "");
    LLVMValueRef chosen[2];
    for (int i = 0; i < 2; i++)
        chosen[i] = LLVMIsConstant(words[i + 1]) ? words[i + 1]
                                                 : LLVMBuildFreeze(builder, words[i + 1], "");
    return LLVMBuildOr(builder, LLVMBuildAnd(builder, words[0], chosen[0], ""),
                       LLVMBuildAnd(builder, LLVMBuildNot(builder, words[0], ""), chosen[1], ""),
                       "");
}

static LLVMValueRef words_of(struct unit *unit, struct map *words, LLVMValueRef mask)
{
    LLVMValueRef found = map_get(words, mask), operands[3];
    if (found)
        return found;
    bool from_operands = is_logic(unit, mask);
    for (int i = 0; from_operands && i < LLVMGetNumOperands(mask); i++)
        operands[i] = words_of(unit, words, LLVMGetOperand(mask, i));
    if (LLVMIsAInstruction(mask))
        ir_before(unit, LLVMGetNextInstruction(mask));
    found = from_operands ? build_logic(unit, LLVMGetInstructionOpcode(mask), operands)
                          : LLVMBuildSExt(unit->builder, mask, words_for(unit, mask), "");
    map_put(words, mask, found);
    return found;
}

static void widen_phi_edges(struct unit *unit, struct map *words, LLVMValueRef phi)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        phi_add(map_get(words, phi), words_of(unit, words, LLVMGetIncomingValue(phi, i)),
                LLVMGetIncomingBlock(phi, i));
}

static void widen_operands(struct unit *unit, struct map *words, LLVMValueRef user)
{
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        LLVMValueRef mask = LLVMGetOperand(user, i);
        if (!LLVMIsAInstruction(mask) || !is_mask(unit, mask))
            continue;
        bool is_near = !LLVMIsAPHINode(mask) &&
                       LLVMGetInstructionParent(mask) == LLVMGetInstructionParent(user);
        if (is_near && !is_logic(unit, mask))
            continue;
        LLVMValueRef wide = words_of(unit, words, mask);
        ir_before(unit, user);
        LLVMSetOperand(user, i, build_compare_constant(unit, LLVMIntSLT, wide, 0));
    }
}

void widen_masks_between_blocks(struct unit *unit, LLVMValueRef function)
{
    struct map words = {.arena = &unit->arena};
    struct value_list phis = {0};
    FOR_EACH_INSTRUCTION (phi, function) {
        if (!LLVMIsAPHINode(phi) || !is_mask(unit, phi))
            continue;
        map_put(&words, phi, LLVMBuildPhi(ir_before(unit, phi), words_for(unit, phi), ""));
        ARENA_PUSH(&unit->arena, phis.items, phis.count, phi);
    }
    for (size_t i = 0; i < phis.count; i++)
        widen_phi_edges(unit, &words, phis.items[i]);
    FOR_EACH_INSTRUCTION (user, function)
        if (!LLVMIsAPHINode(user) && !is_logic(unit, user))
            widen_operands(unit, &words, user);
    for (size_t i = 0; i < phis.count; i++)
        ir_replace(phis.items[i], LLVMGetPoison(LLVMTypeOf(phis.items[i])));
}
