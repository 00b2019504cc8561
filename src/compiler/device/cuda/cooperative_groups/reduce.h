/* Reductions and scans over a group, and their operators. */
#pragma once
#pragma clang system_header

#include "../cooperative_groups.h"

namespace cooperative_groups
{
// clang-format off

#define __ACCEL_OPERATOR(name, formula)                                                            \
    template <class _Type> struct name {                                                           \
        __ACCEL_MEMBER _Type operator()(_Type __a, _Type __b) const { return formula; }            \
    };

__ACCEL_OPERATOR(plus, __a + __b)
__ACCEL_OPERATOR(less, __b < __a ? __b : __a)
__ACCEL_OPERATOR(greater, __a < __b ? __b : __a)
__ACCEL_OPERATOR(bit_and, __a & __b)
__ACCEL_OPERATOR(bit_or, __a | __b)
__ACCEL_OPERATOR(bit_xor, __a ^ __b)

template <class _Group, class _Type, class _Operation = plus<_Type>>
__ACCEL_DEVICE _Type inclusive_scan(const _Group &__group, _Type __value, _Operation __operation = {})
{
    for (unsigned __step = 1; __step < __group.size(); __step *= 2) {
        _Type __earlier = __group.shfl_up(__value, __step);
        if (__step <= __group.thread_rank())
            __value = __operation(__value, __earlier);
    }
    return __value;
}

template <unsigned _Size, class _Parent, class _Type, class _Operation = plus<_Type>>
__ACCEL_DEVICE typename __accel_enable_if<(_Size > 32), _Type>::__type
inclusive_scan(const thread_block_tile<_Size, _Parent> &__tile, _Type __value, _Operation __operation = {})
{
    unsigned __warp = __tile.thread_rank() / 32;
    __value = inclusive_scan(thread_block_tile<32>(0, 1), __value, __operation);
    _Type __earlier = __tile.__fold(__value, __warp, __operation);
    return __warp ? __operation(__value, __earlier) : __value;
}

template <class _Group, class _Type, class _Operation = plus<_Type>>
__ACCEL_DEVICE _Type exclusive_scan(const _Group &__group, _Type __value, _Operation __operation = {})
{
    __value = __group.shfl_up(inclusive_scan(__group, __value, __operation), 1);
    return __group.thread_rank() ? __value : _Type{};
}

template <unsigned _Size, class _Parent, class _Type, class _Operation = plus<_Type>>
__ACCEL_DEVICE typename __accel_enable_if<(_Size > 32), _Type>::__type
exclusive_scan(const thread_block_tile<_Size, _Parent> &__tile, _Type __value, _Operation __operation = {})
{
    unsigned __rank = __tile.thread_rank();
    __value = inclusive_scan(__tile, __value, __operation);
    _Type __of_warp = __tile.__gather(__rank % 32 == 31, __value, [=](const _Type *__offered) {
        return __rank < 32 ? _Type{} : __offered[__rank / 32 - 1];
    });
    __value = __shfl_up_sync(~0u, __value, 1);
    return __rank % 32 ? __value : __of_warp;
}

template <class _Type, class _Operation>
__ACCEL_DEVICE _Type reduce(const coalesced_group &__group, _Type __value, _Operation __operation)
{
    return __group.shfl(inclusive_scan(__group, __value, __operation), __group.size() - 1);
}

template <unsigned _Size, class _Type, class _Operation>
__ACCEL_DEVICE _Type reduce(const __warp_tile<_Size> &__tile, _Type __value, _Operation __operation)
{
#if !defined(__ACCEL_CPU__) && __CUDA_ARCH__ >= 800
    if constexpr (__is_same(_Type, int) || __is_same(_Type, unsigned)) {
        if constexpr (__is_same(_Operation, plus<_Type>))
            return __reduce_add_sync(__tile.__lanes, __value);
        if constexpr (__is_same(_Operation, less<_Type>))
            return __reduce_min_sync(__tile.__lanes, __value);
        if constexpr (__is_same(_Operation, greater<_Type>))
            return __reduce_max_sync(__tile.__lanes, __value);
    }
#endif
#pragma unroll
    for (unsigned __step = _Size / 2; __step > 0; __step /= 2)
        __value = __operation(__value, __tile.shfl_xor(__value, __step));
    return __value;
}

template <unsigned _Size, class _Type, class _Operation>
__ACCEL_DEVICE _Type reduce(const __wide_tile<_Size> &__tile, _Type __value, _Operation __operation)
{
    return __tile.__fold(reduce(__warp_tile<32>(0, 1), __value, __operation), _Size / 32, __operation);
}

// clang-format on
} // namespace cooperative_groups
