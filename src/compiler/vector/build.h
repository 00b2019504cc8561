/* Small pieces of IR that the vector path builds everywhere, all at the unit's builder. */
#ifndef ACCEL_VECTOR_BUILD_H
#define ACCEL_VECTOR_BUILD_H

#include "compiler/ir/ir.h"

LLVMValueRef build_truth(struct unit *unit, bool value);
LLVMValueRef build_add_constant(struct unit *unit, LLVMValueRef value, int64_t constant);
LLVMValueRef build_times_constant(struct unit *unit, LLVMValueRef value, int64_t constant);
LLVMValueRef build_compare_constant(struct unit *unit, LLVMIntPredicate predicate,
                                    LLVMValueRef value, int64_t constant);
/* Either operand may be a vector. */
LLVMValueRef build_offset(struct unit *unit, LLVMValueRef pointer, LLVMValueRef bytes);
/* An intrinsic that is overloaded on the type of its first argument. */
LLVMValueRef build_unary(struct unit *unit, const char *intrinsic, LLVMValueRef a);
LLVMValueRef build_binary(struct unit *unit, const char *intrinsic, LLVMValueRef a, LLVMValueRef b);

LLVMValueRef build_load(struct unit *unit, LLVMTypeRef type, LLVMValueRef pointer,
                        unsigned alignment);
LLVMValueRef build_store(struct unit *unit, LLVMValueRef value, LLVMValueRef pointer,
                         unsigned alignment);
/* Gives `access` the alias scopes of `original`, and returns it. */
LLVMValueRef copy_scopes(struct unit *unit, LLVMValueRef access, LLVMValueRef original);

/* An alloca in the entry block of the function being built. */
LLVMValueRef build_variable(struct unit *unit, LLVMTypeRef type);
LLVMValueRef build_variable_load(struct unit *unit, LLVMValueRef variable);

LLVMBasicBlockRef build_block(struct unit *unit);
/* Ends the present block with a branch to `block`, and goes on there. */
void build_continue_at(struct unit *unit, LLVMBasicBlockRef block);
/* Goes on in a new block if `condition` holds, which is likely. */
void build_require(struct unit *unit, LLVMValueRef condition, LLVMBasicBlockRef otherwise);

/* An if and else whose arms may each give a value. Give NULL for none. */
struct choice {
    LLVMBasicBlockRef otherwise, join, first_end;
    LLVMValueRef first_value;
};

/* The first arm is taken to be the likely one. */
struct choice choice_begin(struct unit *unit, LLVMValueRef condition);
void choice_else(struct unit *unit, struct choice *choice, LLVMValueRef value);
LLVMValueRef choice_end(struct unit *unit, struct choice *choice, LLVMValueRef value);

/* do { ... } while ((index += step) < end), which returns the phi for `index`. */
LLVMValueRef counted_loop_begin(struct unit *unit, LLVMValueRef first);
void counted_loop_end(struct unit *unit, LLVMValueRef index, LLVMValueRef step, LLVMValueRef end);

/* A phi in the present block that has one edge so far, and another edge for it. */
LLVMValueRef build_phi(struct unit *unit, LLVMValueRef value, LLVMBasicBlockRef from);
void phi_add(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from);

/* The type that a load, a store or an atomic moves. */
LLVMTypeRef accessed_type(LLVMValueRef access);
uint64_t size_of_type(const struct unit *unit, LLVMTypeRef type);
bool is_vector_type(LLVMTypeRef type);
size_t count_instructions(LLVMValueRef function);

/* Of a struct, an array or a vector. Any other type has no members. */
unsigned member_count(LLVMTypeRef type);
LLVMValueRef build_member(struct unit *unit, LLVMValueRef whole, unsigned index);

#endif
