/* A group's copies. They are done at once, and wait() makes them visible. */
#pragma once
#pragma clang system_header

#include "../cooperative_groups.h"

namespace cooperative_groups
{

template <class _Group, class _Type>
__ACCEL_DEVICE void memcpy_async(const _Group &__group, _Type *__to, size_t __room,
                                 const _Type *__from, size_t __count)
{
    for (size_t __i = __group.thread_rank(); __i < min(__room, __count); __i += __group.size())
        __builtin_memcpy(__to + __i, __from + __i, sizeof(_Type));
}

template <class _Group, class _Type>
__ACCEL_DEVICE void memcpy_async(const _Group &__group, _Type *__to, const _Type *__from,
                                 size_t __bytes)
{
    if constexpr (!__is_void(_Type)) {
        size_t __count = __bytes / sizeof(_Type);
        if (__bytes % sizeof(_Type) == 0)
            return memcpy_async(__group, __to, __count, __from, __count);
    }
    memcpy_async(__group, (char *)__to, __bytes, (const char *)__from, __bytes);
}

template <class _Group> __ACCEL_DEVICE void wait(const _Group &__group)
{
    __group.sync();
}

template <unsigned, class _Group> __ACCEL_DEVICE void wait_prior(const _Group &__group)
{
    __group.sync();
}

} // namespace cooperative_groups
