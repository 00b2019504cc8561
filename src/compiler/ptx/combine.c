/* Atomics combined per block. A few long-lived blocks run the whole range. Each accumulates the
 * start of a buffer in local memory, and adds that to the buffer once, when it ends.
 *
 * This is legal if nothing in the kernel can see that an update is late: the buffer is touched only
 * by one 32-bit integer operation whose result is ignored, it overlaps no other, every other access
 * has a known target, and there is no fence. The kernel must not observe its groups. */
#include "compiler/ptx/ptx.h"

#include "compiler/ir/primitives.h"
#include "compiler/ir/reduction.h"

enum { CELLS = 4096 }; /* for all windows together */

static bool is_transparent(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        struct memory_access access = ir_memory_access(instruction);
        if (access.is_opaque || (access.read && ptx_is_wild(access.read)) ||
            (access.written && ptx_is_wild(access.written)))
            return false;
    }
    return true;
}

static struct value_list atomics_of(struct unit *unit, const struct kernel *kernel,
                                    LLVMValueRef function, unsigned parameter)
{
    if (kernel->info.parameters[parameter].kind != PARAMETER_BUFFER)
        return (struct value_list){0};
    struct value_list atomics = reduction_atomics(unit, LLVMGetParam(function, parameter));
    return atomics.count && LLVMTypeOf(atomics.items[0]) == ir_integer_type(unit, 32)
               ? atomics
               : (struct value_list){0};
}

static unsigned count_windows(struct unit *unit, const struct kernel *kernel, LLVMValueRef function)
{
    unsigned count = 0;
    for (unsigned i = 0; i < kernel->info.parameter_count && count < MAX_WINDOWS; i++)
        count += atomics_of(unit, kernel, function, i).count != 0;
    return count;
}

bool combine_applies(struct unit *unit, const struct body *body)
{
    return !unit->facts.overlap && !body->has_fence && !body->kernel->info.observes_groups &&
           count_windows(unit, body->kernel, body->function) && is_transparent(body->function);
}

static uint32_t identity_of(LLVMAtomicRMWBinOp operation)
{
    switch (operation) {
    case LLVMAtomicRMWBinOpAnd:
    case LLVMAtomicRMWBinOpUMin: return UINT32_MAX;
    case LLVMAtomicRMWBinOpMin: return INT32_MAX;
    case LLVMAtomicRMWBinOpMax: return (uint32_t)INT32_MIN;
    default: return 0;
    }
}

static LLVMValueRef cell_count(struct unit *unit, const struct window *window)
{
    return ir_integer(ptx_position_type(unit),
                      LLVMGetArrayLength2(LLVMGlobalGetValueType(window->cells)));
}

static void redirect(struct unit *unit, const struct window *window, LLVMValueRef buffer,
                     LLVMValueRef atomic)
{
    LLVMBuilderRef builder = ir_before(unit, atomic);
    LLVMTypeRef byte = ir_integer_type(unit, 8);
    LLVMValueRef address = LLVMGetOperand(atomic, 0), value = LLVMGetOperand(atomic, 1);
    LLVMValueRef offset = LLVMBuildPtrDiff2(
        builder, byte, LLVMBuildPointerCast(builder, address, LLVMTypeOf(buffer), ""), buffer, "");
    uint64_t size = LLVMABISizeOfType(unit_layout(unit), LLVMGlobalGetValueType(window->cells));
    LLVMValueRef inside = LLVMBuildICmp(builder, LLVMIntULT, offset, ir_int64(unit, size), "");
    LLVMValueRef outside = LLVMBuildNot(builder, inside, "");

    for (int local = 1; local >= 0; local--) {
        ir_branch_before(unit, atomic, local ? inside : outside);
        LLVMValueRef target =
            local ? LLVMBuildInBoundsGEP2(builder, byte, window->cells, &offset, 1, "") : address;
        LLVMBuildAtomicRMW(builder, LLVMGetAtomicRMWBinOp(atomic), target, value,
                           LLVMAtomicOrderingMonotonic, false);
        LLVMBuildBr(builder, LLVMGetInstructionParent(atomic));
    }
    LLVMInstructionEraseFromParent(atomic);
}

struct combination combine_atomics(struct unit *unit, const struct body *body,
                                   LLVMValueRef function)
{
    struct combination combination = {0};
    unsigned wanted = count_windows(unit, body->kernel, function);
    for (unsigned i = 0; combination.count < wanted; i++) {
        struct value_list atomics = atomics_of(unit, body->kernel, function, i);
        if (!atomics.count)
            continue;
        LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomics.items[0]);
        struct window *window = &combination.windows[combination.count++];
        *window = (struct window){
            .parameter = i,
            .operation = operation == LLVMAtomicRMWBinOpSub ? LLVMAtomicRMWBinOpAdd : operation,
            .identity = ir_int32(unit, identity_of(operation)),
            .cells =
                ptx_add_local(unit, LLVMArrayType2(ir_integer_type(unit, 32), CELLS / wanted), 4),
        };
        for (size_t a = 0; a < atomics.count; a++)
            redirect(unit, window, LLVMGetParam(function, i), atomics.items[a]);
    }
    return combination;
}

/* The threads of the block share the window's cells. With no `buffer` they clear them. */
static void sweep(struct unit *unit, const struct window *window, LLVMValueRef buffer)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef word = ir_integer_type(unit, 32);
    LLVMValueRef rank = ptx_register(unit, "tid", 2), threads = ptx_register(unit, "ntid", 2);
    for (unsigned d = 2; d-- > 0;) {
        LLVMValueRef size = ptx_register(unit, "ntid", d);
        rank = ptx_multiply_add(unit, rank, size, ptx_register(unit, "tid", d));
        threads = LLVMBuildMul(builder, threads, size, "");
    }

    struct counted_loop loop = loop_open(unit, rank);
    loop_while(unit, &loop,
               LLVMBuildICmp(builder, LLVMIntULT, loop.counter, cell_count(unit, window), ""));
    LLVMValueRef cell = LLVMBuildInBoundsGEP2(builder, word, window->cells, &loop.counter, 1, "");
    if (buffer) {
        /* An untouched cell may lie past the end of the buffer. */
        LLVMValueRef value = LLVMBuildLoad2(builder, word, cell, "");
        LLVMValueRef function = ir_function_of(value);
        LLVMBasicBlockRef touched = LLVMAppendBasicBlockInContext(unit->context, function, "");
        LLVMBasicBlockRef next = LLVMAppendBasicBlockInContext(unit->context, function, "");
        LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntNE, value, window->identity, ""),
                        touched, next);
        LLVMValueRef target =
            LLVMBuildGEP2(ir_at_end(unit, touched), word, buffer, &loop.counter, 1, "");
        LLVMBuildAtomicRMW(builder, window->operation, target, value, LLVMAtomicOrderingMonotonic,
                           false);
        LLVMBuildBr(builder, next);
        ir_at_end(unit, next);
    } else {
        LLVMBuildStore(builder, window->identity, cell);
    }
    loop_close(unit, &loop, threads);
}

void combine_clear(struct unit *unit, const struct combination *combination)
{
    for (unsigned i = 0; i < combination->count; i++)
        sweep(unit, &combination->windows[i], NULL);
    primitive_build(unit, PRIMITIVE_BARRIER, 0);
}

void combine_flush(struct unit *unit, const struct combination *combination,
                   LLVMValueRef *arguments)
{
    primitive_build(unit, PRIMITIVE_BARRIER, 0);
    for (unsigned i = 0; i < combination->count; i++)
        sweep(unit, &combination->windows[i], arguments[combination->windows[i].parameter]);
}
