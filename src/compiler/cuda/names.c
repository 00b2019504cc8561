/* Kernels and variables under their names in the source, and template kernels made on request. */
#include "compiler/cuda/cuda.h"
#include "compiler/ir/ir.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

#define INSTANCE_VARIABLE "__accel_instance_%zu"
#define INSTANCE_ATTRIBUTE "accel-instance"

/* In the debug node of a function, a namespace or a class. A variable's are one lower. */
enum { OPERAND_SCOPE = 1, OPERAND_NAME = 2 };

/* The name goes into the source, where it must stay one expression. */
static bool is_name(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr("_:<>, *&()[]+-.", *at))
            return false;
    }
    return *text;
}

const char *cuda_instantiations(struct unit *unit)
{
    const char *text = "";
    for (size_t i = 0; i < unit->request->instantiation_count; i++) {
        const char *name = unit->request->instantiations[i];
        if (!is_name(name)) {
            unit_fail(unit, COMPILE_ERROR, NULL, "'%s' is not the name of a kernel", name);
            return NULL;
        }
        text = arena_format(&unit->arena,
                            "%s\n\n#line 1 \"<kernel name>\"\n"
                            "__device__ auto " INSTANCE_VARIABLE " = &%s;\n",
                            text, i, name);
    }
    return text;
}

bool cuda_expose_symbols(struct unit *unit)
{
    if (unit->language != LANGUAGE_CUDA)
        return true;
    /* This lists the variables that are about to go, and has done its work. */
    LLVMValueRef used = LLVMGetNamedGlobal(unit->module, "llvm.compiler.used");
    if (used)
        LLVMDeleteGlobal(used);
    for (size_t i = 0; i < unit->request->instantiation_count; i++) {
        const char *name = unit->request->instantiations[i];
        LLVMValueRef variable =
            LLVMGetNamedGlobal(unit->module, arena_format(&unit->arena, INSTANCE_VARIABLE, i));
        LLVMValueRef function = variable ? LLVMIsAFunction(LLVMGetInitializer(variable)) : NULL;
        if (!function)
            return unit_fail(unit, COMPILE_ERROR, NULL, "'%s' is not a kernel", name);
        LLVMAddTargetDependentFunctionAttr(function, INSTANCE_ATTRIBUTE, name);
        LLVMReplaceAllUsesWith(variable, LLVMGetPoison(LLVMTypeOf(variable)));
        LLVMDeleteGlobal(variable);
    }
    /* Clang would keep a static variable to the module, but the host and the program's other
     * modules must find it. */
    FOR_EACH_GLOBAL (global, unit->module) {
        unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(global));
        if (!LLVMIsDeclaration(global) && (space == SPACE_GLOBAL || space == SPACE_CONSTANT))
            LLVMSetExternallyInitialized(global, !LLVMIsGlobalConstant(global));
    }
    return true;
}

static const char *node_string(struct unit *unit, LLVMValueRef node, unsigned index)
{
    LLVMValueRef operand = ir_node_operand(unit, node, index);
    unsigned length = 0;
    const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
    return length ? arena_copy(&unit->arena, text, length) : NULL;
}

/* Anonymous namespaces are left out, as in the source. */
static const char *qualify(struct unit *unit, LLVMValueRef scope, const char *name)
{
    for (; scope; scope = ir_node_operand(unit, scope, OPERAND_SCOPE)) {
        LLVMMetadataKind kind = LLVMGetMetadataKind(LLVMValueAsMetadata(scope));
        if (kind == LLVMDIFileMetadataKind || kind == LLVMDICompileUnitMetadataKind)
            break;
        const char *outer = node_string(unit, scope, OPERAND_NAME);
        if (outer)
            name = arena_format(&unit->arena, "%s::%s", outer, name);
    }
    return name;
}

