/* Instructions that src/compiler/builtins/instructions.c puts in once the code is final. They give
 * the same bits as the portable steps beside which they are used. */

#define AVX512(name, ...)                                                                          \
    PURE __attribute__((overloadable)) REAL name(__VA_ARGS__)                                      \
        __asm("__accel_avx512_" #name "." LETTER);

AVX512(fixupimm, REAL, REAL)
AVX512(getexp, REAL)
AVX512(getmant, REAL)
AVX512(scalef, REAL, REAL)
