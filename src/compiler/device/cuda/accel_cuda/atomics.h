/* Atomic functions. All are relaxed. The _block forms are the plain ones, which is stronger. */
#pragma once

#ifdef __ACCEL_CPU__
#define __ACCEL_SYSTEM_ATOMIC(name, instruction, operands, ...) return name(__address, __VA_ARGS__)
#else
#define __ACCEL_SYSTEM_ATOMIC(name, instruction, operands, ...)                                    \
    decltype(__value) __old;                                                                       \
    asm volatile("atom.sys." instruction ";" : operands : "memory");                               \
    return __old
#endif

// clang-format off
#define __ACCEL_ONE_OPERAND(kind) "=" kind(__old) : "l"(__address), kind(__value)
#define __ACCEL_TWO_OPERANDS(kind) "=" kind(__old) : "l"(__address), kind(__expected), kind(__value)

#define __ACCEL_ATOMIC(name, Type, formula, instruction, kind)                                     \
    __ACCEL_DEVICE Type name(Type *__address, Type __value) { return formula; }                    \
    __ACCEL_DEVICE Type name##_block(Type *__address, Type __value) { return formula; }            \
    __ACCEL_DEVICE Type name##_system(Type *__address, Type __value)                               \
    {                                                                                              \
        __ACCEL_SYSTEM_ATOMIC(name, instruction " %0, [%1], %2", __ACCEL_ONE_OPERAND(kind), __value); \
    }

#define __ACCEL_FETCH(name, Type, operation, ptx, kind)                                            \
    __ACCEL_ATOMIC(name, Type, __atomic_fetch_##operation(__address, __value, __ATOMIC_RELAXED),   \
                   #operation "." ptx, kind)

#define __ACCEL_COMPARE_AND_SWAP(Type, bits, kind)                                                 \
    __ACCEL_DEVICE Type atomicCAS(Type *__address, Type __expected, Type __value)                  \
    {                                                                                              \
        __atomic_compare_exchange_n(__address, &__expected, __value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
        return __expected;                                                                         \
    }                                                                                              \
    __ACCEL_DEVICE Type atomicCAS_block(Type *__address, Type __expected, Type __value)            \
    {                                                                                              \
        return atomicCAS(__address, __expected, __value);                                          \
    }                                                                                              \
    __ACCEL_DEVICE Type atomicCAS_system(Type *__address, Type __expected, Type __value)           \
    {                                                                                              \
        __ACCEL_SYSTEM_ATOMIC(atomicCAS, "cas.b" bits " %0, [%1], %2, %3", __ACCEL_TWO_OPERANDS(kind), __expected, __value); \
    }

#define __ACCEL_INTEGER_ATOMICS(Type, sign, bits, kind)                                            \
    __ACCEL_FETCH(atomicAdd, Type, add, "u" bits, kind)                                            \
    __ACCEL_FETCH(atomicMin, Type, min, sign bits, kind)                                           \
    __ACCEL_FETCH(atomicMax, Type, max, sign bits, kind)                                           \
    __ACCEL_FETCH(atomicAnd, Type, and, "b" bits, kind)                                            \
    __ACCEL_FETCH(atomicOr, Type, or, "b" bits, kind)                                              \
    __ACCEL_FETCH(atomicXor, Type, xor, "b" bits, kind)                                            \
    __ACCEL_ATOMIC(atomicExch, Type, __atomic_exchange_n(__address, __value, __ATOMIC_RELAXED), "exch.b" bits, kind) \
    __ACCEL_COMPARE_AND_SWAP(Type, bits, kind)

#define __ACCEL_SUBTRACT(Type, scope)                                                              \
    __ACCEL_DEVICE Type atomicSub##scope(Type *__address, Type __value) { return atomicAdd##scope(__address, 0u - __value); }

__ACCEL_INTEGER_ATOMICS(int, "s", "32", "r")
__ACCEL_INTEGER_ATOMICS(unsigned, "u", "32", "r")
__ACCEL_INTEGER_ATOMICS(long long, "s", "64", "l")
__ACCEL_INTEGER_ATOMICS(unsigned long long, "u", "64", "l")
__ACCEL_COMPARE_AND_SWAP(unsigned short, "16", "h")
__ACCEL_SUBTRACT(int, )      __ACCEL_SUBTRACT(int, _block)      __ACCEL_SUBTRACT(int, _system)
__ACCEL_SUBTRACT(unsigned, ) __ACCEL_SUBTRACT(unsigned, _block) __ACCEL_SUBTRACT(unsigned, _system)
__ACCEL_ATOMIC(atomicInc, unsigned, __nvvm_atom_inc_gen_ui(__address, __value), "inc.u32", "r")
__ACCEL_ATOMIC(atomicDec, unsigned, __nvvm_atom_dec_gen_ui(__address, __value), "dec.u32", "r")
__ACCEL_FETCH(atomicAdd, float, add, "f32", "f")
__ACCEL_FETCH(atomicAdd, double, add, "f64", "d")
__ACCEL_ATOMIC(atomicExch, float, __accel_bits<float>(atomicExch((int *)__address, __accel_bits<int>(__value))), "exch.b32", "f")
// clang-format on

/* Each element is added atomically, but not the vector as a whole. */
__ACCEL_DEVICE float2 atomicAdd(float2 *__address, float2 __value)
{
    return {atomicAdd(&__address->x, __value.x), atomicAdd(&__address->y, __value.y)};
}

__ACCEL_DEVICE float4 atomicAdd(float4 *__address, float4 __value)
{
    return {atomicAdd(&__address->x, __value.x), atomicAdd(&__address->y, __value.y),
            atomicAdd(&__address->z, __value.z), atomicAdd(&__address->w, __value.w)};
}
