#pragma once
#include "math/common.h"

double nv_pow_wide(double, double) __asm("__nv_pow");

#define BODY "math/layer.inc"
#include "math/each_real.h"

/* The quick and rough forms. */
float __nv_fast_cosf(float);
float __nv_fast_exp10f(float);
float __nv_fast_expf(float);
float __nv_fast_fdividef(float, float);
float __nv_fast_log10f(float);
float __nv_fast_log2f(float);
float __nv_fast_logf(float);
float __nv_fast_powf(float, float);
float __nv_fast_sinf(float);
float __nv_fast_tanf(float);
