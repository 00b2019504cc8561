/* Integer intrinsics, and those that treat a word as two halves or four bytes. */
#pragma once

#ifdef __ACCEL_CPU__
#define __ACCEL_INSTRUCTION(builtin, formula) formula
#else
#define __ACCEL_INSTRUCTION(builtin, formula) builtin
#endif

// clang-format off
__ACCEL_DEVICE int __popc(unsigned __x) { return __builtin_popcount(__x); }
__ACCEL_DEVICE int __popcll(unsigned long long __x) { return __builtin_popcountll(__x); }
__ACCEL_DEVICE int __clz(int __x) { return __builtin_clzg((unsigned)__x, 32); }
__ACCEL_DEVICE int __clzll(long long __x) { return __builtin_clzg((unsigned long long)__x, 64); }
__ACCEL_DEVICE int __ffs(int __x) { return __builtin_ffs(__x); }
__ACCEL_DEVICE int __ffsll(long long __x) { return __builtin_ffsll(__x); }
__ACCEL_DEVICE unsigned __brev(unsigned __x) { return __builtin_bitreverse32(__x); }
__ACCEL_DEVICE unsigned long long __brevll(unsigned long long __x) { return __builtin_bitreverse64(__x); }
__ACCEL_DEVICE int __mulhi(int __x, int __y) { return __ACCEL_INSTRUCTION(__nvvm_mulhi_i(__x, __y), (long)__x * __y >> 32); }
__ACCEL_DEVICE unsigned __umulhi(unsigned __x, unsigned __y) { return __ACCEL_INSTRUCTION(__nvvm_mulhi_ui(__x, __y), (unsigned long)__x * __y >> 32); }
__ACCEL_DEVICE int __hadd(int __x, int __y) { return (__x & __y) + ((__x ^ __y) >> 1); }
__ACCEL_DEVICE int __rhadd(int __x, int __y) { return (__x | __y) - ((__x ^ __y) >> 1); }
__ACCEL_DEVICE unsigned __uhadd(unsigned __x, unsigned __y) { return (__x & __y) + ((__x ^ __y) >> 1); }
__ACCEL_DEVICE unsigned __urhadd(unsigned __x, unsigned __y) { return (__x | __y) - ((__x ^ __y) >> 1); }
__ACCEL_DEVICE unsigned __sad(int __x, int __y, unsigned __z) { return (unsigned)max(__x, __y) - min(__x, __y) + __z; }
__ACCEL_DEVICE unsigned __usad(unsigned __x, unsigned __y, unsigned __z) { return max(__x, __y) - min(__x, __y) + __z; }

/* These stay intrinsics until cuda/indices.c has looked for the global index in them. */
__ACCEL_DEVICE int __mul24(int __x, int __y) { return __nvvm_mul24_i(__x, __y); }
__ACCEL_DEVICE unsigned __umul24(unsigned __x, unsigned __y) { return __nvvm_mul24_ui(__x, __y); }

__ACCEL_DEVICE unsigned long __accel_join(unsigned __low, unsigned __high) { return (unsigned long)__high << 32 | __low; }
__ACCEL_DEVICE unsigned __funnelshift_l(unsigned __low, unsigned __high, unsigned __count) { return __high << (__count & 31) | __low >> 1 >> (~__count & 31); }
__ACCEL_DEVICE unsigned __funnelshift_r(unsigned __low, unsigned __high, unsigned __count) { return __low >> (__count & 31) | __high << 1 << (~__count & 31); }
__ACCEL_DEVICE unsigned __funnelshift_lc(unsigned __low, unsigned __high, unsigned __count) { return __count < 32 ? __funnelshift_l(__low, __high, __count) : __low; }
__ACCEL_DEVICE unsigned __funnelshift_rc(unsigned __low, unsigned __high, unsigned __count) { return __count < 32 ? __funnelshift_r(__low, __high, __count) : __high; }
// clang-format on

