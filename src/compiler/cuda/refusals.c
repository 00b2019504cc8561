/* Refuses the kernels that use a feature which the target lacks, and keeps the others. */
#include "compiler/cuda/cuda.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/primitives.h"
#include "compiler/map.h"

#include <string.h>

/* The headers mark these features with calls. */
static const struct {
    const char *callee;
    const char *feature;
    bool needs_nvrtc; /* on a GPU; otherwise it is refused there too */
} markers[] = {
    {"__accel_refuse_texture", "textures and surfaces are", true},
    {"llvm.nvvm.texsurf.", "textures and surfaces are", true},
    {"__accel_refuse_grid_sync", "grid-wide synchronization is", false},
    {"__accel_refuse_malloc", "malloc and new in device code are", false},
    {"__accel_refuse_launch", "dynamic parallelism (a launch from device code) is", false},
};

struct refusal {
    LLVMValueRef call;
    const char *feature; /* with its verb */
    bool needs_nvrtc;
};

/* Assembly with no instruction and no operand is only a barrier to the optimizer. */
static bool is_ptx(LLVMValueRef call)
{
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
    return strspn(text, " \t\r\n") < length || LLVMGetNumArgOperands(call) ||
           LLVMGetTypeKind(LLVMTypeOf(call)) != LLVMVoidTypeKind;
}

static struct refusal refusal_of(struct unit *unit, LLVMValueRef call)
{
    if (!LLVMIsACallInst(call))
        return (struct refusal){0};
    LLVMValueRef callee = LLVMGetCalledValue(call);
    for (size_t i = 0; i < ARRAY_LEN(markers); i++) {
        if (LLVMIsAFunction(callee) && ir_name_starts(callee, markers[i].callee))
            return (struct refusal){call, markers[i].feature, markers[i].needs_nvrtc};
    }
    if (unit->target.kind != TARGET_CPU)
        return (struct refusal){0};
    if (LLVMIsAInlineAsm(callee) && is_ptx(call))
        return (struct refusal){call, "inline PTX is", false};
    if (LLVMIsAFunction(callee) && ir_name_starts(callee, "llvm.nvvm.") && !primitive_of(callee))
        return (struct refusal){
            call, arena_format(&unit->arena, "the GPU instruction %s is", ir_name(callee) + 10),
            false};
    return (struct refusal){0};
}

static void push_operands(struct unit *unit, struct value_list *pending, struct map *seen,
                          LLVMValueRef user)
{
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        LLVMValueRef operand = LLVMGetOperand(user, (unsigned)i);
        if (operand && LLVMIsAConstant(operand) && !LLVMIsAConstantInt(operand) &&
            map_add(seen, operand))
            ARENA_PUSH(&unit->arena, pending->items, pending->count, operand);
    }
}

/* Looks in all that a kernel can reach, through tables of functions too. */
static struct refusal find_refusal(struct unit *unit, LLVMValueRef kernel)
{
    struct map seen = {.arena = &unit->arena};
    struct value_list pending = {0};
    ARENA_PUSH(&unit->arena, pending.items, pending.count, kernel);
    while (pending.count) {
        LLVMValueRef value = pending.items[--pending.count];
        if (!LLVMIsAFunction(value)) {
            push_operands(unit, &pending, &seen, value);
            continue;
        }
        FOR_EACH_INSTRUCTION (instruction, value) {
            struct refusal refusal = refusal_of(unit, instruction);
            if (refusal.call)
                return refusal;
            push_operands(unit, &pending, &seen, instruction);
        }
    }
    return (struct refusal){0};
}

/* What is left cannot be reached, but a table of functions may keep it in the module. */
static void erase_refused_calls(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            if (!refusal_of(unit, instruction).call)
                continue;
            if (LLVMGetFirstUse(instruction))
                LLVMReplaceAllUsesWith(instruction, LLVMGetPoison(LLVMTypeOf(instruction)));
            LLVMInstructionEraseFromParent(instruction);
        }
    }
}

/* A template that the file never instantiates may yet give a kernel that runs. */
static bool may_have_more_kernels(const struct unit *unit)
{
    const struct compile_request *request = unit->request;
    return !request->instantiation_count &&
           memmem(request->source.data, request->source.size, "template", strlen("template"));
}

bool cuda_refuse_features(struct unit *unit)
{
    if (unit->language != LANGUAGE_CUDA)
        return true;
    size_t refused = 0;
    for (size_t i = 0; i < unit->kernel_count; i++) {
        struct kernel *kernel = &unit->kernels[i];
        LLVMValueRef function = kernel_function(unit, kernel);
        struct refusal refusal = function ? find_refusal(unit, function) : (struct refusal){0};
        if (!refusal.call)
            continue;
        bool on_cpu = unit->target.kind == TARGET_CPU;
        if (refusal.needs_nvrtc && !on_cpu)
            return unit_fail(unit, COMPILE_NEEDS_NVRTC, refusal.call, "%s built only by NVRTC",
                             refusal.feature);
        struct source_place place = unit_place(unit, refusal.call);
        kernel->info.refusal =
            arena_format(&unit->arena, "%s:%u: %s not supported%s", place.file, place.line,
                         refusal.feature, on_cpu ? " on the cpu" : "");
        unit_log(unit, "%s, so kernel '%s' is left out\n", kernel->info.refusal, kernel->info.name);
        LLVMReplaceAllUsesWith(function, LLVMConstNull(LLVMTypeOf(function)));
        LLVMDeleteFunction(function);
        refused++;
    }
    if (refused && refused == unit->kernel_count && !may_have_more_kernels(unit))
        return unit_fail(unit, COMPILE_UNSUPPORTED, NULL, "no kernel is left");
    erase_refused_calls(unit);
    return !refused || unit_run_passes(unit, "globaldce");
}
