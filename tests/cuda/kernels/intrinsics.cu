/* Intrinsics whose every bit is defined. */
#include "check.cuh"

/* One value out of the four roundings of an operation. */
#define MODES(name, ...)                                                                           \
    mix(canonical(name##_rn(__VA_ARGS__))) + 3 * mix(canonical(name##_rz(__VA_ARGS__))) +          \
        5 * mix(canonical(name##_ru(__VA_ARGS__))) + 7 * mix(canonical(name##_rd(__VA_ARGS__)))
#define PACKED(name, ...) (u64) name##2(__VA_ARGS__) << 32 | name##4(__VA_ARGS__)
#define SIGNS(name) mix(PACKED(name##s, x, y)) + (PACKED(name##u, x, y))

TEST(bits)
{
    CHECK_DIGEST(0xdb1908f0, unsigned, __popc(x) + 64 * __clz(y >> z % 32) + 4096 * __ffs(z));
    CHECK_DIGEST(0x1bbfa923, u64, __popcll(x) + 128 * __clzll(y >> z % 64) + 16384 * __ffsll(z));
    CHECK_DIGEST(0x401acab2, u64, __brev(x) + __brevll(y));
    CHECK_DIGEST(0xc1a11a00, unsigned, __byte_perm(x, y, z));
    CHECK_DIGEST(0xe71f12c7, unsigned, __funnelshift_l(x, y, z) + 3 * __funnelshift_r(x, y, z));
    CHECK_DIGEST(0x976b55f6, unsigned,
                 __funnelshift_lc(x, y, z % 64) + 3 * __funnelshift_rc(x, y, z % 64));
    CHECK_DIGEST(0xeed1b602, unsigned, __fns(x, y % 32, (int)(z % 16) - 8));
}

TEST(products_and_means)
{
    CHECK_DIGEST(0x9d584f04, int, __mul24(x, y) + 3 * __umul24(x, y));
    CHECK_DIGEST(0xcacde02a, int, __mulhi(x, y) + 3 * __umulhi(x, y));
    CHECK_DIGEST(0x9b23ad76, u64, __mul64hi(x, y) + 3 * __umul64hi(x, y));
    CHECK_DIGEST(0xe686da59, int,
                 __hadd(x, y) + 3 * __uhadd(x, y) + 5u * __rhadd(x, y) + 7 * __urhadd(x, y));
    CHECK_DIGEST(0x45b53813, int, __sad(x, y, z) + 3 * __usad(x, y, z));
    CHECK_DIGEST(0x25abb6bb, int,
                 __dp4a(x, y, z) + 3u * __dp2a_lo(x, y, z) + 5u * __dp2a_hi(x, y, z));
    CHECK_DIGEST(0xcb2ae8d7, unsigned,
                 __dp4a(x, y, z) + 3 * __dp2a_lo(x, y, z) + 5 * __dp2a_hi(x, y, z));
}

TEST(packed_integers)
{
    CHECK_DIGEST(0xc228af5b, unsigned, mix(PACKED(__vabs, x)) + (PACKED(__vabsss, x)));
    CHECK_DIGEST(0x0a5f3526, unsigned, mix(PACKED(__vneg, x)) + (PACKED(__vnegss, x)));
    CHECK_DIGEST(0xc460ca5a, unsigned, mix(PACKED(__vadd, x, y)) + (PACKED(__vsub, x, y)));
    CHECK_DIGEST(0x5826da81, unsigned, mix(PACKED(__vaddss, x, y)) + (PACKED(__vsubss, x, y)));
    CHECK_DIGEST(0x92ff4946, unsigned, mix(PACKED(__vaddus, x, y)) + (PACKED(__vsubus, x, y)));
    CHECK_DIGEST(0xcccf8d8d, unsigned, mix(PACKED(__vcmpeq, x, y)) + (PACKED(__vsetne, x, y)));
    CHECK_DIGEST(0x383c75d9, unsigned, PACKED(__vhaddu, x, y));
    CHECK_DIGEST(0x7337165d, unsigned, SIGNS(__vavg));
    CHECK_DIGEST(0xbd43d986, unsigned, SIGNS(__vabsdiff));
    CHECK_DIGEST(0x0a517127, unsigned, SIGNS(__vsad));
    CHECK_DIGEST(0x1ba2fefc, unsigned, SIGNS(__vmin));
    CHECK_DIGEST(0x58810dc9, unsigned, SIGNS(__vmax));
    CHECK_DIGEST(0x25ac20c8, unsigned, SIGNS(__vcmplt));
    CHECK_DIGEST(0x829813dd, unsigned, SIGNS(__vsetge));
}

TEST(float_roundings)
{
    CHECK_DIGEST(0x1939aa70, float, MODES(__fadd, x, y));
    CHECK_DIGEST(0xf487adca, float, MODES(__fsub, x, y));
    CHECK_DIGEST(0xf58db835, float, MODES(__fmul, x, y));
    CHECK_DIGEST(0xfad7fa37, float, MODES(__fdiv, x, y));
    CHECK_DIGEST(0x3294561e, float, MODES(__frcp, x));
    CHECK_DIGEST(0x48c2278e, float, MODES(__fsqrt, x));
    CHECK_DIGEST(0x27c0f20a, float, MODES(__fmaf, x, y, z));
    CHECK_DIGEST(0x1af86fd3, float, MODES(__fmaf, x, y, -__fmul_rn(x, y)));
}

TEST(double_roundings)
{
    CHECK_DIGEST(0x95f5e788, double, MODES(__dadd, x, y));
    CHECK_DIGEST(0xc030fcbf, double, MODES(__dsub, x, y));
    CHECK_DIGEST(0x5d72e3e0, double, MODES(__dmul, x, y));
    CHECK_DIGEST(0x42ad27bd, double, MODES(__ddiv, x, y));
    CHECK_DIGEST(0x3fb49dc1, double, MODES(__drcp, x));
    CHECK_DIGEST(0x36b12eb1, double, MODES(__dsqrt, x));
    CHECK_DIGEST(0x506decbb, double, MODES(__fma, x, y, z));
    CHECK_DIGEST(0x6f7c2b13, double, MODES(__fma, x, y, -__dmul_rn(x, y)));
}

TEST(conversions)
{
    CHECK_DIGEST(0x214e2d23, float, MODES(__float2int, x));
    CHECK_DIGEST(0x09803154, float, MODES(__float2uint, x));
    CHECK_DIGEST(0xac18cace, float, MODES(__float2ll, x));
    CHECK_DIGEST(0x5f360bee, float, MODES(__float2ull, x));
    CHECK_DIGEST(0x7e81ca93, double, MODES(__double2int, x));
    CHECK_DIGEST(0x6e7fb512, double, MODES(__double2uint, x));
    CHECK_DIGEST(0xf70a8f74, double, MODES(__double2ll, x));
    CHECK_DIGEST(0xe35ec71a, double, MODES(__double2ull, x));
    CHECK_DIGEST(0x2fa095b4, u64, MODES(__int2float, x));
    CHECK_DIGEST(0xde6a6496, u64, MODES(__uint2float, x));
    CHECK_DIGEST(0x00dba2d8, u64, MODES(__ll2float, x));
    CHECK_DIGEST(0x99f3fb63, u64, MODES(__ull2float, x));
    CHECK_DIGEST(0xf2cb66ef, u64, MODES(__ll2double, x));
    CHECK_DIGEST(0x10faf6ea, u64, MODES(__ull2double, x));
    CHECK_DIGEST(0xe41c9b93, double, MODES(__double2float, x));
    CHECK_DIGEST(0x5e9323f7, double, __hiloint2double(__double2loint(x), __double2hiint(y)));
    CHECK_DIGEST(0xb439e4e0, float, __frsqrt_rn(x));
}