__ACCEL_DEVICE unsigned long long __umul64hi(unsigned long long __x, unsigned long long __y)
{
#ifdef __ACCEL_CPU__
    unsigned long __xl = (unsigned)__x, __xh = __x >> 32, __yl = (unsigned)__y, __yh = __y >> 32;
    unsigned long __middle = __xh * __yl + (__xl * __yl >> 32);
    return __xh * __yh + (__middle >> 32) + ((__xl * __yh + (unsigned)__middle) >> 32);
#else
    return __nvvm_mulhi_ull(__x, __y);
#endif
}

__ACCEL_DEVICE long long __mul64hi(long long __x, long long __y)
{
    return __ACCEL_INSTRUCTION(__nvvm_mulhi_ll(__x, __y),
                               __umul64hi(__x, __y) - (__x < 0 ? __y : 0) - (__y < 0 ? __x : 0));
}

__ACCEL_DEVICE unsigned __byte_perm(unsigned __x, unsigned __y, unsigned __selector)
{
#ifdef __ACCEL_CPU__
    unsigned __result = 0;
#pragma unroll
    for (int __i = 0; __i < 4; __i++) {
        unsigned __choice = __selector >> 4 * __i;
        __result |= ((__choice & 4 ? __y : __x) >> 8 * (__choice & 3) & 255) << 8 * __i;
    }
    return __result;
#else
    return __nvvm_prmt(__x, __y, __selector & 0x7777);
#endif
}

/* The position of the offset-th set bit, counting up or down from `base`. */
__ACCEL_DEVICE unsigned __fns(unsigned __mask, unsigned __base, int __offset)
{
    if (__offset == 0)
        return __mask >> __base & 1 ? __base : ~0u;
    __mask = __offset > 0 ? __mask >> __base : __brev(__mask) >> (31 - __base);
    for (unsigned __left = abs(__offset); __left > 1 && __mask; __left--)
        __mask &= __mask - 1;
    unsigned __distance = __ffs(__mask) - 1;
    return !__mask ? ~0u : __offset > 0 ? __base + __distance : __base - __distance;
}

template <class _Part> __ACCEL_DEVICE int __accel_part(unsigned __word, int __index)
{
    return (_Part)(__word >> 8 * sizeof(_Part) * __index);
}

/* Adds to `sum` the products of the parts of `x` with the bytes of `y`. */
template <class _Part, class _Byte>
__ACCEL_DEVICE unsigned __accel_dot(unsigned __x, unsigned __y, unsigned __sum)
{
#pragma unroll
    for (int __i = 0; __i < 4 / (int)sizeof(_Part); __i++)
        __sum += __accel_part<_Part>(__x, __i) * __accel_part<_Byte>(__y, __i);
    return __sum;
}

#ifdef __ACCEL_CPU__
#define __ACCEL_DOT_BODY(instruction, Part, Byte, shift)                                           \
    return __accel_dot<Part, Byte>(__x, (unsigned)__y >> shift, __sum)
#else
#define __ACCEL_DOT_BODY(instruction, Part, Byte, shift)                                           \
    asm(instruction " %0, %1, %2, %0;" : "+r"(__sum) : "r"(__x), "r"(__y));                        \
    return __sum
#endif

