/* Finds the global id and size in a CUDA kernel's arithmetic.
 *
 * `blockIdx.x * blockDim.x + threadIdx.x` is the global id and `gridDim.x * blockDim.x` the global
 * size. A kernel that uses no more than those cannot observe its blocks, so it may be padded and
 * tiled freely. Each sum is read as a list of products, which finds the two in any order, among
 * other terms, and under a common factor. That is exact in wrapping arithmetic of any one width. */
#include "compiler/cuda/cuda.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/primitives.h"

/* These bound the work done for one instruction. */
enum { MAX_FACTORS = 6, MAX_TERMS = 12 };

struct product {
    LLVMValueRef factors[MAX_FACTORS];
    unsigned count;
    bool negated;
};

struct sum {
    struct product terms[MAX_TERMS];
    unsigned count;
};

/* Whether `value` is a query's result. Ids and sizes of blocks fit in 31 bits, so casts between
 * types of 32 bits or more keep them. */
static bool is_query(LLVMValueRef value, enum primitive query, unsigned dimension)
{
    for (;;) {
        LLVMOpcode opcode = ir_opcode(value);
        if (opcode != LLVMTrunc && opcode != LLVMZExt && opcode != LLVMSExt)
            return primitive_of(value) == query && primitive_dimension(value) == dimension;
        if (LLVMGetIntTypeWidth(LLVMTypeOf(value)) < 32)
            return false;
        value = LLVMGetOperand(value, 0);
    }
}

static bool is_mul24(LLVMValueRef value)
{
    LLVMValueRef callee = ir_callee(value);
    return callee && ir_name_starts(callee, "llvm.nvvm.mul24.");
}

/* Old code multiplies by blockDim with __mul24, and means the whole product. */
static bool is_product(LLVMValueRef value)
{
    if (!is_mul24(value))
        return ir_opcode(value) == LLVMMul;
    for (unsigned dimension = 0; dimension < 3; dimension++) {
        for (unsigned side = 0; side < 2; side++) {
            LLVMValueRef other = LLVMGetOperand(value, 1 - side);
            if (is_query(LLVMGetOperand(value, side), PRIMITIVE_GROUP_SIZE, dimension) &&
                (is_query(other, PRIMITIVE_GROUP_ID, dimension) ||
                 is_query(other, PRIMITIVE_GROUP_COUNT, dimension)))
                return true;
        }
    }
    return false;
}

static struct product read_product(LLVMValueRef value, bool negated)
{
    struct product product = {.factors = {value}, .count = 1, .negated = negated};
    for (unsigned i = 0; i < product.count && product.count < MAX_FACTORS;) {
        LLVMValueRef factor = product.factors[i];
        if (!is_product(factor)) {
            i++;
            continue;
        }
        product.factors[i] = LLVMGetOperand(factor, 0);
        product.factors[product.count++] = LLVMGetOperand(factor, 1);
    }
    return product;
}

static bool is_sum(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMAdd || ir_opcode(value) == LLVMSub;
}

/* Breadth first, so that a long sum's newest terms are the ones that fit. */
static struct sum read_sum(LLVMValueRef value)
{
    struct sum sum = {.terms = {{.factors = {value}}}, .count = 1};
    for (bool grew = true; grew;) {
        grew = false;
        for (unsigned i = 0, end = sum.count; i < end && sum.count < MAX_TERMS; i++) {
            LLVMValueRef term = sum.terms[i].factors[0];
            if (!is_sum(term))
                continue;
            sum.terms[i].factors[0] = LLVMGetOperand(term, 0);
            sum.terms[sum.count].factors[0] = LLVMGetOperand(term, 1);
            sum.terms[sum.count++].negated = sum.terms[i].negated != (ir_opcode(term) == LLVMSub);
            grew = true;
        }
    }
    for (unsigned i = 0; i < sum.count; i++)
        sum.terms[i] = read_product(sum.terms[i].factors[0], sum.terms[i].negated);
    return sum;
}

static bool take_query(struct product *product, enum primitive query, unsigned dimension)
{
    for (unsigned i = 0; i < product->count; i++) {
        if (is_query(product->factors[i], query, dimension)) {
            product->factors[i] = product->factors[--product->count];
            return true;
        }
    }
    return false;
}

static bool same_product(struct product left, const struct product *right)
{
    if (left.count != right->count || left.negated != right->negated)
        return false;
    for (unsigned i = 0; i < right->count; i++) {
        unsigned match = 0;
        while (match < left.count && left.factors[match] != right->factors[i])
            match++;
        if (match == left.count)
            return false;
        left.factors[match] = left.factors[--left.count];
    }
    return true;
}

