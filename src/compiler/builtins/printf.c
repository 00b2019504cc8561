/* OpenCL C's printf, rewritten as CUDA's vprintf: a vector conversion becomes one conversion for
 * each element, and the arguments are packed into a struct. */
#include "compiler/builtins/builtins.h"

#include "compiler/builtins/constant_string.h"
#include "compiler/ir/ir.h"

#include <stdlib.h>
#include <string.h>

/* NVIDIA's vprintf takes no more. */
enum { MAX_PACKED = 32 };

/* The vprintf call being put together. */
struct output {
    struct unit *unit;
    LLVMValueRef call;
    unsigned next_argument;
    char *format;
    size_t length;
    LLVMValueRef values[MAX_PACKED];
    unsigned count;
};

/* %[flags][width][.precision][vN][length]letter */
struct conversion {
    const char *start;
    size_t layout_length; /* from the % to the end of the precision */
    unsigned width;       /* of the vector; 1 for a scalar */
    unsigned bits;        /* that the length names; 0 if there is none */
    char letter;
    const char *end;
};

static struct conversion parse_conversion(const char *text)
{
    static const struct {
        const char *text;
        unsigned bits;
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}};
    struct conversion conversion = {text, 1 + strspn(text + 1, "-+ #.*0123456789"), .width = 1};
    text += conversion.layout_length;
    if (*text == 'v') {
        char *end;
        conversion.width = (unsigned)strtoul(text + 1, &end, 10);
        text = end;
    }
    for (size_t i = 0; i < ARRAY_LEN(lengths) && !conversion.bits; i++) {
        if (strncmp(text, lengths[i].text, strlen(lengths[i].text)) == 0) {
            conversion.bits = lengths[i].bits;
            text += strlen(lengths[i].text);
        }
    }
    conversion.letter = *text;
    conversion.end = *text ? text + 1 : text;
    return conversion;
}

static void append(struct output *output, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        ARENA_PUSH(&output->unit->arena, output->format, output->length, text[i]);
}

static LLVMValueRef pack_values(struct output *output)
{
    struct unit *unit = output->unit;
    if (output->count == 0)
        return LLVMConstNull(ir_pointer_type(unit, SPACE_GENERIC));
    LLVMTypeRef fields[MAX_PACKED];
    for (unsigned i = 0; i < output->count; i++)
        fields[i] = LLVMTypeOf(output->values[i]);
    LLVMTypeRef type = LLVMStructTypeInContext(unit->context, fields, output->count, false);
    LLVMValueRef first = ir_first_instruction(ir_function_of(output->call));
    LLVMValueRef packed = LLVMBuildAlloca(ir_before(unit, first), type, "");
    LLVMSetAlignment(packed, sizeof(double));

    LLVMBuilderRef builder = ir_before(unit, output->call);
    for (unsigned i = 0; i < output->count; i++)
        LLVMBuildStore(builder, output->values[i],
                       LLVMBuildStructGEP2(builder, type, packed, i, ""));
    return packed;
}

static void flush(struct output *output, LLVMValueRef format)
{
    struct unit *unit = output->unit;
    LLVMTypeRef pointer = ir_pointer_type(unit, SPACE_GENERIC);
    LLVMTypeRef type =
        LLVMFunctionType(ir_integer_type(unit, 32), (LLVMTypeRef[]){pointer, pointer}, 2, false);
    if (!format) {
        append(output, "", 1);
        format = ir_string(unit, output->format);
    }
    LLVMValueRef arguments[] = {format, pack_values(output)};
    ir_call(unit, ir_declare(unit, "vprintf", type, false), arguments, 2);
    output->length = output->count = 0;
}

static LLVMValueRef to_generic(struct unit *unit, LLVMValueRef pointer)
{
    return LLVMBuildPointerCast(unit->builder, pointer, ir_pointer_type(unit, SPACE_GENERIC), "");
}

