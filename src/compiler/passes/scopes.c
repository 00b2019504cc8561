/* Tells LLVM which accesses of a kernel cannot touch the same bytes. Unlike `noalias`, a scope says
 * nothing about calls and fences, so no access moves across a barrier. */
#include "compiler/passes/passes.h"

#include "compiler/ir/ir.h"
#include "compiler/map.h"

#include <string.h>

/* A set of regions is one word. These three are made of many objects; the others of one. */
enum { REGION_PRIVATE, REGION_DYNAMIC_LOCAL, REGION_OTHER_GLOBAL, FIRST_OWN_REGION };
enum { MAX_REGIONS = 64 };

struct regions {
    struct unit *unit;
    const struct kernel *kernel;
    struct map of_object; /* to a set of regions */
    unsigned count;
    uint64_t buffers;
    uint64_t used;
};

static uint64_t bit(unsigned region)
{
    return UINT64_C(1) << region;
}

/* Objects past the last region share one, which only loses precision. */
static uint64_t own_region(struct regions *regions, unsigned shared)
{
    return bit(regions->count < MAX_REGIONS ? regions->count++ : shared);
}

static void add_parameters(struct regions *regions, LLVMValueRef function)
{
    const struct kernel_info *info = &regions->kernel->info;
    for (unsigned i = 0; i < info->parameter_count; i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        if (!ir_is_pointer(parameter))
            continue;
        uint64_t set = bit(REGION_PRIVATE);
        if (info->parameters[i].kind == PARAMETER_LOCAL) {
            set = own_region(regions, REGION_DYNAMIC_LOCAL);
        } else if (info->parameters[i].kind == PARAMETER_BUFFER) {
            set = regions->unit->facts.overlap ? bit(REGION_OTHER_GLOBAL)
                                               : own_region(regions, REGION_OTHER_GLOBAL);
            regions->buffers |= set;
        }
        map_put_number(&regions->of_object, parameter, set);
    }
}

/* 0 if the object could be anywhere, as a pointer that was loaded from memory could. */
static uint64_t regions_of_object(struct regions *regions, LLVMValueRef object)
{
    if (LLVMIsAAllocaInst(object))
        return bit(REGION_PRIVATE);
    if (!LLVMIsAGlobalVariable(object) || map_has(&regions->of_object, object))
        return map_get_number(&regions->of_object, object);

    uint64_t set = bit(REGION_OTHER_GLOBAL);
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(object)) == SPACE_LOCAL)
        set = LLVMIsDeclaration(object) ? bit(REGION_DYNAMIC_LOCAL)
                                        : own_region(regions, REGION_DYNAMIC_LOCAL);
    else if (LLVMIsExternallyInitialized(object))
        set |= regions->buffers; /* the host can pass a variable as a buffer */
    else if (LLVMIsGlobalConstant(object))
        set = bit(REGION_PRIVATE); /* no one writes it, and this region holds no buffer */
    map_put_number(&regions->of_object, object, set);
    return set;
}

static uint64_t regions_of_access(struct regions *regions, LLVMValueRef instruction)
{
    struct memory_access access = ir_memory_access(instruction);
    LLVMValueRef pointers[] = {access.read, access.written};
    uint64_t all = 0;
    if (LLVMIsACallInst(instruction) && !LLVMIsAMemIntrinsic(instruction))
        return 0;
    for (size_t i = 0; i < ARRAY_LEN(pointers); i++) {
        if (!pointers[i])
            continue;
        LLVMValueRef objects[IR_MAX_OBJECTS];
        unsigned count = ir_underlying_objects(pointers[i], objects);
        if (count == 0)
            return 0;
        for (unsigned j = 0; j < count; j++) {
            uint64_t set = regions_of_object(regions, objects[j]);
            if (!set)
                return 0;
            all |= set;
        }
    }
    return all;
}

static LLVMMetadataRef named_node(struct unit *unit, const char *name, LLVMMetadataRef domain)
{
    LLVMMetadataRef operands[] = {LLVMMDStringInContext2(unit->context, name, strlen(name)),
                                  domain};
    return LLVMMDNodeInContext2(unit->context, operands, domain ? 2 : 1);
}

static void attach(struct unit *unit, LLVMValueRef instruction, const char *kind,
                   const LLVMMetadataRef *scopes, uint64_t set)
{
    LLVMMetadataRef list[MAX_REGIONS];
    size_t count = 0;
    for (; set; set &= set - 1)
        list[count++] = scopes[__builtin_ctzll(set)];
    if (count)
        LLVMSetMetadata(
            instruction, ir_metadata_kind(unit, kind),
            LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, list, count)));
}

static void add_scopes(struct unit *unit, const struct kernel *kernel, LLVMValueRef function)
{
    struct regions regions = {unit, kernel, {.arena = &unit->arena}, .count = FIRST_OWN_REGION};
    struct map of_access = {.arena = &unit->arena};
    add_parameters(&regions, function);
    FOR_EACH_INSTRUCTION (instruction, function) {
        uint64_t set = regions_of_access(&regions, instruction);
        if (set)
            map_put_number(&of_access, instruction, set);
        regions.used |= set;
    }

    LLVMMetadataRef domain = named_node(unit, "objects", NULL);
    LLVMMetadataRef scopes[MAX_REGIONS];
    for (unsigned i = 0; i < regions.count; i++)
        scopes[i] = named_node(unit, arena_format(&unit->arena, "region %u", i), domain);
    FOR_EACH_INSTRUCTION (instruction, function) {
        uint64_t set = map_get_number(&of_access, instruction);
        if (!set)
            continue;
        attach(unit, instruction, "alias.scope", scopes, set);
        attach(unit, instruction, "noalias", scopes, regions.used & ~set);
    }
}

bool pass_alias_scopes(struct unit *unit)
{
    for (size_t i = 0; i < unit->kernel_count; i++) {
        LLVMValueRef function = kernel_function(unit, &unit->kernels[i]);
        if (function)
            add_scopes(unit, &unit->kernels[i], function);
    }
    return true;
}