static void add_query(struct unit *unit, struct product *product, LLVMValueRef at,
                      enum primitive query, unsigned dimension)
{
    LLVMBuilderRef builder = ir_before(unit, at);
    LLVMValueRef wide = primitive_build(unit, query, dimension);
    product->factors[product->count++] =
        LLVMBuildIntCast2(builder, wide, LLVMTypeOf(at), false, "");
}

static LLVMValueRef build_product(struct unit *unit, const struct product *product)
{
    LLVMValueRef result = product->factors[0];
    for (unsigned i = 1; i < product->count; i++)
        result = LLVMBuildMul(unit->builder, result, product->factors[i], "");
    return result;
}

static LLVMValueRef build_sum(struct unit *unit, const struct sum *sum)
{
    LLVMValueRef result = build_product(unit, &sum->terms[0]);
    if (sum->terms[0].negated)
        result = LLVMBuildNeg(unit->builder, result, "");
    for (unsigned i = 1; i < sum->count; i++)
        result = LLVMBuildBinOp(unit->builder, sum->terms[i].negated ? LLVMSub : LLVMAdd, result,
                                build_product(unit, &sum->terms[i]), "");
    return result;
}

/* Makes k * blockIdx * blockDim and k * threadIdx into k * global id. */
static bool fuse_terms(struct unit *unit, struct sum *sum, LLVMValueRef at, unsigned dimension)
{
    for (unsigned i = 0; i < sum->count; i++) {
        struct product block = sum->terms[i];
        if (!take_query(&block, PRIMITIVE_GROUP_ID, dimension) ||
            !take_query(&block, PRIMITIVE_GROUP_SIZE, dimension))
            continue;
        for (unsigned j = 0; j < sum->count; j++) {
            struct product thread = sum->terms[j];
            if (!take_query(&thread, PRIMITIVE_LOCAL_ID, dimension) ||
                !same_product(block, &thread))
                continue;
            add_query(unit, &block, at, PRIMITIVE_GLOBAL_ID, dimension);
            sum->terms[i] = block;
            sum->terms[j] = sum->terms[--sum->count];
            return true;
        }
    }
    return false;
}

static void fuse_global_id(struct unit *unit, LLVMValueRef instruction)
{
    struct sum sum = read_sum(instruction);
    bool changed = false;
    for (unsigned dimension = 0; dimension < 3; dimension++)
        changed |= fuse_terms(unit, &sum, instruction, dimension);
    if (changed)
        ir_replace(instruction, build_sum(unit, &sum));
}

static void fuse_global_size(struct unit *unit, LLVMValueRef instruction)
{
    struct product product = read_product(instruction, false);
    bool changed = false;
    for (unsigned dimension = 0; dimension < 3; dimension++) {
        struct product rest = product;
        if (take_query(&rest, PRIMITIVE_GROUP_COUNT, dimension) &&
            take_query(&rest, PRIMITIVE_GROUP_SIZE, dimension)) {
            add_query(unit, &rest, instruction, PRIMITIVE_GLOBAL_SIZE, dimension);
            product = rest;
            changed = true;
        }
    }
    if (changed)
        ir_replace(instruction, build_product(unit, &product));
}

static void expand_mul24(struct unit *unit, LLVMValueRef call)
{
    LLVMBuilderRef builder = ir_before(unit, call);
    bool is_signed = ir_name_starts(ir_callee(call), "llvm.nvvm.mul24.i");
    LLVMValueRef sides[2];
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef raised = LLVMBuildShl(builder, LLVMGetOperand(call, i), ir_int32(unit, 8), "");
        sides[i] =
            LLVMBuildBinOp(builder, is_signed ? LLVMAShr : LLVMLShr, raised, ir_int32(unit, 8), "");
    }
    ir_replace(call, LLVMBuildMul(builder, sides[0], sides[1], ""));
}

static void rewrite_each(struct unit *unit, bool (*wanted)(LLVMValueRef),
                         void (*rewrite)(struct unit *, LLVMValueRef))
{
    FOR_EACH_FUNCTION (function, unit->module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            if (LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMIntegerTypeKind &&
                wanted(instruction))
                rewrite(unit, instruction);
        }
    }
}

bool cuda_fuse_indices(struct unit *unit)
{
    if (unit->language != LANGUAGE_CUDA)
        return true;
    /* Factors are compared by identity, and a dim3 that was passed around must be taken apart. */
    if (!unit_run_passes(unit, "function(early-cse)"))
        return false;
    rewrite_each(unit, is_sum, fuse_global_id);
    rewrite_each(unit, is_product, fuse_global_size);
    rewrite_each(unit, is_mul24, expand_mul24);
    return unit_run_passes(unit, "function(dce)");
}
