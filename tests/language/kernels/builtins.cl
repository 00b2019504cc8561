#include "check.h"

TEST(geometric_functions)
{
    float4 a = HIDE((float4)(1, 2, 3, 4)), b = HIDE((float4)(5, 6, 7, 8));
    CHECK(dot(a, b) == 70 && dot(a.xyz, b.xyz) == 38 && dot(a.xy, b.xy) == 17 && dot(a.y, b.y) == 12);
    CHECK(all(cross(a, b) == (float4)(-4, 8, -4, 0)));
    CHECK(all(cross(convert_double3(a.xyz), convert_double3(b.xyz)) == (double3)(-4, 8, -4)));
    CHECK(NEAR(length(a.zw), 5.0f) && NEAR(fast_length(a.zw), 5.0f) && length(-a.z) == 3);
    CHECK(NEAR(distance(a, b), 8.0f) && NEAR(fast_distance(a, b), 8.0f));
    CHECK(NEAR(normalize(a.zw).x, 0.6f) && NEAR(fast_normalize(a.zw).y, 0.8f));
    CHECK(normalize(-a.z) == -1);
}

TEST(length_and_normalize_neither_overflow_nor_vanish)
{
    CHECK(NEAR(length(HIDE((float2)(3e37f, 4e37f))), 5e37f));
    CHECK(NEAR(length(HIDE((float3)(3e-30f, 0, 4e-30f))), 5e-30f));
    CHECK(length(HIDE((float2)(0x3p-149f, 0x4p-149f))) == 0x5p-149f);
    CHECK(NEAR(length(HIDE((double2)(3e300, 4e300))), 5e300));
    CHECK(NEAR(normalize(HIDE((float2)(3e37f, 4e37f))).x, 0.6f));
    CHECK(NEAR(normalize(HIDE((double2)(3e-310, 4e-310))).y, 0.8));
    CHECK(all(normalize(HIDE((float3)0)) == 0) && all(fast_normalize(HIDE((float3)0)) == 0));
    float3 unit = normalize(HIDE((float3)(1, -INFINITY, 3e38f)));
    CHECK(unit.x == 0 && NEAR(unit.y, -1.0f) && unit.z == 0);
    CHECK(all(isnan(normalize(HIDE((float2)(1, NAN))))));
}

TEST(vector_tests_give_all_ones)
{
    double3 x = HIDE((double3)(-0.0, NAN, INFINITY));
    CHECK(all(isnan(x) == (long3)(0, -1, 0)) && isnan(x.y) == 1);
    CHECK(all(signbit(x.xz) == (long2)(-1, 0)) && signbit(x.x) == 1);
    CHECK(all(isordered(x, x) == (long3)(-1, 0, -1)));
    CHECK(all(isnormal(HIDE((double2)(DBL_MIN, DBL_MIN / 2))) == (long2)(-1, 0)));
}

TEST(vector_conditions_use_the_top_bit)
{
    int4 condition = HIDE((int4)(0, 1, -1, INT_MIN));
    CHECK(all(select((float4)1, (float4)2, condition) == (float4)(1, 1, 2, 2)));
    CHECK(all(select((int4)1, (int4)2, as_uint4(condition)) == (int4)(1, 1, 2, 2)));
    CHECK(select(1.0f, 2.0f, condition.y) == 2 && select(1, 2, condition.x) == 1);
    CHECK(any(condition) && !any(condition.xy) && !any(condition.y) && any(condition.z));
    CHECK(!all(condition) && all(condition.zw) && !all(HIDE((char3)(-1, -1, 127))));
    CHECK(bitselect(HIDE(1.0), -1.0, -0.0) == -1);
}

TEST(scalars_mix_with_vectors)
{
    double4 x = HIDE((double4)(-1, 0.5, 1, 7));
    CHECK(all(clamp(x, 0.0, 1.0) == (double4)(0, 0.5, 1, 1)));
    CHECK(all(smoothstep(0.0, 1.0, x) == (double4)(0, 0.5, 1, 1)));
    CHECK(all(step(1.0, x) == (double4)(0, 0, 1, 1)));
    CHECK(all(mix(x, (double4)1, 0.5) == (double4)(0, 0.75, 1, 4)));
    CHECK(all(ldexp(x, 2) == 4 * x) && all(pown(x, (int4)(3, -1, 0, 2)) == (double4)(-1, 2, 1, 49)));
    CHECK(all(fmax(HIDE((float2)(NAN, 3)), 2.0f) == (float2)(2, 3)));
}

