/* Thread and block indices, barriers, fences, and loads and stores with cache hints. */
#pragma once

/* Reading a member calls the compiler's primitive for that dimension. */
// clang-format off
#define __ACCEL_INDEX(name, primitive)                                                             \
    __ACCEL_PURE size_t primitive(unsigned);                                                       \
    struct __accel_##name {                                                                        \
        __ACCEL_DEVICE unsigned __x() { return primitive(0); }                                     \
        __ACCEL_DEVICE unsigned __y() { return primitive(1); }                                     \
        __ACCEL_DEVICE unsigned __z() { return primitive(2); }                                     \
        __declspec(property(get = __x)) unsigned x;                                                \
        __declspec(property(get = __y)) unsigned y;                                                \
        __declspec(property(get = __z)) unsigned z;                                                \
        __ACCEL_MEMBER operator uint3() const { return {x, y, z}; }                                \
        __ACCEL_MEMBER operator dim3() const { return {x, y, z}; }                                 \
    };                                                                                             \
    static constexpr __accel_##name name = {};

__ACCEL_INDEX(threadIdx, __accel_local_id)
__ACCEL_INDEX(blockIdx, __accel_group_id)
__ACCEL_INDEX(blockDim, __accel_group_size)
__ACCEL_INDEX(gridDim, __accel_group_count)

static constexpr int warpSize = 32;
// clang-format on

__ACCEL_DEVICE unsigned __accel_thread_rank()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

#ifdef __ACCEL_CPU__
/* Every thread clears the counter, since any particular one may have returned already. */
__ACCEL_DEVICE int __syncthreads_count(int __predicate)
{
    __shared__ int __count;
    __count = 0;
    __syncthreads();
    if (__predicate)
        __atomic_fetch_add(&__count, 1, __ATOMIC_RELAXED);
    __syncthreads();
    int __result = __count;
    __syncthreads();
    return __result;
}

__ACCEL_DEVICE int __syncthreads_or(int __predicate)
{
    __shared__ int __any;
    __any = 0;
    __syncthreads();
    if (__predicate)
        __any = 1;
    __syncthreads();
    int __result = __any;
    __syncthreads();
    return __result;
}

// clang-format off
__ACCEL_DEVICE int __syncthreads_and(int __predicate) { return !__syncthreads_or(!__predicate); }
__ACCEL_DEVICE void __nanosleep(unsigned) {}
#else
__ACCEL_DEVICE int __syncthreads_count(int __predicate) { return __nvvm_bar0_popc(__predicate); }
__ACCEL_DEVICE int __syncthreads_or(int __predicate) { return __nvvm_bar0_or(__predicate); }
__ACCEL_DEVICE int __syncthreads_and(int __predicate) { return __nvvm_bar0_and(__predicate); }
__ACCEL_DEVICE void __nanosleep(unsigned __time) { asm volatile("nanosleep.u32 %0;" ::"r"(__time)); }
#endif

__ACCEL_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__ACCEL_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__ACCEL_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

/* The type that moves so many bytes in one access. */
template <size_t> struct __accel_word;
template <> struct __accel_word<1> { typedef char __type; };
template <> struct __accel_word<2> { typedef short __type __attribute__((may_alias)); };
template <> struct __accel_word<4> { typedef int __type __attribute__((may_alias)); };
template <> struct __accel_word<8> { typedef long long __type __attribute__((may_alias)); };
template <> struct __accel_word<16> { typedef int __type __attribute__((ext_vector_type(4), may_alias)); };
// clang-format on

template <class _Type> __ACCEL_DEVICE _Type __ldg(const _Type *__address)
{
#ifndef __ACCEL_CPU__
    if constexpr (sizeof(_Type) == alignof(_Type) && sizeof(_Type) <= 16) {
        auto __word = (const typename __accel_word<sizeof(_Type)>::__type *)__address;
        if constexpr (sizeof(_Type) == 1)
            return __accel_bits<_Type>(__nvvm_ldg_c(__word));
        else if constexpr (sizeof(_Type) == 2)
            return __accel_bits<_Type>(__nvvm_ldg_s(__word));
        else if constexpr (sizeof(_Type) == 4)
            return __accel_bits<_Type>(__nvvm_ldg_i(__word));
        else if constexpr (sizeof(_Type) == 8)
            return __accel_bits<_Type>(__nvvm_ldg_ll(__word));
        else
            return __accel_bits<_Type>(__nvvm_ldg_i4(__word));
    }
#endif
    return *__address;
}

/* Code that bypasses the first cache level expects to see what other blocks have written. */
template <class _Type> __ACCEL_DEVICE _Type __ldcv(const _Type *__address)
{
    typedef typename __accel_word<sizeof(_Type)>::__type _Word;
    return __accel_bits<_Type>((_Word) * (const volatile _Word *)__address);
}

template <class _Type>
__ACCEL_DEVICE void __stwt(_Type *__address, typename __accel_enable_if<true, _Type>::__type __value)
{
    typedef typename __accel_word<sizeof(_Type)>::__type _Word;
    *(volatile _Word *)__address = __accel_bits<_Word>(__value);
}

// clang-format off
template <class _Type> __ACCEL_DEVICE _Type __ldcg(const _Type *__address) { return __ldcv(__address); }
template <class _Type> __ACCEL_DEVICE _Type __ldca(const _Type *__address) { return *__address; }
template <class _Type> __ACCEL_DEVICE _Type __ldcs(const _Type *__address) { return *__address; }
template <class _Type> __ACCEL_DEVICE _Type __ldlu(const _Type *__address) { return *__address; }
template <class _Type, class _Value> __ACCEL_DEVICE void __stcg(_Type *__address, _Value __value) { __stwt(__address, __value); }
template <class _Type, class _Value> __ACCEL_DEVICE void __stwb(_Type *__address, _Value __value) { *__address = __value; }
template <class _Type, class _Value> __ACCEL_DEVICE void __stcs(_Type *__address, _Value __value) { *__address = __value; }

/* The cpu has one address space, and refuses these by name. */
__ACCEL_DEVICE unsigned __isGlobal(const void *__address) { return __nvvm_isspacep_global(__address); }
__ACCEL_DEVICE unsigned __isShared(const void *__address) { return __nvvm_isspacep_shared(__address); }
__ACCEL_DEVICE unsigned __isConstant(const void *__address) { return __nvvm_isspacep_const(__address); }
__ACCEL_DEVICE unsigned __isLocal(const void *__address) { return __nvvm_isspacep_local(__address); }

#define __ACCEL_ADDRESS_SPACE(name, number)                                                        \
    __ACCEL_DEVICE size_t __cvta_generic_to_##name(const void *__address)                          \
    {                                                                                              \
        return (size_t)(const void __attribute__((address_space(number))) *)__address;             \
    }                                                                                              \
    __ACCEL_DEVICE void *__cvta_##name##_to_generic(size_t __offset)                               \
    {                                                                                              \
        return (void *)(void __attribute__((address_space(number))) *)__offset;                    \
    }

__ACCEL_ADDRESS_SPACE(global, 1)
__ACCEL_ADDRESS_SPACE(shared, 3)
// clang-format on
