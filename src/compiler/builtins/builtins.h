/* The languages' built-in functions. */
#ifndef ACCEL_COMPILER_BUILTINS_H
#define ACCEL_COMPILER_BUILTINS_H

#include "compiler/unit.h"

/* Defines the built-ins that the module calls. It runs on Clang's own IR, whose address spaces and
 * special registers the libraries share. What the CPU leaves to SLEEF stays a pure declaration
 * whose name starts with "Sleef_", and so does each step that math_is_instruction() knows. */
bool pass_link_builtins(struct unit *unit);

/* The path of the toolkit's libdevice; NULL if it is not installed. */
const char *builtins_libdevice(struct unit *unit);

/* Turns OpenCL C's printf into CUDA's `i32 vprintf(ptr format, ptr packed_arguments)`. It runs
 * after inlining, when formats have become constants. */
bool pass_lower_printf(struct unit *unit);

/* A pure function that gives, in each of `lanes` lanes (a power of two from 4 up), the same bits as
 * the declaration `scalar` does; NULL if there is none. */
LLVMValueRef math_vector_function(struct unit *unit, LLVMValueRef scalar, unsigned lanes);

/* Whether a call of this pure declaration stands for one instruction. */
bool math_is_instruction(LLVMValueRef function);

/* Puts those instructions in. It runs on the CPU's finished entries. */
bool pass_math_instructions(struct unit *unit);

#endif