/* `value` as the conversion's type, made as wide as vprintf has any; NULL if it is another kind. */
static LLVMValueRef widen(struct unit *unit, const struct conversion *conversion,
                          LLVMValueRef value)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    if (strchr("sp", conversion->letter))
        return kind == LLVMPointerTypeKind ? to_generic(unit, value) : NULL;
    if (strchr("aAeEfFgG", conversion->letter))
        return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind
                   ? LLVMBuildFPCast(builder, value, LLVMDoubleTypeInContext(unit->context), "")
                   : NULL;
    if (kind != LLVMIntegerTypeKind || !strchr("cdiouxX", conversion->letter))
        return NULL;
    bool is_signed = strchr("di", conversion->letter) != NULL;
    LLVMTypeRef named = ir_integer_type(unit, conversion->bits ? conversion->bits : 32);
    value = LLVMBuildIntCast2(builder, value, named, is_signed, "");
    LLVMTypeRef wide = ir_integer_type(unit, conversion->letter == 'c' ? 32 : 64);
    return LLVMBuildIntCast2(builder, value, wide, is_signed, "");
}

/* NULL if there are no more. */
static LLVMValueRef next_argument(struct output *output)
{
    if (output->next_argument == LLVMGetNumArgOperands(output->call))
        return NULL;
    return LLVMGetOperand(output->call, output->next_argument++);
}

/* False if the conversion is malformed, or its arguments are missing or of another kind. */
static bool add_conversion(struct output *output, const struct conversion *conversion)
{
    struct unit *unit = output->unit;
    LLVMValueRef stars[2];
    unsigned star_count = 0;
    for (size_t i = 0; i < conversion->layout_length; i++)
        if (conversion->start[i] == '*' &&
            (star_count == ARRAY_LEN(stars) || !(stars[star_count++] = next_argument(output))))
            return false;
    LLVMValueRef argument = next_argument(output);
    if (!argument || !conversion->letter)
        return false;
    bool is_vector = LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMVectorTypeKind;
    if (conversion->width != (is_vector ? LLVMGetVectorSize(LLVMTypeOf(argument)) : 1))
        return false;

    for (unsigned lane = 0; lane < conversion->width; lane++) {
        if (output->count + star_count >= MAX_PACKED)
            flush(output, NULL);
        LLVMValueRef value = argument;
        if (is_vector)
            value = LLVMBuildExtractElement(unit->builder, argument, ir_int32(unit, lane), "");
        value = widen(unit, conversion, value);
        if (!value)
            return false;
        for (unsigned i = 0; i < star_count; i++)
            output->values[output->count++] = stars[i];
        output->values[output->count++] = value;
        append(output, ",", lane > 0);
        append(output, conversion->start, conversion->layout_length);
        append(output, "ll", strchr("diouxX", conversion->letter) ? 2 : 0);
        append(output, &conversion->letter, 1);
    }
    return true;
}

static bool expand_format(struct output *output, const char *text)
{
    while (*text) {
        size_t plain = strncmp(text, "%%", 2) == 0 ? 2 : strcspn(text, "%");
        append(output, text, plain);
        text += plain;
        if (plain > 0)
            continue;
        struct conversion conversion = parse_conversion(text);
        if (!add_conversion(output, &conversion))
            return unit_fail(output->unit, COMPILE_ERROR, output->call,
                             "printf has no argument that suits '%.*s'",
                             (int)(conversion.end - text), text);
        text = conversion.end;
    }
    flush(output, NULL);
    return true;
}

/* For a format that is chosen at run time. Scalars are already as vprintf wants them. */
static bool pass_format_on(struct output *output, LLVMValueRef format)
{
    for (LLVMValueRef value; (value = next_argument(output));) {
        if (output->count == MAX_PACKED || LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind)
            return unit_fail(output->unit, COMPILE_ERROR, output->call,
                             "printf needs a literal format for a vector or over %d arguments",
                             MAX_PACKED);
        output->values[output->count++] =
            ir_is_pointer(value) ? to_generic(output->unit, value) : value;
    }
    flush(output, to_generic(output->unit, format));
    return true;
}

bool pass_lower_printf(struct unit *unit)
{
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, "printf");
    if (!function || !LLVMIsDeclaration(function))
        return true;
    struct value_list calls = ir_calls_of(unit, function);
    for (size_t i = 0; i < calls.count; i++) {
        struct output output = {unit, calls.items[i], .next_argument = 1};
        LLVMValueRef format = LLVMGetOperand(output.call, 0);
        const char *text = constant_string(unit, format);
        ir_before(unit, output.call);
        if (!(text ? expand_format(&output, text) : pass_format_on(&output, format)))
            return false;
        ir_replace(output.call, ir_int32(unit, 0));
    }
    if (!LLVMGetFirstUse(function))
        LLVMDeleteFunction(function);
    return true;
}
