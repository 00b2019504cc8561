#include "compiler/foreign/foreign.h"

#include "common/cpu_services.h"
#include "compiler/ir/ir.h"
#include "compiler/tool.h"

#include <accel_firmware.h>
#include <string.h>

/* The public records are the cpu's own, with what only the cpu uses left unnamed. */
#define SAME(type, member, own_type, own_member)                                                   \
    _Static_assert(offsetof(type, member) == offsetof(struct own_type, own_member), #member)
SAME(accel_grid, items, cpu_launch, global_size);
SAME(accel_grid, offset, cpu_launch, global_offset);
SAME(accel_grid, groups, cpu_launch, group_count);
SAME(accel_grid, group, cpu_launch, group_size);
SAME(accel_grid, dims, cpu_launch, dims);
SAME(accel_worker, arguments, cpu_worker, arguments);
SAME(accel_worker, local, cpu_worker, local);
SAME(accel_worker, services, cpu_worker, services);
SAME(accel_item, grid, cpu_item, launch);
SAME(accel_item, worker, cpu_item, worker);
SAME(accel_item, group_id, cpu_item, group_id);
SAME(accel_item, local_id, cpu_item, local_id);
SAME(accel_item, stack_limit, cpu_item, stack_limit);
SAME(accel_services, print, cpu_services, print);
SAME(accel_services, fault, cpu_services, fault);
SAME(accel_services, barrier, cpu_services, barrier);
SAME(accel_services, converge, cpu_services, converge);
SAME(accel_services, poll, cpu_services, poll);
SAME(accel_services, leave, cpu_services, leave);
_Static_assert((int)ACCEL_FIRMWARE_ALIGNMENT == (int)CPU_ALIGNMENT, "alignment");

/* Buffers are shared with the host, so their contents must be laid out as the source has them. */
static bool lays_out_alike(struct unit *unit, LLVMTargetDataRef layout)
{
    LLVMTypeRef byte = ir_integer_type(unit, 8), wide = ir_integer_type(unit, 64);
    LLVMTypeRef types[] = {ir_integer_type(unit, 32),
                           wide,
                           LLVMDoubleTypeInContext(unit->context),
                           LLVMVectorType(byte, 8),
                           LLVMVectorType(byte, 16),
                           LLVMVectorType(wide, 16)};
    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (LLVMABIAlignmentOfType(layout, types[i]) != LLVMABISizeOfType(layout, types[i]))
            return false;
    return LLVMByteOrder(layout) == LLVMLittleEndian && LLVMPointerSize(layout) >= 4;
}

bool foreign_retarget(struct unit *unit)
{
    const char *triple = unit->target.triple;
    /* Constant addresses become byte offsets, which mean the same in any layout. */
    if (!unit_run_passes(unit, "function(instcombine<no-verify-fixpoint>)"))
        return false;
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMTargetRef target;
    char *error;
    if (LLVMGetTargetFromTriple(triple, &target, &error))
        return unit_fail(unit, COMPILE_UNSUPPORTED, NULL, "%s", error);
    if (!unit_set_machine(unit, triple, unit->cpu.name, unit->cpu.features))
        return false;
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(unit->machine);
    if (!lays_out_alike(unit, layout))
        return unit_fail(unit, COMPILE_UNSUPPORTED, NULL,
                         "%s must be little-endian, have pointers of 32 bits or more, and align "
                         "each number and vector to its size",
                         triple);
    if (LLVMPointerSize(layout) < sizeof(uint64_t) && !foreign_pad_pointers(unit))
        return false;
    LLVMSetTarget(unit->module, triple);
    LLVMSetModuleDataLayout(unit->module, layout);
    return true;
}

bool foreign_link(struct unit *unit)
{
    if (!unit->target.linker_count)
        return true;
    struct memory_file input = memory_file_create(unit, unit->reply.code);
    struct memory_file output = memory_file_create(unit, (struct bytes){0});
    /* The object comes before the plug-in's arguments, so that their archives can serve it. */
    const char *first[] = {unit->target.linker[0], "-o", output.path, input.path};
    struct string_list command = {0};
    for (size_t i = 0; i < ARRAY_LEN(first); i++)
        unit_push_string(unit, &command, first[i]);
    for (size_t i = 1; i < unit->target.linker_count; i++)
        unit_push_string(unit, &command, unit->target.linker[i]);
    if (!tool_run(unit, command, COMPILE_UNSUPPORTED, NULL))
        return false;
    unit->reply.code = memory_file_read(unit, output);
    return true;
}