// clang-format off
#define __ACCEL_DOT(name, instruction, shift, Part, Vector)                                        \
    __ACCEL_DEVICE int name(int __x, int __y, int __sum) { __ACCEL_DOT_BODY(instruction ".s32.s32", signed Part, signed char, shift); } \
    __ACCEL_DEVICE unsigned name(unsigned __x, unsigned __y, unsigned __sum) { __ACCEL_DOT_BODY(instruction ".u32.u32", unsigned Part, unsigned char, shift); } \
    __ACCEL_DEVICE int name(Vector __x, char4 __y, int __sum) { return name(__accel_bits<int>(__x), __accel_bits<int>(__y), __sum); } \
    __ACCEL_DEVICE unsigned name(u##Vector __x, uchar4 __y, unsigned __sum) { return name(__accel_bits<unsigned>(__x), __accel_bits<unsigned>(__y), __sum); }

__ACCEL_DOT(__dp4a, "dp4a", 0, char, char4)
__ACCEL_DOT(__dp2a_lo, "dp2a.lo", 0, short, short2)
__ACCEL_DOT(__dp2a_hi, "dp2a.hi", 16, short, short2)
// clang-format on

enum __accel_packing { __accel_wrap, __accel_saturate, __accel_total };

template <class _Part, __accel_packing _Packing, class _Operation>
__ACCEL_DEVICE unsigned __accel_each_part(unsigned __x, unsigned __y, _Operation __operation)
{
    constexpr int __bits = 8 * sizeof(_Part), __all = (1 << __bits) - 1;
    constexpr int __lowest = (_Part)-1 < 0 ? -(1 << (__bits - 1)) : 0;
    unsigned __result = 0;
#pragma unroll
    for (int __i = 0; __i < 32 / __bits; __i++) {
        int __part = __operation(__accel_part<_Part>(__x, __i), __accel_part<_Part>(__y, __i));
        if (_Packing == __accel_saturate)
            __part = min(max(__part, __lowest), __lowest + __all);
        __result += _Packing == __accel_total ? __part : (unsigned)(__part & __all) << __bits * __i;
    }
    return __result;
}

/* Templates, so that the hundred or so of these cost little to parse. */
// clang-format off
#define __ACCEL_PACKED_AS(name, Part, packing, formula, ...)                                       \
    template <class = void> __ACCEL_DEVICE unsigned name(unsigned __x, unsigned __y __VA_ARGS__)   \
    {                                                                                              \
        return __accel_each_part<Part, __accel_##packing>(__x, __y, [](int __a, int __b) { return formula; }); \
    }
#define __ACCEL_PACKED(name, sign, packing, ...)                                                   \
    __ACCEL_PACKED_AS(__v##name##2, sign short, packing, __VA_ARGS__)                              \
    __ACCEL_PACKED_AS(__v##name##4, sign char, packing, __VA_ARGS__)
#define __ACCEL_PACKED_BOTH(name, packing, formula)                                                \
    __ACCEL_PACKED(name##s, signed, packing, formula) __ACCEL_PACKED(name##u, unsigned, packing, formula)
#define __ACCEL_PACKED_ORDER(name, relation)                                                       \
    __ACCEL_PACKED_BOTH(cmp##name, wrap, -(__a relation __b)) __ACCEL_PACKED_BOTH(set##name, wrap, __a relation __b)

/* The max() in negss keeps -32768 from a 16-bit negation, which went wrong on sm_90. */
__ACCEL_PACKED(abs, signed, wrap, abs(__a), = 0)      __ACCEL_PACKED(absss, signed, saturate, abs(__a), = 0)
__ACCEL_PACKED(neg, signed, wrap, -__a, = 0)          __ACCEL_PACKED(negss, signed, saturate, -max(__a, -32767), = 0)
__ACCEL_PACKED(add, signed, wrap, __a + __b)          __ACCEL_PACKED(sub, signed, wrap, __a - __b)
__ACCEL_PACKED(addss, signed, saturate, __a + __b)    __ACCEL_PACKED(subss, signed, saturate, __a - __b)
__ACCEL_PACKED(addus, unsigned, saturate, __a + __b)  __ACCEL_PACKED(subus, unsigned, saturate, __a - __b)
__ACCEL_PACKED(cmpeq, signed, wrap, -(__a == __b))    __ACCEL_PACKED(cmpne, signed, wrap, -(__a != __b))
__ACCEL_PACKED(seteq, signed, wrap, __a == __b)       __ACCEL_PACKED(setne, signed, wrap, __a != __b)
__ACCEL_PACKED(haddu, unsigned, wrap, (__a + __b) >> 1)
__ACCEL_PACKED_BOTH(avg, wrap, (__a + __b + (__a + __b >= 0)) >> 1)
__ACCEL_PACKED_BOTH(absdiff, wrap, abs(__a - __b))    __ACCEL_PACKED_BOTH(sad, total, abs(__a - __b))
__ACCEL_PACKED_BOTH(min, wrap, min(__a, __b))         __ACCEL_PACKED_BOTH(max, wrap, max(__a, __b))
__ACCEL_PACKED_ORDER(lt, <) __ACCEL_PACKED_ORDER(le, <=) __ACCEL_PACKED_ORDER(gt, >) __ACCEL_PACKED_ORDER(ge, >=)
// clang-format on
