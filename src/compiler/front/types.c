/* Reads a parameter's type from the debug information, which both languages have alike. */
#include "compiler/front/front.h"

#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum dwarf_tag {
    TAG_ARRAY = 0x01,
    TAG_ENUMERATION = 0x04,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCT = 0x13,
    TAG_TYPEDEF = 0x16,
    TAG_BASE = 0x24,
    TAG_CONST = 0x26,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
};

/* The C API reaches these only as a node's operands. */
enum { OPERAND_BASE_TYPE = 3, OPERAND_ELEMENTS = 4, OPERAND_SUBRANGE_COUNT = 0 };

/* A null type is void. */
static unsigned tag_of(LLVMValueRef type)
{
    return type ? LLVMGetDINodeTag(LLVMValueAsMetadata(type)) : 0;
}

static bool is_qualifier(unsigned tag)
{
    return tag == TAG_CONST || tag == TAG_VOLATILE || tag == TAG_RESTRICT;
}

static bool is_pointer(unsigned tag)
{
    return tag == TAG_POINTER || tag == TAG_REFERENCE;
}

static LLVMValueRef base_of(struct unit *unit, LLVMValueRef type)
{
    return ir_node_operand(unit, type, OPERAND_BASE_TYPE);
}

static LLVMValueRef resolve(struct unit *unit, LLVMValueRef type)
{
    while (is_qualifier(tag_of(type)) || tag_of(type) == TAG_TYPEDEF ||
           tag_of(type) == TAG_ENUMERATION)
        type = base_of(unit, type);
    return type;
}

static const char *spell(struct unit *unit, LLVMValueRef type)
{
    if (!type)
        return "void";
    if (is_qualifier(tag_of(type)))
        return spell(unit, base_of(unit, type));
    if (is_pointer(tag_of(type)) || tag_of(type) == TAG_ARRAY)
        return arena_format(&unit->arena, "%s%s", spell(unit, base_of(unit, type)),
                            tag_of(type) == TAG_ARRAY ? "[]" : "*");
    size_t length;
    const char *name = LLVMDITypeGetName(LLVMValueAsMetadata(type), &length);
    return length ? arena_copy(&unit->arena, name, length) : "(unnamed)";
}

static enum scalar_type scalar_of(struct unit *unit, LLVMValueRef type)
{
    if (tag_of(type) != TAG_BASE)
        return SCALAR_UNKNOWN;
    const char *name = spell(unit, type);
    uint64_t bits = LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(type));
    if (!strcmp(name, "bool") || !strcmp(name, "_Bool"))
        return SCALAR_BOOL;
    if (!strcmp(name, "half") || !strcmp(name, "__fp16") || !strcmp(name, "_Float16"))
        return SCALAR_HALF;
    if (!strcmp(name, "float") || !strcmp(name, "double"))
        return bits == 32 ? SCALAR_FLOAT : SCALAR_DOUBLE;
    if (bits > 64 || !(strstr(name, "char") || strstr(name, "short") || strstr(name, "int") ||
                       strstr(name, "long")))
        return SCALAR_UNKNOWN;
    /* The integer types come in pairs, by size. */
    return SCALAR_INT8 + 2 * __builtin_ctzll(bits / 8) + (strstr(name, "unsigned") != NULL);
}

/* CUDA's vectors are structs of one to four like members, named x, y, z and w. */
static void describe_struct(struct unit *unit, LLVMValueRef type, struct parameter_info *parameter)
{
    LLVMValueRef members = ir_node_operand(unit, type, OPERAND_ELEMENTS);
    unsigned count = members ? LLVMGetMDNodeNumOperands(members) : 0;
    const char *name = spell(unit, type);
    if (count < 2 || count > 4 || name[strlen(name) - 1] != (char)('0' + count))
        return;
    enum scalar_type common = SCALAR_UNKNOWN;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef member = ir_node_operand(unit, members, i);
        if (LLVMGetMetadataKind(LLVMValueAsMetadata(member)) != LLVMDIDerivedTypeMetadataKind ||
            strcmp(spell(unit, member), (char[]){"xyzw"[i], 0}) != 0)
            return;
        enum scalar_type scalar = scalar_of(unit, resolve(unit, base_of(unit, member)));
        if (scalar == SCALAR_UNKNOWN || (i && scalar != common))
            return;
        common = scalar;
    }
    parameter->scalar = common;
    parameter->lanes = count;
}

void front_describe_type(struct unit *unit, LLVMValueRef type, struct parameter_info *parameter)
{
    parameter->type_name = spell(unit, type);
    parameter->lanes = 1;
    type = resolve(unit, type);
    if (is_pointer(tag_of(type)))
        type = resolve(unit, base_of(unit, type));
    while (tag_of(type) == TAG_ARRAY) {
        if (LLVMDITypeGetFlags(LLVMValueAsMetadata(type)) & LLVMDIFlagVector) {
            LLVMValueRef range =
                ir_node_operand(unit, ir_node_operand(unit, type, OPERAND_ELEMENTS), 0);
            parameter->lanes =
                LLVMConstIntGetZExtValue(ir_node_operand(unit, range, OPERAND_SUBRANGE_COUNT));
        }
        type = resolve(unit, base_of(unit, type));
    }
    parameter->scalar = scalar_of(unit, type);
    if (tag_of(type) == TAG_STRUCT && unit->language == LANGUAGE_CUDA)
        describe_struct(unit, type, parameter);
}
