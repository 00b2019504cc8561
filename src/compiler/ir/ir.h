/* Conveniences over LLVM's C API. */
#ifndef ACCEL_COMPILER_IR_H
#define ACCEL_COMPILER_IR_H

#include "compiler/unit.h"

enum address_space {
    SPACE_GENERIC = 0, /* private memory too */
    SPACE_GLOBAL = 1,
    SPACE_LOCAL = 3,
    SPACE_CONSTANT = 4,
};

/* Each loop has already found the next element, so its body may erase the present one, and does not
 * visit what is inserted just after it. */
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared
#define IR_EACH(type, name, first, next)                                                           \
    for (type name = (first), name##_next; name && (name##_next = next(name), true);               \
         name = name##_next)
// NOLINTEND(bugprone-macro-parentheses)
#define FOR_EACH_FUNCTION(name, module)                                                            \
    IR_EACH(LLVMValueRef, name, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define FOR_EACH_GLOBAL(name, module)                                                              \
    IR_EACH(LLVMValueRef, name, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define FOR_EACH_BLOCK(name, function)                                                             \
    IR_EACH(LLVMBasicBlockRef, name, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define FOR_EACH_IN_BLOCK(name, block)                                                             \
    IR_EACH(LLVMValueRef, name, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define FOR_EACH_INSTRUCTION(name, function)                                                       \
    IR_EACH(LLVMValueRef, name, ir_first_instruction(function), ir_next_instruction)
#define FOR_EACH_USE(name, value) IR_EACH(LLVMUseRef, name, LLVMGetFirstUse(value), LLVMGetNextUse)

/* These go from block to block. */
LLVMValueRef ir_first_instruction(LLVMValueRef function);
LLVMValueRef ir_next_instruction(LLVMValueRef instruction);

/* Starts zeroed; grows by ARENA_PUSH. */
struct value_list {
    LLVMValueRef *items;
    size_t count;
};

/* The direct calls of `function`, which may be NULL. */
struct value_list ir_calls_of(struct unit *unit, LLVMValueRef function);

/* A measure of the work that a function is for LLVM, in which a block counts as several
 * instructions. Past IR_LARGE_FUNCTION, passes that grow faster than it does are left out. */
enum { IR_LARGE_FUNCTION = 20000 };
size_t ir_largest_function(LLVMModuleRef module);

const char *ir_name(LLVMValueRef value);
bool ir_name_starts(LLVMValueRef value, const char *prefix);
LLVMValueRef ir_function_of(LLVMValueRef instruction);
/* The opcode of an instruction or a constant expression; 0 for any other value. */
LLVMOpcode ir_opcode(LLVMValueRef value);
/* The function that `value` calls; NULL if it is no direct call. */
LLVMValueRef ir_callee(LLVMValueRef value);
/* The address of a load, store, atomicrmw or cmpxchg; NULL for any other value. */
LLVMValueRef ir_accessed_pointer(LLVMValueRef instruction);
bool ir_is_pointer(LLVMValueRef value);
/* The element type of a vector; any other type itself. */
LLVMTypeRef ir_scalar_type(LLVMTypeRef type);

/* The one argument, global, alloca, load or call that `pointer` is derived from, through offsets,
 * casts, phis and selects; NULL if there may be several. */
LLVMValueRef ir_underlying_object(LLVMValueRef pointer);
/* All that it may be derived from, up to IR_MAX_OBJECTS. Returns their count; 0 if unknown. */
enum { IR_MAX_OBJECTS = 8 };
unsigned ir_underlying_objects(LLVMValueRef pointer, LLVMValueRef objects[IR_MAX_OBJECTS]);

/* The memory that an instruction touches. */
struct memory_access {
    LLVMValueRef read;    /* an address, or NULL */
    LLVMValueRef written; /* likewise */
    bool is_opaque;       /* a call that may touch any memory */
};
struct memory_access ir_memory_access(LLVMValueRef instruction);

/* Whether a call or a function is memory(none). */
bool ir_is_pure(LLVMValueRef value);

/* Whether `call` is inline assembly that only computes, as libdevice's does. A user's never is. */
bool ir_is_arithmetic_assembly(LLVMValueRef call);

/* The bytes of a function's private arrays; UINT64_MAX if a size is not constant. */
uint64_t ir_private_bytes(struct unit *unit, LLVMValueRef function);

/* Operand `index` of a metadata node that is held as a value; NULL if it is null or absent. */
LLVMValueRef ir_node_operand(struct unit *unit, LLVMValueRef node, unsigned index);

LLVMTypeRef ir_integer_type(const struct unit *unit, unsigned bits);
LLVMTypeRef ir_pointer_type(const struct unit *unit, enum address_space space);
LLVMValueRef ir_int32(const struct unit *unit, uint32_t value);
LLVMValueRef ir_int64(const struct unit *unit, uint64_t value);
/* An integer constant of `type`, in each lane if that is a vector. */
LLVMValueRef ir_integer(LLVMTypeRef type, int64_t value);
/* A generic pointer to a constant copy of `text`. */
LLVMValueRef ir_string(struct unit *unit, const char *text);

/* `index` is LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, or a parameter's plus one. */
void ir_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
                      uint64_t value);
/* These take a function or a call. */
LLVMAttributeRef ir_get_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);
void ir_remove_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);
/* The type of a struct parameter that is passed as a `byval` pointer; NULL for any other. */
LLVMTypeRef ir_byval_type(LLVMValueRef function, unsigned parameter);
unsigned ir_metadata_kind(const struct unit *unit, const char *name);

/* Finds or adds a declaration. A pure one is memory(none), speculatable, nounwind, willreturn. */
LLVMValueRef ir_declare(struct unit *unit, const char *name, LLVMTypeRef type, bool pure);

/* Puts the unit's builder before `instruction`, with that instruction's source line. */
LLVMBuilderRef ir_before(struct unit *unit, LLVMValueRef instruction);
/* Puts the unit's builder at the end of `block`, with no source line. */
LLVMBuilderRef ir_at_end(struct unit *unit, LLVMBasicBlockRef block);

/* These build with the unit's builder. */
LLVMValueRef ir_call(struct unit *unit, LLVMValueRef function, LLVMValueRef *arguments,
                     unsigned count);
/* `overloads` are the types in the intrinsic's full name: one for "llvm.fma". */
LLVMValueRef ir_call_intrinsic(struct unit *unit, const char *name, LLVMTypeRef *overloads,
                               unsigned overload_count, LLVMValueRef *arguments, unsigned count);
LLVMValueRef ir_offset(struct unit *unit, LLVMValueRef pointer, uint64_t bytes);

/* Gives the uses of `instruction` to `value`, and erases it. */
void ir_replace(LLVMValueRef instruction, LLVMValueRef value);

/* Moves what precedes `instruction` into a new block, which takes the old one's place as a branch
 * target and is returned with no terminator. */
LLVMBasicBlockRef ir_split_before(struct unit *unit, LLVMValueRef instruction);

/* Ends the block before `instruction` with a branch on `condition`. Returns the block that is
 * entered if it holds, with no terminator and the builder in it. */
LLVMBasicBlockRef ir_branch_before(struct unit *unit, LLVMValueRef instruction,
                                   LLVMValueRef condition);

/* Makes a definition a declaration. */
void ir_delete_body(LLVMValueRef function);

#endif
