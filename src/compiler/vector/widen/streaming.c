/* Technique: write whole cache lines of a large output without reading them first.
 *
 * Legal for aligned addresses, given the fence that ends the kernel's entry. It pays only if the
 * kernel never reads the buffer, and the launch is too large for the cache. */
#include "compiler/vector/item.h"
#include "compiler/vector/widen/access.h"

static bool is_output_only(const struct access *access)
{
    const struct kernel_info *info = &access->wave->kernel->info;
    LLVMValueRef object = ir_underlying_object(access->pointer);
    for (size_t i = 0; i < info->parameter_count; i++)
        if (object == LLVMGetParam(ir_function_of(access->source), ITEM_ARGUMENTS + i))
            return info->parameters[i].kind == PARAMETER_BUFFER && !info->parameters[i].is_read;
    return false;
}

static bool may_stream(const struct access *access, LLVMValueRef value)
{
    struct unit *unit = access->wave->unit;
    return mask_is_full(access->mask) && !unit->facts.overlap &&
           size_of_type(unit, LLVMTypeOf(value)) % CACHE_LINE == 0 && is_output_only(access);
}

static LLVMValueRef should_not_stream(const struct access *access, const LLVMValueRef *addresses,
                                      unsigned count)
{
    struct unit *unit = access->wave->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef bits = ir_int64(unit, 0);
    for (unsigned i = 0; i < count; i++)
        bits = LLVMBuildOr(builder, bits,
                           LLVMBuildPtrToInt(builder, addresses[i], LLVMTypeOf(bits), ""), "");
    bits = LLVMBuildAnd(builder, bits, ir_int64(unit, CACHE_LINE - 1), "");
    LLVMValueRef streaming = LLVMGetParam(access->wave->function, ITEM_STREAMING);
    return LLVMBuildOr(builder, build_compare_constant(unit, LLVMIntNE, bits, 0),
                       build_compare_constant(unit, LLVMIntEQ, streaming, 0), "");
}

static void store_all(const struct access *access, const LLVMValueRef *values,
                      const LLVMValueRef *addresses, unsigned count, bool streamed)
{
    struct unit *unit = access->wave->unit;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef store =
            build_store(unit, values[i], addresses[i], streamed ? CACHE_LINE : access->alignment);
        copy_scopes(unit, store, access->source);
        if (!streamed)
            continue;
        LLVMMetadataRef one = LLVMValueAsMetadata(ir_int32(unit, 1));
        LLVMSetMetadata(
            store, ir_metadata_kind(unit, "nontemporal"),
            LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, &one, 1)));
        /* Or LLVM would merge the two arms, and drop the hint. */
        LLVMSetVolatile(store, true);
    }
}

void store_whole(const struct access *access, const LLVMValueRef *values,
                 const LLVMValueRef *addresses, unsigned count)
{
    struct unit *unit = access->wave->unit;
    if (!may_stream(access, values[0])) {
        store_all(access, values, addresses, count, false);
        return;
    }
    struct choice choice = choice_begin(unit, should_not_stream(access, addresses, count));
    store_all(access, values, addresses, count, false);
    choice_else(unit, &choice, NULL);
    store_all(access, values, addresses, count, true);
    choice_end(unit, &choice, NULL);
}
