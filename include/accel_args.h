/* Making the arguments of a launch, in C and C++. Include accel.h, not this file. */
#ifndef ACCEL_ARGS_H
#define ACCEL_ARGS_H

#ifdef __cplusplus
#include <initializer_list>
#include <type_traits>
#endif

#define ACCEL_ARG_MAKER_(name, type, arg_kind, field, field_type)                                  \
    static inline accel_arg name(type value)                                                       \
    {                                                                                              \
        accel_arg arg = {arg_kind, sizeof value, {0}};                                             \
        arg.value.field = (field_type)value;                                                       \
        return arg;                                                                                \
    }
/* clang-format off */
ACCEL_ARG_MAKER_(accel_arg_int, int64_t, ACCEL_ARG_INT, i, int64_t)
ACCEL_ARG_MAKER_(accel_arg_uint, uint64_t, ACCEL_ARG_UINT, u, uint64_t)
ACCEL_ARG_MAKER_(accel_arg_real, double, ACCEL_ARG_REAL, real, double)
ACCEL_ARG_MAKER_(accel_arg_buffer, accel_buffer *, ACCEL_ARG_BUFFER, buffer, accel_buffer *)
/* clang-format on */

/** A struct or a vector, or any value exactly as the kernel holds it. Copied by the launch. */
static inline accel_arg accel_arg_bytes(const void *data, size_t size)
{
    accel_arg arg = {ACCEL_ARG_BYTES, size, {0}};
    arg.value.bytes = data;
    return arg;
}

/** `size` bytes for each group, for an OpenCL C `local` pointer. */
static inline accel_arg accel_arg_local(size_t size)
{
    accel_arg arg = {ACCEL_ARG_LOCAL, size, {0}};
    return arg;
}

/* What follows serves ACCEL_ARGS(). A number keeps its size, for parameters of unknown type. */

#ifdef __cplusplus

struct accel_arg_zero_;
struct accel_arg_value_ {
    accel_arg arg;
    accel_arg_value_(accel_arg value) : arg(value)
    {
    }
    accel_arg_value_(accel_buffer *value) : arg(accel_arg_buffer(value))
    {
    }
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
    accel_arg_value_(T value)
        : arg(std::is_floating_point_v<T> ? accel_arg_real(static_cast<double>(value))
              : std::is_unsigned_v<T>     ? accel_arg_uint(static_cast<uint64_t>(value))
                                          : accel_arg_int(static_cast<int64_t>(value)))
    {
        arg.size = sizeof value;
    }
};
inline accel_arg accel_arg_from_(accel_arg_value_ value)
{
    return value.arg;
}
inline accel_arg accel_arg_from_(accel_arg_zero_ *)
{
    return {ACCEL_ARG_ZERO, 0, {0}};
}
#define ACCEL_ARG(x) accel_arg_from_(x)
#define ACCEL_ARRAY_(...) std::initializer_list<accel_arg>{__VA_ARGS__}.begin()

#else

/* clang-format off */
ACCEL_ARG_MAKER_(accel_arg_i8_, signed char, ACCEL_ARG_INT, i, int64_t)
ACCEL_ARG_MAKER_(accel_arg_char_, char, ACCEL_ARG_INT, i, int64_t)
ACCEL_ARG_MAKER_(accel_arg_i16_, short, ACCEL_ARG_INT, i, int64_t)
ACCEL_ARG_MAKER_(accel_arg_i32_, int, ACCEL_ARG_INT, i, int64_t)
ACCEL_ARG_MAKER_(accel_arg_u8_, unsigned char, ACCEL_ARG_UINT, u, uint64_t)
ACCEL_ARG_MAKER_(accel_arg_u16_, unsigned short, ACCEL_ARG_UINT, u, uint64_t)
ACCEL_ARG_MAKER_(accel_arg_u32_, unsigned, ACCEL_ARG_UINT, u, uint64_t)
ACCEL_ARG_MAKER_(accel_arg_f32_, float, ACCEL_ARG_REAL, real, double)
/* clang-format on */

static inline accel_arg accel_arg_same_(accel_arg arg)
{
    return arg;
}

static inline accel_arg accel_arg_null_(const void *pointer)
{
    return pointer ? (accel_arg){ACCEL_ARG_INVALID, 0, {0}} : accel_arg_buffer(NULL);
}

#define ACCEL_ARG(x)                                                                               \
    _Generic((x),                                                                                  \
        accel_arg: accel_arg_same_,                                                                \
        accel_buffer *: accel_arg_buffer,                                                          \
        void *: accel_arg_null_,                                                                   \
        bool: accel_arg_u8_,                                                                       \
        char: accel_arg_char_,                                                                     \
        signed char: accel_arg_i8_,                                                                \
        short: accel_arg_i16_,                                                                     \
        int: accel_arg_i32_,                                                                       \
        long: accel_arg_int,                                                                       \
        long long: accel_arg_int,                                                                  \
        unsigned char: accel_arg_u8_,                                                              \
        unsigned short: accel_arg_u16_,                                                            \
        unsigned: accel_arg_u32_,                                                                  \
        unsigned long: accel_arg_uint,                                                             \
        unsigned long long: accel_arg_uint,                                                        \
        float: accel_arg_f32_,                                                                     \
        double: accel_arg_real)(x)
