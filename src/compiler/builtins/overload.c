#include "compiler/builtins/overload.h"

#include "compiler/ir/ir.h"

#include <stdlib.h>
#include <string.h>

static bool skip(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0)
        return false;
    *text += length;
    return true;
}

static unsigned read_number(const char **text)
{
    char *end;
    unsigned long number = strtoul(*text, &end, 10);
    *text = end;
    return (unsigned)number;
}

/* In a built-in, the only type that is ever named twice is the first vector. */
static bool parse_parameter(struct unit *unit, const char **text, const struct overload *overload,
                            struct overload_parameter *parameter)
{
    const char *start = *text;
    if (skip(text, "P")) {
        if (skip(text, "U3AS"))
            read_number(text);
        *text += strspn(*text, "VK");
    }
    parameter->pointer = arena_copy(&unit->arena, start, (size_t)(*text - start));
    parameter->width = 1;

    if (skip(text, "S_")) {
        for (unsigned i = 0; i < overload->count && parameter->width == 1; i++) {
            parameter->width = overload->parameters[i].width;
            parameter->element = overload->parameters[i].element;
        }
        return parameter->width > 1;
    }
    if (skip(text, "Dv")) {
        parameter->width = read_number(text);
        skip(text, "_");
    }
    parameter->element = **text;
    if (skip(text, "Dh"))
        return true;
    return **text && strchr("chstijlmfd", *(*text)++);
}

bool overload_parse(struct unit *unit, LLVMValueRef function, struct overload *overload)
{
    const char *text = ir_name(function);
    if (!skip(&text, "_Z"))
        return false;
    size_t length = read_number(&text);
    if (length == 0 || length > strlen(text))
        return false;
    *overload = (struct overload){function, .name = arena_copy(&unit->arena, text, length)};
    for (text += length; *text; overload->count++)
        if (overload->count == OVERLOAD_MAX_PARAMETERS ||
            !parse_parameter(unit, &text, overload, &overload->parameters[overload->count]))
            return false;
    return overload->count > 0 && overload->count == LLVMCountParams(function);
}

LLVMValueRef overload_declare_scalar(struct unit *unit, const struct overload *overload,
                                     const char *name, LLVMTypeRef result)
{
    const char *mangled = arena_format(&unit->arena, "_Z%zu%s", strlen(name), name);
    LLVMTypeRef types[OVERLOAD_MAX_PARAMETERS];
    for (unsigned i = 0; i < overload->count; i++) {
        const struct overload_parameter *parameter = &overload->parameters[i];
        mangled = arena_format(&unit->arena, "%s%s%c%s", mangled, parameter->pointer,
                               parameter->element, parameter->element == 'D' ? "h" : "");
        types[i] = ir_scalar_type(LLVMTypeOf(LLVMGetParam(overload->function, i)));
    }
    return ir_declare(unit, mangled, LLVMFunctionType(result, types, overload->count, false),
                      false);
}

LLVMTypeRef overload_element_type(const struct unit *unit, char element)
{
    static const char integers[] = "chstijlm"; /* signed and unsigned, from 8 bits up */
    if (element == 'f')
        return LLVMFloatTypeInContext(unit->context);
    if (element == 'd')
        return LLVMDoubleTypeInContext(unit->context);
    return ir_integer_type(unit, 8U << ((strchr(integers, element) - integers) / 2));
}

bool overload_element_is_signed(char element)
{
    return strchr("csil", element) != NULL;
}

LLVMBuilderRef overload_begin_body(struct unit *unit, const struct overload *overload)
{
    ir_add_attribute(overload->function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    return ir_at_end(unit, LLVMAppendBasicBlockInContext(unit->context, overload->function, ""));
}
