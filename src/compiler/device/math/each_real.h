/* Includes the file that BODY names twice, with REAL standing for float and then for double. */

#define REAL float
#define BITS uint
#define SIGNED_BITS int
#define BY_TYPE(if_float, if_double) (if_float)
#define SUFFIX "f"
#define LETTER "f"
#include BODY
#undef REAL
#undef BITS
#undef SIGNED_BITS
#undef BY_TYPE
#undef SUFFIX
#undef LETTER

#define REAL double
#define BITS ulong
#define SIGNED_BITS long
#define BY_TYPE(if_float, if_double) (if_double)
#define SUFFIX ""
#define LETTER "d"
#include BODY
#undef REAL
#undef BITS
#undef SIGNED_BITS
#undef BY_TYPE
#undef SUFFIX
#undef LETTER

#undef BODY
