/* Conversions for vload_half and vstore_half, which libgcc lacks on RISC-V before version 13. */
#include <stdint.h>

float __extendhfsf2(uint16_t half);
uint16_t __truncdfhf2(double x);
uint16_t __truncsfhf2(float x);

float __extendhfsf2(uint16_t half)
{
    union {
        uint32_t bits;
        float real;
    } x = {(half & 0x7fffU) << 13};
    if ((half & 0x7c00) == 0x7c00)
        x.bits |= 0x7f800000;
    else
        x.real *= 0x1p112F;
    return half & 0x8000 ? -x.real : x.real;
}

uint16_t __truncdfhf2(double x)
{
    uint16_t sign = __builtin_signbit(x) ? 0x8000 : 0;
    union {
        double real;
        uint64_t bits;
    } size = {__builtin_fabs(x)}, rounder;
    if (!(size.real < 0x1p16))
        return sign | (__builtin_isnan(x) ? 0x7e00 : 0x7c00);
    /* Adding a number whose last place is the half's rounds to it, and leaves the half's digits. */
    uint64_t exponent = size.real < 0x1p-14 ? 0 : (size.bits >> 52) - (1023 - 14);
    rounder.bits = (exponent + 1023 - 24 + 52) << 52;
    rounder.real += size.real;
    return sign | ((exponent << 10) + (uint16_t)rounder.bits);
}

uint16_t __truncsfhf2(float x)
{
    return __truncdfhf2(x);
}
