/* Each driver function that stub_driver.c leaves out is refused. */
#include "backend_cuda/driver.h"

enum { CUDA_ERROR_NOT_SUPPORTED = 801 };

#define REFUSE(name, suffix, ...)                                                                  \
    __attribute__((weak)) CUresult name##suffix(void);                                             \
    CUresult name##suffix(void)                                                                    \
    {                                                                                              \
        return CUDA_ERROR_NOT_SUPPORTED;                                                           \
    }
CUDA_FUNCTIONS(REFUSE)
CUDA_REFLECTION_FUNCTIONS(REFUSE)
