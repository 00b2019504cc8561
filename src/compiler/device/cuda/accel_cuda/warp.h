/* Warp functions. For the cpu, all are written on shuffles, ballot, match-any and the mask. */
#pragma once

__ACCEL_DEVICE unsigned __accel_lane()
{
    return __ACCEL_INSTRUCTION(__nvvm_read_ptx_sreg_laneid(), __accel_thread_rank() % warpSize);
}

// clang-format off
__ACCEL_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
__ACCEL_DEVICE void __syncwarp(unsigned __mask = ~0u) { __nvvm_bar_warp_sync(__mask); }
__ACCEL_DEVICE unsigned __ballot_sync(unsigned __mask, int __vote) { return __nvvm_vote_ballot_sync(__mask, __vote); }
// clang-format on

__ACCEL_DEVICE int __any_sync(unsigned __mask, int __vote)
{
    return __ACCEL_INSTRUCTION(__nvvm_vote_any_sync(__mask, __vote),
                               __ballot_sync(__mask, __vote) != 0);
}

__ACCEL_DEVICE int __all_sync(unsigned __mask, int __vote)
{
    return __ACCEL_INSTRUCTION(__nvvm_vote_all_sync(__mask, __vote), !__any_sync(__mask, !__vote));
}

__ACCEL_DEVICE int __uni_sync(unsigned __mask, int __vote)
{
    return __all_sync(__mask, __vote) | !__any_sync(__mask, __vote);
}

enum __accel_shuffle_kind { __accel_idx, __accel_up, __accel_down, __accel_bfly };

/* Moves any plain value, a word at a time. */
template <__accel_shuffle_kind _Kind, class _Type>
__ACCEL_DEVICE _Type __accel_shuffle(unsigned __mask, _Type __value, int __lane, int __width)
{
    int __words[(sizeof(_Type) + 3) / 4] = {};
    int __clamp = (warpSize - __width) << 8 | (_Kind == __accel_up ? 0 : 31);
    __builtin_memcpy(__words, &__value, sizeof __value);
    auto __move = [=](int __word) __attribute__((always_inline, nodebug)) {
        if constexpr (_Kind == __accel_idx)
            return __nvvm_shfl_sync_idx_i32(__mask, __word, __lane, __clamp);
        else if constexpr (_Kind == __accel_up)
            return __nvvm_shfl_sync_up_i32(__mask, __word, __lane, __clamp);
        else if constexpr (_Kind == __accel_down)
            return __nvvm_shfl_sync_down_i32(__mask, __word, __lane, __clamp);
        else
            return __nvvm_shfl_sync_bfly_i32(__mask, __word, __lane, __clamp);
    };
    __words[0] = __move(__words[0]);
    if constexpr (sizeof(_Type) > 4)
        __words[1] = __move(__words[1]);
    if constexpr (sizeof(_Type) > 8) {
#pragma unroll
        for (size_t __i = 2; __i < sizeof __words / 4; __i++)
            __words[__i] = __move(__words[__i]);
    }
    __builtin_memcpy((void *)&__value, __words, sizeof __value);
    return __value;
}

/* The forms with no mask are those of CUDA 8, which much code still uses. */
// clang-format off
#define __ACCEL_SHUFFLE(name, kind)                                                                \
    template <class _Type> __ACCEL_DEVICE _Type name##_sync(unsigned __mask, _Type __value, int __lane, int __width = warpSize) \
    {                                                                                              \
        return __accel_shuffle<kind>(__mask, __value, __lane, __width);                            \
    }                                                                                              \
    template <class _Type> __ACCEL_DEVICE _Type name(_Type __value, int __lane, int __width = warpSize) \
    {                                                                                              \
        return __accel_shuffle<kind>(__activemask(), __value, __lane, __width);                    \
    }

__ACCEL_SHUFFLE(__shfl, __accel_idx)
__ACCEL_SHUFFLE(__shfl_up, __accel_up)
__ACCEL_SHUFFLE(__shfl_down, __accel_down)
__ACCEL_SHUFFLE(__shfl_xor, __accel_bfly)

__ACCEL_DEVICE unsigned __ballot(int __vote) { return __ballot_sync(__activemask(), __vote); }
__ACCEL_DEVICE int __any(int __vote) { return __any_sync(__activemask(), __vote); }
__ACCEL_DEVICE int __all(int __vote) { return __all_sync(__activemask(), __vote); }
// clang-format on

template <class _Type> __ACCEL_DEVICE unsigned __match_any_sync(unsigned __mask, _Type __value)
{
    static_assert(sizeof(_Type) <= 8, "a match compares at most 64 bits");
    unsigned __words[2] = {};
    __builtin_memcpy(__words, &__value, sizeof __value);
    unsigned __same = __nvvm_match_any_sync_i32(__mask, __words[0]);
    return sizeof(_Type) > 4 ? __same & __nvvm_match_any_sync_i32(__mask, __words[1]) : __same;
}

template <class _Type>
__ACCEL_DEVICE unsigned __match_all_sync(unsigned __mask, _Type __value, int *__all_match)
{
    unsigned __present = __ballot_sync(__mask, 1);
    *__all_match = __match_any_sync(__mask, __value) == __present;
    return *__all_match ? __present : 0;
}

/* Combines the values of the lanes in `mask`, and gives each of them the result. */
template <class _Type, class _Operation>
__ACCEL_DEVICE _Type __accel_reduce(unsigned __mask, _Type __value, _Operation __operation)
{
    unsigned __left = __ballot_sync(__mask, 1);
    if (__left == ~0u) {
#pragma unroll
        for (int __step = warpSize / 2; __step > 0; __step /= 2)
            __value = __operation(__value, __shfl_xor_sync(~0u, __value, __step));
        return __value;
    }
    _Type __result = __shfl_sync(__mask, __value, __ffs(__left) - 1);
    while (__left &= __left - 1)
        __result = __operation(__result, __shfl_sync(__mask, __value, __ffs(__left) - 1));
    return __result;
}

#if !defined(__ACCEL_CPU__) && __CUDA_ARCH__ >= 800
#define __ACCEL_REDUCE_BODY(instruction, formula) __nvvm_redux_sync_##instruction(__value, __mask)
#else
#define __ACCEL_REDUCE_BODY(instruction, formula)                                                  \
    __accel_reduce(__mask, __value, [](auto __a, auto __b) { return formula; })
#endif

// clang-format off
#define __ACCEL_REDUCE(name, Type, instruction, formula)                                           \
    template <class = void> __ACCEL_DEVICE Type __reduce_##name##_sync(unsigned __mask, Type __value) \
    {                                                                                              \
        return __ACCEL_REDUCE_BODY(instruction, formula);                                          \
    }

__ACCEL_REDUCE(add, int, add, (unsigned)__a + __b) __ACCEL_REDUCE(add, unsigned, add, __a + __b)
__ACCEL_REDUCE(min, int, min, min(__a, __b))       __ACCEL_REDUCE(min, unsigned, umin, min(__a, __b))
__ACCEL_REDUCE(max, int, max, max(__a, __b))       __ACCEL_REDUCE(max, unsigned, umax, max(__a, __b))
__ACCEL_REDUCE(and, unsigned, and, __a & __b)      __ACCEL_REDUCE(or, unsigned, or, __a | __b)
__ACCEL_REDUCE(xor, unsigned, xor, __a ^ __b)
// clang-format on
