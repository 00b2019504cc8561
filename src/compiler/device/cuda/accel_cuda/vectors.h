/* The vector types, with CUDA's alignments, and dim3. */
#pragma once

// clang-format off
#define __ACCEL_VECTORS(name, Element)                                                             \
    struct name##1 { Element x; };                                                                 \
    struct __align__(2 * sizeof(Element)) name##2 { Element x, y; };                               \
    struct name##3 { Element x, y, z; };                                                           \
    struct __align__(sizeof(Element) < 4 ? 4 * sizeof(Element) : 16) name##4 { Element x, y, z, w; }; \
    __ACCEL_ANYWHERE constexpr name##1 make_##name##1(Element __x) { return {__x}; }               \
    __ACCEL_ANYWHERE constexpr name##2 make_##name##2(Element __x, Element __y) { return {__x, __y}; } \
    __ACCEL_ANYWHERE constexpr name##3 make_##name##3(Element __x, Element __y, Element __z)       \
    {                                                                                              \
        return {__x, __y, __z};                                                                    \
    }                                                                                              \
    __ACCEL_ANYWHERE constexpr name##4 make_##name##4(Element __x, Element __y, Element __z, Element __w) \
    {                                                                                              \
        return {__x, __y, __z, __w};                                                               \
    }

__ACCEL_VECTORS(char, signed char)   __ACCEL_VECTORS(uchar, unsigned char)
__ACCEL_VECTORS(short, short)        __ACCEL_VECTORS(ushort, unsigned short)
__ACCEL_VECTORS(int, int)            __ACCEL_VECTORS(uint, unsigned)
__ACCEL_VECTORS(long, long)          __ACCEL_VECTORS(ulong, unsigned long)
__ACCEL_VECTORS(longlong, long long) __ACCEL_VECTORS(ulonglong, unsigned long long)
__ACCEL_VECTORS(float, float)        __ACCEL_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    __ACCEL_INLINE constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1) : x(__x), y(__y), z(__z) {}
    __ACCEL_INLINE constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
    __ACCEL_INLINE constexpr operator uint3() const { return {x, y, z}; }
};
// clang-format on