#define ACCEL_ARRAY_(...) ((const accel_arg[]){__VA_ARGS__})

#endif

/** From 1 to 32 numbers, buffers and accel_args, as the `count, args` of a launch. */
#define ACCEL_ARGS(...) ACCEL_ARGS_(ACCEL_COUNT_(__VA_ARGS__), __VA_ARGS__)
#define ACCEL_ARGS_(n, ...) n, ACCEL_ARRAY_(ACCEL_EACH_(n)(__VA_ARGS__))
#define ACCEL_EACH_(n) ACCEL_EACH_##n
#define ACCEL_COUNT_(...)                                                                          \
    ACCEL_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16,   \
                15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define ACCEL_PICK_(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17,    \
                    _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, n,  \
                    ...)                                                                           \
    n
#define ACCEL_EACH_1(x) ACCEL_ARG(x)
#define ACCEL_EACH_2(x, ...) ACCEL_ARG(x), ACCEL_EACH_1(__VA_ARGS__)
#define ACCEL_EACH_3(x, ...) ACCEL_ARG(x), ACCEL_EACH_2(__VA_ARGS__)
#define ACCEL_EACH_4(x, ...) ACCEL_ARG(x), ACCEL_EACH_3(__VA_ARGS__)
#define ACCEL_EACH_5(x, ...) ACCEL_ARG(x), ACCEL_EACH_4(__VA_ARGS__)
#define ACCEL_EACH_6(x, ...) ACCEL_ARG(x), ACCEL_EACH_5(__VA_ARGS__)
#define ACCEL_EACH_7(x, ...) ACCEL_ARG(x), ACCEL_EACH_6(__VA_ARGS__)
#define ACCEL_EACH_8(x, ...) ACCEL_ARG(x), ACCEL_EACH_7(__VA_ARGS__)
#define ACCEL_EACH_9(x, ...) ACCEL_ARG(x), ACCEL_EACH_8(__VA_ARGS__)
#define ACCEL_EACH_10(x, ...) ACCEL_ARG(x), ACCEL_EACH_9(__VA_ARGS__)
#define ACCEL_EACH_11(x, ...) ACCEL_ARG(x), ACCEL_EACH_10(__VA_ARGS__)
#define ACCEL_EACH_12(x, ...) ACCEL_ARG(x), ACCEL_EACH_11(__VA_ARGS__)
#define ACCEL_EACH_13(x, ...) ACCEL_ARG(x), ACCEL_EACH_12(__VA_ARGS__)
#define ACCEL_EACH_14(x, ...) ACCEL_ARG(x), ACCEL_EACH_13(__VA_ARGS__)
#define ACCEL_EACH_15(x, ...) ACCEL_ARG(x), ACCEL_EACH_14(__VA_ARGS__)
#define ACCEL_EACH_16(x, ...) ACCEL_ARG(x), ACCEL_EACH_15(__VA_ARGS__)
#define ACCEL_EACH_17(x, ...) ACCEL_ARG(x), ACCEL_EACH_16(__VA_ARGS__)
#define ACCEL_EACH_18(x, ...) ACCEL_ARG(x), ACCEL_EACH_17(__VA_ARGS__)
#define ACCEL_EACH_19(x, ...) ACCEL_ARG(x), ACCEL_EACH_18(__VA_ARGS__)
#define ACCEL_EACH_20(x, ...) ACCEL_ARG(x), ACCEL_EACH_19(__VA_ARGS__)
#define ACCEL_EACH_21(x, ...) ACCEL_ARG(x), ACCEL_EACH_20(__VA_ARGS__)
#define ACCEL_EACH_22(x, ...) ACCEL_ARG(x), ACCEL_EACH_21(__VA_ARGS__)
#define ACCEL_EACH_23(x, ...) ACCEL_ARG(x), ACCEL_EACH_22(__VA_ARGS__)
#define ACCEL_EACH_24(x, ...) ACCEL_ARG(x), ACCEL_EACH_23(__VA_ARGS__)
#define ACCEL_EACH_25(x, ...) ACCEL_ARG(x), ACCEL_EACH_24(__VA_ARGS__)
#define ACCEL_EACH_26(x, ...) ACCEL_ARG(x), ACCEL_EACH_25(__VA_ARGS__)
#define ACCEL_EACH_27(x, ...) ACCEL_ARG(x), ACCEL_EACH_26(__VA_ARGS__)
#define ACCEL_EACH_28(x, ...) ACCEL_ARG(x), ACCEL_EACH_27(__VA_ARGS__)
#define ACCEL_EACH_29(x, ...) ACCEL_ARG(x), ACCEL_EACH_28(__VA_ARGS__)
#define ACCEL_EACH_30(x, ...) ACCEL_ARG(x), ACCEL_EACH_29(__VA_ARGS__)
#define ACCEL_EACH_31(x, ...) ACCEL_ARG(x), ACCEL_EACH_30(__VA_ARGS__)
#define ACCEL_EACH_32(x, ...) ACCEL_ARG(x), ACCEL_EACH_31(__VA_ARGS__)

#endif
