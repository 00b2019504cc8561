/* Textures and surfaces parse, so that a kernel which uses one can be refused by name and line
 * while the rest of its file builds. */
#pragma once

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum cudaTextureAddressMode {
    cudaAddressModeWrap,
    cudaAddressModeClamp,
    cudaAddressModeMirror,
    cudaAddressModeBorder
};
enum { cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D };

/* The texture references of CUDA 11 and earlier. */
template <class _Type, int = 1, cudaTextureReadMode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture {
    int normalized;
    cudaTextureFilterMode filterMode;
    cudaTextureAddressMode addressMode[3];
};

template <class _Type> __ACCEL_DEVICE _Type __accel_texel()
{
    _Type __texel;
    __accel_refuse_texture(&__texel);
    return __texel;
}

/* A normalized read gives floats, as many as the texel has channels. */
template <class _Type> __device__ auto __accel_normalized(_Type __texel, int) -> decltype(__texel.w, float4());
template <class _Type> __device__ auto __accel_normalized(_Type __texel, long) -> decltype(__texel.y, float2());
template <class _Type> __device__ float __accel_normalized(_Type, dim3);

// clang-format off
#define __ACCEL_FETCH_TEXEL(name)                                                                  \
    template <class _Type, class... _Rest> __ACCEL_DEVICE _Type name(unsigned long long, _Rest...) { return __accel_texel<_Type>(); } \
    template <class _Type, class... _Rest> __ACCEL_DEVICE void name(_Type *, _Rest...) { __accel_texel<_Type>(); } \
    template <class _Type, int _Shape, cudaTextureReadMode _Mode, class... _Rest>                  \
    __ACCEL_DEVICE auto name(const texture<_Type, _Shape, _Mode> &, _Rest...)                      \
    {                                                                                              \
        if constexpr (_Mode == cudaReadModeElementType)                                            \
            return __accel_texel<_Type>();                                                         \
        else                                                                                       \
            return __accel_texel<decltype(__accel_normalized(_Type(), 0))>();                      \
    }
#define __ACCEL_TEXTURE_SHAPE(shape)                                                               \
    __ACCEL_FETCH_TEXEL(tex##shape) __ACCEL_FETCH_TEXEL(tex##shape##Lod)                           \
    __ACCEL_FETCH_TEXEL(tex##shape##Grad) __ACCEL_FETCH_TEXEL(surf##shape##read)                   \
    template <class _Type, class... _Rest> __ACCEL_DEVICE void surf##shape##write(_Type, _Rest...) { __accel_texel<_Type>(); }

__ACCEL_FETCH_TEXEL(tex1Dfetch)  __ACCEL_FETCH_TEXEL(tex2Dgather)
__ACCEL_TEXTURE_SHAPE(1D)        __ACCEL_TEXTURE_SHAPE(2D)        __ACCEL_TEXTURE_SHAPE(3D)
__ACCEL_TEXTURE_SHAPE(1DLayered) __ACCEL_TEXTURE_SHAPE(2DLayered)
__ACCEL_TEXTURE_SHAPE(Cubemap)   __ACCEL_TEXTURE_SHAPE(CubemapLayered)
// clang-format on