/* Clang writes an unsigned argument as 256U, where people write 256. */
static const char *without_suffixes(struct unit *unit, const char *name)
{
    char *plain = arena_allocate(&unit->arena, strlen(name) + 1, 1);
    for (char *out = plain; *name;) {
        size_t digits = strspn(name, "0123456789"), length = 1;
        while (isalnum((unsigned char)*name) + (*name == '_') &&
               (isalnum((unsigned char)name[length]) || name[length] == '_'))
            length++;
        out = mempcpy(out, name, digits ? digits : length);
        name += length;
    }
    return plain;
}

static const char *kernel_name(struct unit *unit, LLVMValueRef function)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    if (!subprogram)
        return arena_format(&unit->arena, "%s", ir_name(function));
    LLVMValueRef node = LLVMMetadataAsValue(unit->context, subprogram);
    return without_suffixes(unit, qualify(unit, ir_node_operand(unit, node, OPERAND_SCOPE),
                                          node_string(unit, node, OPERAND_NAME)));
}

static void name_variable(struct unit *unit, struct variable_info *variable)
{
    size_t count;
    LLVMValueMetadataEntry *entries =
        LLVMGlobalCopyAllMetadata(LLVMGetNamedGlobal(unit->module, variable->symbol), &count);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) != ir_metadata_kind(unit, "dbg"))
            continue;
        LLVMValueRef node = LLVMMetadataAsValue(
            unit->context, LLVMDIGlobalVariableExpressionGetVariable(
                               LLVMValueMetadataEntriesGetMetadata(entries, i)));
        const char *name = node_string(unit, node, OPERAND_NAME - 1);
        if (name)
            variable->name = qualify(unit, ir_node_operand(unit, node, OPERAND_SCOPE - 1), name);
    }
    LLVMDisposeValueMetadataEntries(entries);
}

static const char *with_parameters(struct unit *unit, const struct kernel_info *kernel)
{
    const char *list = "";
    for (size_t i = 0; i < kernel->parameter_count; i++)
        list = arena_format(&unit->arena, "%s%s%s", list, i ? ", " : "",
                            kernel->parameters[i].type_name);
    return arena_format(&unit->arena, "%s(%s)", kernel->name, list);
}

/* Overloads are told apart by their parameters: "fill(float*, int)". */
static void separate_overloads(struct unit *unit)
{
    for (size_t i = 0; i < unit->kernel_count; i++) {
        struct kernel_info *first = &unit->kernels[i].info;
        bool is_overloaded = false;
        for (size_t j = i + 1; j < unit->kernel_count; j++) {
            struct kernel_info *other = &unit->kernels[j].info;
            if (strcmp(first->name, other->name) == 0) {
                other->name = with_parameters(unit, other);
                is_overloaded = true;
            }
        }
        if (is_overloaded)
            first->name = with_parameters(unit, first);
    }
}

/* The program's first build has the other kernels already. */
static bool keep_only_instances(struct unit *unit)
{
    size_t kept = 0;
    for (size_t i = 0; i < unit->kernel_count; i++) {
        struct kernel kernel = unit->kernels[i];
        LLVMAttributeRef asked = LLVMGetStringAttributeAtIndex(
            kernel_function(unit, &kernel), LLVMAttributeFunctionIndex, INSTANCE_ATTRIBUTE,
            strlen(INSTANCE_ATTRIBUTE));
        if (!asked)
            continue;
        unsigned length;
        const char *name = LLVMGetStringAttributeValue(asked, &length);
        kernel.info.name = arena_copy(&unit->arena, name, length);
        unit->kernels[kept++] = kernel;
    }
    unit->kernel_count = kept;
    return kept || unit_fail(unit, COMPILE_ERROR, NULL, "'%s' is not a kernel",
                             unit->request->instantiations[0]);
}

bool cuda_name_symbols(struct unit *unit)
{
    if (unit->language != LANGUAGE_CUDA)
        return true;
    for (size_t i = 0; i < unit->reply.variable_count; i++)
        name_variable(unit, &unit->reply.variables[i]);
    if (unit->request->instantiation_count)
        return keep_only_instances(unit);
    for (size_t i = 0; i < unit->kernel_count; i++)
        unit->kernels[i].info.name = kernel_name(unit, kernel_function(unit, &unit->kernels[i]));
    separate_overloads(unit);
    return true;
}