TEST(second_results_reach_each_address_space)
{
    local int3 exponents[32];
    double3 x = HIDE((double3)(-1.25, 8, 0.375)), whole;
    global double3 *floors = (global double3 *)memory + ITEM;
    CHECK(all(modf(x, &whole) == (double3)(-0.25, 0, 0.375)) && all(whole == (double3)(-1, 8, 0)));
    CHECK(all(fract(x, floors) == (double3)(0.75, 0, 0.375)) && all(*floors == (double3)(-2, 8, 0)));
    CHECK(all(frexp(x, &exponents[LOCAL_ITEM]) == (double3)(-0.625, 0.5, 0.75)));
    CHECK(all(exponents[LOCAL_ITEM] == (int3)(1, 4, -1)));
    CHECK(fract(HIDE(-1e-300), (global double *)floors) < 1);
}

TEST(exact_cases_of_math_are_exact)
{
    int n = ITEM - 64;
    CHECK(exp2((float)n) == ldexp(1.0f, n) && exp2((double)n) == ldexp(1.0, n));
    CHECK(pow(HIDE(2.0f), (float)n) == ldexp(1.0f, n));
    CHECK(log2(ldexp(1.0f, n)) == n && ilogb(ldexp(1.5, n)) == n);
    CHECK(pow(n + 0.1f, 2.0f) == (n + 0.1f) * (n + 0.1f));
    CHECK(exp(HIDE(0.0f)) == 1 && cos(HIDE(0.0f)) == 1 && log(HIDE(1.0)) == 0);
    CHECK(ilogb(HIDE(0.0)) == FP_ILOGB0 && ilogb(HIDE((double)NAN)) == FP_ILOGBNAN);
    CHECK(nextafter(HIDE(0.0), -1.0) == -0x1p-1074 && nextafter(HIDE(1.0), 2.0) == 1 + DBL_EPSILON);
    CHECK(pown(HIDE(-1.0f), (1 << 24) + 1) == -1);
    CHECK(isnan(nan(HIDE(5u))) && isnan(nan(HIDE(5ul))));
}

/* On a CPU, the left side is scalar code, and the right is vector code with unlike neighbours. */
#define CHECK_SAME_BITS(call)                                                                      \
    for (int i = -40; i <= 40; i++) {                                                              \
        double shared = ldexp(1 + i / 97.0, i), own = HIDE(ITEM & 1 ? shared : ITEM * -1e9);       \
        double x = shared, scalar = call;                                                          \
        x = own;                                                                                   \
        CHECK(!(ITEM & 1) || call == scalar || isnan(scalar));                                     \
    }

TEST(math_is_the_same_in_any_lane)
{
    CHECK_SAME_BITS(sin(x) + tan(x))
    CHECK_SAME_BITS(cos((float)x))
    CHECK_SAME_BITS(pow(x, 0.3))
    CHECK_SAME_BITS(atan2(x, 3.0))
    CHECK_SAME_BITS(erfc((float)x))
    CHECK_SAME_BITS(asinh((float)x))
    CHECK_SAME_BITS(fmod(x, 0.0007))
}

TEST(tgamma_keeps_its_bits_near_underflow)
{
    CHECK(fabs(tgamma(HIDE(-0x1.27ff0ep+5f)) + 0x1.b784p-133f) <= 0x10p-149f);
    CHECK(fabs(tgamma(HIDE(-0x1.6200187016984p+7)) - 0x78f1p-1074) <= 0x10p-1074);
}

TEST(native_math_is_close)
{
    float x = (ITEM + 1) / 20.0f;
    CHECK(fabs(native_sin(x) - sin(x)) < 1e-5f && fabs(native_cos(-x) - cos(x)) < 1e-5f);
    CHECK(fabs(native_tan(x / 8) - tan(x / 8)) < 1e-5f);
    CHECK(fabs(native_log(native_exp(x)) - x) < 1e-5f);
    CHECK(fabs(native_log2(native_exp2(x)) - x) < 1e-5f);
    CHECK(fabs(native_log10(native_exp10(x)) - x) < 1e-5f);
    CHECK(fabs(native_powr(x, 0.5f) - native_sqrt(x)) < 1e-5f);
    CHECK(NEAR(native_rsqrt(x * x), native_recip(x)) && NEAR(native_divide(3, x), 3 / x));
}

