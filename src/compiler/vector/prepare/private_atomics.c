/* Technique: an atomic on memory that no other thread sees is a plain load and store.
 *
 * Legal for local memory, since one thread runs a whole group. Legal for a buffer that is only
 * accumulated into (ir/reduction.h) and overlaps no other, when the worker has its own copy. */
#include "compiler/ir/clone.h"
#include "compiler/ir/reduction.h"
#include "compiler/vector/build.h"
#include "compiler/vector/item.h"
#include "compiler/vector/prepare/prepare.h"

static bool is_atomic_update(LLVMValueRef value)
{
    return LLVMIsAAtomicRMWInst(value) || LLVMIsAAtomicCmpXchgInst(value);
}

static bool is_local(LLVMValueRef pointer)
{
    LLVMValueRef object = ir_underlying_object(pointer);
    return LLVMGetPointerAddressSpace(LLVMTypeOf(object ? object : pointer)) == SPACE_LOCAL;
}

/* The back end decides for each launch, so both forms are kept. */
static void make_private_if_told(struct unit *unit, LLVMValueRef atomic, unsigned reduction)
{
    LLVMValueRef flags = LLVMGetParam(ir_function_of(atomic), ITEM_PRIVATE_REDUCTIONS);
    LLVMBuilderRef builder = ir_at_end(unit, ir_split_before(unit, atomic));
    LLVMValueRef flag = LLVMBuildAnd(builder, flags, ir_int64(unit, UINT64_C(1) << reduction), "");
    struct choice choice = choice_begin(unit, build_compare_constant(unit, LLVMIntNE, flag, 0));
    LLVMSetAtomicSingleThread(clone_instruction(unit, atomic), true);
    choice_else(unit, &choice, NULL);
    clone_instruction(unit, atomic);
    choice_end(unit, &choice, NULL);
    LLVMBuildBr(builder, LLVMGetInstructionParent(atomic));
    LLVMInstructionEraseFromParent(atomic);
}

static void find_reductions(struct unit *unit, struct kernel *kernel, LLVMValueRef item)
{
    for (size_t p = 0; p < kernel->info.parameter_count; p++) {
        const struct parameter_info *parameter = &kernel->info.parameters[p];
        if (parameter->kind != PARAMETER_BUFFER || kernel->reduction_count == CPU_MAX_REDUCTIONS)
            continue;
        struct value_list atomics = reduction_atomics(unit, LLVMGetParam(item, ITEM_ARGUMENTS + p));
        if (!atomics.count)
            continue;
        kernel->reductions[kernel->reduction_count] = (struct cpu_reduction){
            .argument_offset = parameter->offset,
            .element_bytes = size_of_type(unit, LLVMTypeOf(atomics.items[0])),
            .operation = reduction_operation(atomics.items[0]),
        };
        for (size_t i = 0; i < atomics.count; i++) {
            kernel_note(unit, kernel, atomics.items[i],
                        "atomic: each thread may update its own copy of '%s'", parameter->name);
            make_private_if_told(unit, atomics.items[i], kernel->reduction_count);
        }
        kernel->reduction_count++;
    }
}

void mark_private_atomics(struct unit *unit, struct kernel *kernel, LLVMValueRef item)
{
    FOR_EACH_INSTRUCTION (instruction, item) {
        if (is_atomic_update(instruction) && is_local(ir_accessed_pointer(instruction)))
            LLVMSetAtomicSingleThread(instruction, true);
    }
    if (!unit->facts.overlap)
        find_reductions(unit, kernel, item);
}

static LLVMValueRef build_wrapping_step(struct unit *unit, bool up, LLVMValueRef old,
                                        LLVMValueRef limit)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef next = build_add_constant(unit, old, up ? 1 : -1);
    LLVMValueRef wraps = LLVMBuildICmp(builder, LLVMIntUGE, up ? old : next, limit, "");
    return LLVMBuildSelect(builder, wraps, up ? LLVMConstNull(LLVMTypeOf(old)) : limit, next, "");
}

LLVMValueRef build_atomic_update(struct unit *unit, LLVMValueRef atomic, LLVMValueRef old,
                                 LLVMValueRef operand)
{
    LLVMBuilderRef builder = unit->builder;
    switch (LLVMGetAtomicRMWBinOp(atomic)) {
    case LLVMAtomicRMWBinOpXchg: break;
    case LLVMAtomicRMWBinOpAdd: return LLVMBuildAdd(builder, old, operand, "");
    case LLVMAtomicRMWBinOpSub: return LLVMBuildSub(builder, old, operand, "");
    case LLVMAtomicRMWBinOpAnd: return LLVMBuildAnd(builder, old, operand, "");
    case LLVMAtomicRMWBinOpNand:
        return LLVMBuildNot(builder, LLVMBuildAnd(builder, old, operand, ""), "");
    case LLVMAtomicRMWBinOpOr: return LLVMBuildOr(builder, old, operand, "");
    case LLVMAtomicRMWBinOpXor: return LLVMBuildXor(builder, old, operand, "");
    case LLVMAtomicRMWBinOpMax: return build_binary(unit, "llvm.smax", old, operand);
    case LLVMAtomicRMWBinOpMin: return build_binary(unit, "llvm.smin", old, operand);
    case LLVMAtomicRMWBinOpUMax: return build_binary(unit, "llvm.umax", old, operand);
    case LLVMAtomicRMWBinOpUMin: return build_binary(unit, "llvm.umin", old, operand);
    case LLVMAtomicRMWBinOpFAdd: return LLVMBuildFAdd(builder, old, operand, "");
    case LLVMAtomicRMWBinOpFSub: return LLVMBuildFSub(builder, old, operand, "");
    case LLVMAtomicRMWBinOpFMax: return build_binary(unit, "llvm.maxnum", old, operand);
    case LLVMAtomicRMWBinOpFMin: return build_binary(unit, "llvm.minnum", old, operand);
    case LLVMAtomicRMWBinOpUIncWrap: return build_wrapping_step(unit, true, old, operand);
    case LLVMAtomicRMWBinOpUDecWrap: return build_wrapping_step(unit, false, old, operand);
    }
    return operand;
}

static void lower_atomic(struct unit *unit, LLVMValueRef atomic)
{
    LLVMBuilderRef builder = ir_before(unit, atomic);
    LLVMValueRef pointer = LLVMGetOperand(atomic, 0), operand = LLVMGetOperand(atomic, 1);
    unsigned alignment = LLVMGetAlignment(atomic);
    LLVMValueRef old =
        copy_scopes(unit, build_load(unit, LLVMTypeOf(operand), pointer, alignment), atomic);
    LLVMValueRef result = old, updated;
    if (LLVMIsAAtomicRMWInst(atomic)) {
        updated = build_atomic_update(unit, atomic, old, operand);
    } else {
        LLVMValueRef equal = LLVMBuildICmp(builder, LLVMIntEQ, old, operand, "");
        updated = LLVMBuildSelect(builder, equal, LLVMGetOperand(atomic, 2), old, "");
        result = LLVMBuildInsertValue(builder, LLVMGetPoison(LLVMTypeOf(atomic)), old, 0, "");
        result = LLVMBuildInsertValue(builder, result, equal, 1, "");
    }
    copy_scopes(unit, build_store(unit, updated, pointer, alignment), atomic);
    ir_replace(atomic, result);
}

void lower_private_atomics(struct unit *unit, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (is_atomic_update(instruction) && LLVMIsAtomicSingleThread(instruction))
            lower_atomic(unit, instruction);
    }
}
