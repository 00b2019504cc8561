#include "compiler/vector/build.h"

LLVMValueRef build_truth(struct unit *unit, bool value)
{
    return LLVMConstInt(ir_integer_type(unit, 1), value, false);
}

LLVMValueRef build_add_constant(struct unit *unit, LLVMValueRef value, int64_t constant)
{
    if (!constant)
        return value;
    return LLVMBuildAdd(unit->builder, value, ir_integer(LLVMTypeOf(value), constant), "");
}

LLVMValueRef build_times_constant(struct unit *unit, LLVMValueRef value, int64_t constant)
{
    return LLVMBuildMul(unit->builder, value, ir_integer(LLVMTypeOf(value), constant), "");
}

LLVMValueRef build_compare_constant(struct unit *unit, LLVMIntPredicate predicate,
                                    LLVMValueRef value, int64_t constant)
{
    return LLVMBuildICmp(unit->builder, predicate, value, ir_integer(LLVMTypeOf(value), constant),
                         "");
}

LLVMValueRef build_offset(struct unit *unit, LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMBuildGEP2(unit->builder, ir_integer_type(unit, 8), pointer, &bytes, 1, "");
}

LLVMValueRef build_unary(struct unit *unit, const char *intrinsic, LLVMValueRef a)
{
    return ir_call_intrinsic(unit, intrinsic, (LLVMTypeRef[]){LLVMTypeOf(a)}, 1, &a, 1);
}

LLVMValueRef build_binary(struct unit *unit, const char *intrinsic, LLVMValueRef a, LLVMValueRef b)
{
    return ir_call_intrinsic(unit, intrinsic, (LLVMTypeRef[]){LLVMTypeOf(a)}, 1,
                             (LLVMValueRef[]){a, b}, 2);
}

LLVMValueRef build_load(struct unit *unit, LLVMTypeRef type, LLVMValueRef pointer,
                        unsigned alignment)
{
    LLVMValueRef load = LLVMBuildLoad2(unit->builder, type, pointer, "");
    LLVMSetAlignment(load, alignment);
    return load;
}

LLVMValueRef build_store(struct unit *unit, LLVMValueRef value, LLVMValueRef pointer,
                         unsigned alignment)
{
    LLVMValueRef store = LLVMBuildStore(unit->builder, value, pointer);
    LLVMSetAlignment(store, alignment);
    return store;
}

LLVMValueRef copy_scopes(struct unit *unit, LLVMValueRef access, LLVMValueRef original)
{
    static const char *const kinds[] = {"alias.scope", "noalias"};
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        unsigned kind = ir_metadata_kind(unit, kinds[i]);
        LLVMSetMetadata(access, kind, LLVMGetMetadata(original, kind));
    }
    return access;
}

static LLVMValueRef present_function(struct unit *unit)
{
    return LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit->builder));
}

LLVMValueRef build_variable(struct unit *unit, LLVMTypeRef type)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(present_function(unit));
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return variable;
}

LLVMValueRef build_variable_load(struct unit *unit, LLVMValueRef variable)
{
    return LLVMBuildLoad2(unit->builder, LLVMGetAllocatedType(variable), variable, "");
}

LLVMBasicBlockRef build_block(struct unit *unit)
{
    return LLVMAppendBasicBlockInContext(unit->context, present_function(unit), "");
}

void build_continue_at(struct unit *unit, LLVMBasicBlockRef block)
{
    LLVMBuildBr(unit->builder, block);
    LLVMPositionBuilderAtEnd(unit->builder, block);
}

void build_require(struct unit *unit, LLVMValueRef condition, LLVMBasicBlockRef otherwise)
{
    LLVMBasicBlockRef next = build_block(unit);
    LLVMValueRef branch = LLVMBuildCondBr(unit->builder, condition, next, otherwise);
    LLVMMetadataRef weights[] = {
        LLVMMDStringInContext2(unit->context, "branch_weights", sizeof "branch_weights" - 1),
        LLVMValueAsMetadata(ir_int32(unit, 30)),
        LLVMValueAsMetadata(ir_int32(unit, 1)),
    };
    LLVMMetadataRef node = LLVMMDNodeInContext2(unit->context, weights, ARRAY_LEN(weights));
    LLVMSetMetadata(branch, ir_metadata_kind(unit, "prof"),
                    LLVMMetadataAsValue(unit->context, node));
    LLVMPositionBuilderAtEnd(unit->builder, next);
}

struct choice choice_begin(struct unit *unit, LLVMValueRef condition)
{
    struct choice choice = {.otherwise = build_block(unit), .join = build_block(unit)};
    build_require(unit, condition, choice.otherwise);
    return choice;
}

void choice_else(struct unit *unit, struct choice *choice, LLVMValueRef value)
{
    choice->first_value = value;
    choice->first_end = LLVMGetInsertBlock(unit->builder);
    LLVMBuildBr(unit->builder, choice->join);
    LLVMPositionBuilderAtEnd(unit->builder, choice->otherwise);
}

LLVMValueRef choice_end(struct unit *unit, struct choice *choice, LLVMValueRef value)
{
    LLVMBasicBlockRef second_end = LLVMGetInsertBlock(unit->builder);
    build_continue_at(unit, choice->join);
    if (!value)
        return NULL;
    LLVMValueRef phi = build_phi(unit, choice->first_value, choice->first_end);
    phi_add(phi, value, second_end);
    return phi;
}

LLVMValueRef counted_loop_begin(struct unit *unit, LLVMValueRef first)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(unit->builder);
    build_continue_at(unit, build_block(unit));
    return build_phi(unit, first, before);
}

void counted_loop_end(struct unit *unit, LLVMValueRef index, LLVMValueRef step, LLVMValueRef end)
{
    LLVMValueRef next = LLVMBuildNSWAdd(unit->builder, index, step, "");
    phi_add(index, next, LLVMGetInsertBlock(unit->builder));
    LLVMBasicBlockRef after = build_block(unit);
    LLVMBuildCondBr(unit->builder, LLVMBuildICmp(unit->builder, LLVMIntSLT, next, end, ""),
                    LLVMGetInstructionParent(index), after);
    LLVMPositionBuilderAtEnd(unit->builder, after);
}

LLVMValueRef build_phi(struct unit *unit, LLVMValueRef value, LLVMBasicBlockRef from)
{
    LLVMValueRef phi = LLVMBuildPhi(unit->builder, LLVMTypeOf(value), "");
    phi_add(phi, value, from);
    return phi;
}

void phi_add(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from)
{
    LLVMAddIncoming(phi, &value, &from, 1);
}

LLVMTypeRef accessed_type(LLVMValueRef access)
{
    if (LLVMIsALoadInst(access))
        return LLVMTypeOf(access);
    return LLVMTypeOf(LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 0 : 1));
}

uint64_t size_of_type(const struct unit *unit, LLVMTypeRef type)
{
    return LLVMStoreSizeOfType(unit_layout(unit), type);
}

bool is_vector_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

size_t count_instructions(LLVMValueRef function)
{
    size_t count = 0;
    FOR_EACH_INSTRUCTION (instruction, function) {
        count++;
    }
    return count;
}

unsigned member_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind: return LLVMGetArrayLength2(type);
    case LLVMVectorTypeKind: return LLVMGetVectorSize(type);
    default: return 0;
    }
}

LLVMValueRef build_member(struct unit *unit, LLVMValueRef whole, unsigned index)
{
    if (is_vector_type(LLVMTypeOf(whole)))
        return LLVMBuildExtractElement(unit->builder, whole, ir_int32(unit, index), "");
    return LLVMBuildExtractValue(unit->builder, whole, index, "");
}