TEST(async_copies_move_every_element)
{
    local short3 staged[40];
    local float column[5];
    global short3 *from = (global short3 *)memory + get_group_id(0) * 200, *to = from + 40;
    global float *rows = (global float *)(from + 160);
    for (int i = LOCAL_ITEM; i < 40; i += 32) {
        from[i] = (short3)(i, i + 1, i + 2);
        rows[i] = i;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);

    prefetch(from, 40);
    event_t events[2] = {async_work_group_copy(staged, from, 40, 0),
                         async_work_group_strided_copy(column, rows, 5, 8, 0)};
    wait_group_events(2, events);
    CHECK(all(staged[39 - LOCAL_ITEM] == from[39 - LOCAL_ITEM]));
    CHECK(column[LOCAL_ITEM % 5] == LOCAL_ITEM % 5 * 8);

    events[0] = async_work_group_strided_copy(to, staged, 40, 3, 0);
    wait_group_events(1, events);
    CHECK(to[3 * (39 - LOCAL_ITEM)].z == 41 - LOCAL_ITEM && to[3 * LOCAL_ITEM + 1].z == 0);
}

TEST(atomics_of_64_bits_carry)
{
    global ulong *sum = (global ulong *)memory + get_group_id(0);
    local long least;
    if (LOCAL_ITEM == 0)
        least = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atom_add(sum, 0xffffffffUL);
    atom_min(&least, -((long)LOCAL_ITEM << 33));
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    write_mem_fence(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    CHECK(*sum == 32 * 0xffffffffUL && least == -(31L << 33));
}

/* Each finite half, and numbers between it and the next. */
#define CHECK_HALF_ROUNDING(T)                                                                     \
    for (int bits = ITEM; bits < 0x7bff; bits += 128) {                                            \
        global ushort *stored = (global ushort *)memory + 8 * ITEM;                                \
        global half *halves = (global half *)stored;                                               \
        vstore2((ushort2)(bits, bits + 1), 0, stored);                                             \
        T low = vload_half(0, halves), high = vload_half(1, halves), middle = (low + high) / 2;    \
        T##4 x = (T##4)(low, nextafter(middle, low), middle, -nextafter(middle, high));            \
        ushort4 down = (ushort4)(bits, bits, bits, bits | 0x8000);                                 \
        CHECK(low == ldexp((T)(bits < 1024 ? bits : bits % 1024 + 1024), max(bits >> 10, 1) - 25));\
        vstore_half4(x, 1, halves);                                                                \
        CHECK(all(vload4(1, stored) - down == (ushort4)(0, 0, bits & 1, 1)));                      \
        vstore_half4_rtz(x, 1, halves);                                                            \
        CHECK(all(vload4(1, stored) == down));                                                     \
        vstore_half4_rtp(x, 1, halves);                                                            \
        CHECK(all(vload4(1, stored) - down == (ushort4)(0, 1, 1, 0)));                             \
        vstorea_half4_rtn(x, 1, halves);                                                           \
        CHECK(all(vload4(1, stored) - down == (ushort4)(0, 0, 0, 1)));                             \
    }

TEST(floats_round_to_half_in_each_mode)
{
    CHECK_HALF_ROUNDING(float)
}

TEST(doubles_round_to_half_once)
{
    CHECK_HALF_ROUNDING(double)
}

TEST(halves_overflow_by_their_rounding_mode)
{
    global half *halves = (global half *)memory + 4 * ITEM;
    float3 x = HIDE((float3)(1e6f, -1e6f, INFINITY));
    vstore_half3(x, 0, halves);
    CHECK(all(vload_half3(0, halves) == (float3)(INFINITY, -INFINITY, INFINITY)));
    vstore_half3_rtz(x, 0, halves);
    CHECK(all(vloada_half3(0, halves) == (float3)(65504, -65504, INFINITY)));
    vstore_half3_rtp(x, 0, halves);
    CHECK(all(vload_half3(0, halves) == (float3)(INFINITY, -65504, INFINITY)));
    vstore_half_rtn(HIDE(NAN), 0, halves);
    CHECK(isnan(vload_half(0, halves)));
}
