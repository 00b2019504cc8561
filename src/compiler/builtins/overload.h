/* One overload of an OpenCL C built-in, as its mangled name describes it. */
#ifndef ACCEL_COMPILER_OVERLOAD_H
#define ACCEL_COMPILER_OVERLOAD_H

#include "compiler/unit.h"

enum { OVERLOAD_MAX_PARAMETERS = 3 };

struct overload_parameter {
    const char *pointer; /* the mangled pointer with its qualifiers; empty for a value */
    unsigned width;      /* 1 for a scalar */
    char element;        /* the mangled scalar type: 'f', 'j', ...; 'D' for half, which is "Dh" */
};

struct overload {
    LLVMValueRef function;
    const char *name; /* as in the source */
    struct overload_parameter parameters[OVERLOAD_MAX_PARAMETERS];
    unsigned count;
};

/* False if the function takes anything but numbers, vectors and pointers to them. */
bool overload_parse(struct unit *unit, LLVMValueRef function, struct overload *overload);

/* Declares the function called `name` that has the overload's parameters, made scalar. */
LLVMValueRef overload_declare_scalar(struct unit *unit, const struct overload *overload,
                                     const char *name, LLVMTypeRef result);

LLVMTypeRef overload_element_type(const struct unit *unit, char element);
bool overload_element_is_signed(char element);

static inline LLVMTypeRef overload_result(const struct overload *overload)
{
    return LLVMGetReturnType(LLVMGlobalGetValueType(overload->function));
}

/* Starts the function's body, and returns the builder. */
LLVMBuilderRef overload_begin_body(struct unit *unit, const struct overload *overload);

#endif
